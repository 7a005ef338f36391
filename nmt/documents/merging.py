"""Bringing a source's entries into the PO or XLIFF file that is at the output already.

All that people wrote in that file stays. An entry that it lacks is added, in the source's order. One that
nobody has worked on follows the source, if the source has changed or has a person's translation.
"""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from nmt.base.errors import NmtError
from nmt.documents.document import LINE_END, Splicer
from nmt.documents.po_parser import OWN_NOTE, Catalogue, Entry
from nmt.documents.xliff_codes import spelt
from nmt.documents.xliff_file import XliffFile, is_blank, is_closed
from nmt.text.languages import suits

OBSOLETE_ENTRY = re.compile(
    r'^(?:#~\|.*\n){0,200}+(?:#~ *msgctxt\b.*\n(?:#~ *".*\n)*+)?#~ *msgid\b.*\n'
    r'(?:#~ *(?:"|msgid_plural|msgstr).*\n?)++',
    re.MULTILINE,
)
XLIFF_STRUCTURE = "file", "body", "group", "unit", "trans-unit"
XLIFF_TEXTS = "source", "seg-source", "target", "seg-defs", "originalData", "segment", "ignorable"
NAMESPACE = re.compile(r"""\s(xmlns:[\w.-]++)\s*=\s*["']([^"']*+)""")


def merge_po(source: Catalogue, existing: Catalogue) -> list[str]:
    """Change the text of `existing`, and return any warning."""
    wanted = {entry.key: entry for entry in source.entries() if not entry.is_header}
    _revive(existing, set(wanted) - {entry.key for entry in existing.entries()})
    present = {entry.key: entry for entry in existing.entries()}
    splicer, disputed = Splicer(existing.text), []
    newline, last = splicer.newline, present.get((None, ""))  # the header

    def copy(entry: Entry, more_comments: list[str]) -> str:
        lines = [*more_comments, *(one.text for one in entry.comments), source.text[slice(*entry.span)]]
        return LINE_END.sub(newline, "\n".join(lines))

    for key, entry in wanted.items():
        if not (old := present.get(key)):
            if last:
                splicer.insert(last.span[1], 2 * newline + copy(entry, []))
            else:
                splicer.insert(int(existing.text.startswith("\ufeff")), copy(entry, []) + 2 * newline)
            continue
        last, has_changed = old, old.plural != entry.plural
        if old.is_persons:
            if has_changed or (entry.is_persons and entry.translations != old.translations):
                disputed.append(repr(key[1][:40]))
        elif has_changed or entry.is_persons:
            known = {one.text for one in entry.comments}
            remarks = [
                one.text for one in old.remarks if one.text not in known and not OWN_NOTE.match(one.text)
            ]
            for comment in old.comments:
                splicer.remove_line(comment.start)
            splicer.replace(*old.span, copy(entry, remarks))
    existing.text = splicer.result()
    return _on_disputes(source.path, existing.path, disputed)


def _revive(catalogue: Catalogue, keys: set[tuple[str | None, str]]) -> None:
    """A message that has come back gets its old translation, as with msgmerge. Both may not be there."""

    def revived(obsolete: re.Match[str]) -> str:
        text = re.sub(r"(?m)^#~ *", "", re.sub(r"(?m)^#~\|", "#|", obsolete[0]))
        with suppress(NmtError):  # then it is only a comment
            if any(entry.key in keys for entry in catalogue.entries(text)):
                return text
        return obsolete[0]

    catalogue.text = OBSOLETE_ENTRY.sub(revived, catalogue.text)


class XliffMerge:
    """Splices into `existing`, and gives it any warning."""

    def __init__(self, source: XliffFile, existing: XliffFile) -> None:
        self._source, self._existing = source, existing
        self._disputed: list[str] = []
        ours, theirs = (next(iter(one.places)) for one in (source, existing))
        if ours.get("version", "1")[:1] != theirs.get("version", "1")[:1]:
            raise NmtError(f"{existing.original.path} is in another version of XLIFF than its source.")
        # A unit that has only moved to another group is not new.
        self._known = {_unit_key(existing, element) for element in existing.by_element}
        self._merge(ours, theirs)
        declared = dict(NAMESPACE.findall(existing.start_tag(theirs)))
        needed = {
            name: uri for name, uri in NAMESPACE.findall(source.start_tag(ours)) if name not in declared
        }
        if needed and existing.splicer.has_edits and existing.places[theirs].children:
            existing.set_attributes(theirs, needed)
        existing.warnings += _on_disputes(source.original.path, existing.original.path, self._disputed)

    def _merge(self, ours: Element, theirs: Element) -> None:
        existing = self._existing
        wanted, present = _parts(self._source, ours), _parts(existing, theirs)
        if ours.tag == "xliff" and len(wanted) == len(present) == 1:  # tools rename a file as they please
            present = dict(zip(wanted, present.values(), strict=True))
        last, leading = None, ""
        for key, part in wanted.items():
            if key in present:
                last = present[key]
                (self._update if part in self._source.by_element else self._merge)(part, last)
            elif self._prune(part, is_moved=part.tag != "file"):
                if last is None:
                    leading += self._copy(part)
                else:
                    existing.splicer.insert(existing.places[last].end, self._copy(part))
        if leading and present:
            first = next(iter(present.values()))
            existing.splicer.insert(existing.places[first].start - len(existing.margin(first)), leading)
        elif leading:
            existing.append(theirs, leading)

    def _prune(self, part: Element, is_moved: bool) -> bool:
        """Whether it holds a new unit. The others are taken out of the source."""
        source = self._source
        if part in source.by_element:
            is_new = not is_moved or _unit_key(source, part) not in self._known
        else:
            is_new = sum(self._prune(one, is_moved) for one in source.children(part, *XLIFF_STRUCTURE)) > 0
        if not is_new:
            source.remove(part)
        return is_new

    def _update(self, ours: Element, theirs: Element) -> None:
        source, existing = self._source, self._existing
        new, old = _texts(source, ours), _texts(existing, theirs)
        has_changed, is_translated = new[0] != old[0], _is_persons(source, ours)
        if _is_persons(existing, theirs):
            if has_changed or (is_translated and new[1] and new[1] != old[1]):
                self._disputed.append(f"unit {ours.get('id', '')}")
        elif (has_changed or is_translated) and (parts := existing.children(theirs, *XLIFF_TEXTS)):
            existing.remove_notes(theirs)
            for part in parts:
                existing.remove(part)
            markup = "".join(map(self._copy, source.children(ours, *XLIFF_TEXTS)))
            existing.splicer.insert(existing.places[parts[0]].end, markup)

    def _copy(self, part: Element) -> str:
        place = self._source.places[part]
        markup = self._source.margin(part) + self._source.splicer.between(place.start, place.end)
        return LINE_END.sub(self._existing.splicer.newline, markup)


def _parts(file: XliffFile, parent: Element) -> dict[tuple[str, str, int], Element]:
    """Those for our languages, each by its kind, its name, and how many of that name stand before it."""
    parts, seen = {}, Counter[tuple[str, str]]()
    for part in file.children(parent, *XLIFF_STRUCTURE):
        if suits(file.original.target_lang, part.get("target-language")):
            name = part.tag, part.get("id") or part.get("resname") or part.get("original", "")
            parts[*name, seen[name]] = part
            seen[name] += 1
    return parts


def _texts(file: XliffFile, element: Element) -> tuple[str, str]:
    """A unit's source and its target, without the spaces that come of indenting or segmenting it."""
    pairs = [
        spelt(source, unit.element.find("target"), unit.originals, with_tags=True)
        for unit in file.by_element.get(element, [])
        if (source := unit.element.find("source")) is not None
    ]
    source_text, target_text = ("".join("".join(pair[side] for pair in pairs).split()) for side in (0, 1))
    return source_text, target_text


def _unit_key(file: XliffFile, element: Element) -> tuple[str, ...]:
    inherited = file.by_element[element][0].inherited
    name = inherited.get("original", "") if len(file.children(next(iter(file.places)), "file")) > 1 else ""
    return name, element.get("id", ""), _texts(file, element)[0]


def _is_persons(file: XliffFile, element: Element) -> bool:
    return any(
        is_closed(unit, segment) or not (is_blank(unit, segment) or file.untouched(unit, segment))
        for unit in file.by_element.get(element, [])
        for segment in unit.segments()
    )


def _on_disputes(source: Path, existing: Path, names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"{existing}: a person's translation was kept where {source} has another source or translation. "
        f"Check {', '.join(names[:5])}{f' and {len(names) - 5:,} more' if len(names) > 5 else ''}."
    ]
