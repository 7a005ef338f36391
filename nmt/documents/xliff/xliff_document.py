"""XLIFF 1.2 and 2, with Trados Studio's and memoQ's additions: a target for each segment that has none."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.parsers import expat

from nmt.base.errors import NmtError
from nmt.documents.catalogues import Merge, Pairing, Wording, checksum_note, notes_of
from nmt.documents.document import LINE_END, FindIdentical, Original, Splicer
from nmt.documents.html_syntax import attributes_of, with_attributes
from nmt.documents.message import Message, message_of
from nmt.documents.passage import Code, Piece
from nmt.documents.plurals import Plurals
from nmt.documents.xliff.xliff_codes import SPELT_CODE, Inline, inline_parts, plain_text, spelt
from nmt.documents.xliff.xliff_parser import TO_REVIEW, XliffFile, XliffSegment, XliffUnit
from nmt.text.languages import suits
from nmt.text.unit import Kind

INDENTED_LINE = re.compile(r"(?<=\S)[ \t]*+\n[ \t]\s*+(?=\S)|\A\s*\n[ \t]++|(?<=\S)[ \t]*+\n[ \t]++\Z")
# Version 1.2 has one state for all of a unit's segments, so this says that a person translated some.
PARTLY_OURS = "x-partly-mt-suggestion"
STRUCTURE = "file", "body", "group", "unit", "trans-unit"
TEXTS = "source", "seg-source", "target", "seg-defs", "originalData", "segment", "ignorable"
NAMESPACE = re.compile(r"""\s(xmlns:[\w.-]++)\s*=\s*["']([^"']*+)""")


class _Task(NamedTuple):
    segment: XliffSegment
    source: Element
    codes: list[Code]
    message: Message


class XliffDocument(XliffFile):
    def __init__(self, original: Original) -> None:
        merge = Merge(original.retranslate)
        if original.existing:
            existing = XliffFile(original.at_destination())
            _XliffMerge(XliffFile(original), existing, merge).run()
            original = replace(existing.original, data=existing.to_bytes())
        super().__init__(original)
        self.report(merge)
        self._plurals = Plurals(original.source_lang, original.target_lang)
        self._tasks: dict[Element, tuple[XliffUnit, list[_Task]]] = {}
        for units in self.by_element.values():
            for unit in units:
                self._add(unit)

    def remember(self, find: FindIdentical) -> None:
        for unit, tasks in self._tasks.values():
            for task in tasks:
                source, _ = spelt(task.source, None, unit.originals, with_tags=True)
                if not (match := find(source, unit.context)):
                    continue
                codes = dict(zip(SPELT_CODE.findall(source), task.codes, strict=False))
                parts = SPELT_CODE.split(match.target)
                pieces = [codes.get(part, part) for part in parts]
                if codes.keys() >= set(parts[1::2]) and self._is_sound(pieces, task.codes):
                    task.message.reuse(pieces, match)

    def to_bytes(self) -> bytes:
        self._declare_language()
        for element, units in self.by_element.items():
            notes = {}
            for number, unit in enumerate(units, start=1):
                _, tasks = self._tasks.get(unit.element, (unit, []))
                if tasks := [task for task in tasks if not task.message.lacks_part]:
                    self._write_target(unit, tasks, self._mark(unit, tasks))
                    notes[f"segment {number}: " * (len(units) > 1)] = self._notes(unit, tasks)
            if notes:
                self.write_notes(element, notes)
        return super().to_bytes()

    def _add(self, unit: XliffUnit) -> None:
        address = f"{self.original.path}, line {unit.line}, unit {unit.name}"
        tasks = []
        for segment in unit.segments():
            source = segment.source
            if source is None or not (len(source) or (source.text or "").strip()):
                continue
            if unit.is_closed(segment) or not self._is_wanted(unit, segment):
                self.kept += bool(plain_text(source).strip())
                continue
            pieces = list(self._pieces(unit, source))
            codes = [piece for piece in pieces if isinstance(piece, Code)]
            tasks.append(
                _Task(segment, source, codes, message_of(pieces, address, unit.context, self._plurals))
            )
        if tasks:
            self._tasks[unit.element] = unit, tasks
            self.passages += [task.message for task in tasks]

    def _is_wanted(self, unit: XliffUnit, segment: XliffSegment) -> bool:
        if unit.is_blank(segment):
            return True
        is_untouched = bool(self.untouched(unit, segment))
        if not is_untouched and unit.of_target("state-qualifier") == PARTLY_OURS:
            return False
        return bool(unit.doubt() or unit.doubt_about(segment)) and self.may_replace(is_untouched)

    def _pieces(self, unit: XliffUnit, source: Element) -> Iterator[Piece]:
        """A line break with indentation after it is the file's layout, unless the unit keeps its spaces."""
        keeps_space = (unit.inherited | unit.element.attrib | source.attrib).get("space") == "preserve"
        for part in inline_parts(source, unit.originals):
            if isinstance(part, Inline):
                first, last = self.places[part.first], self.places[part.last]
                start = first.content_end if part.edge == "end" else first.start
                end = last.content_start if part.edge == "start" else last.end
                yield self.code(part.kind, start, end, part.name)
            else:
                yield part if keeps_space else INDENTED_LINE.sub(" ", part)

    def _is_sound(self, pieces: list[Piece], codes: list[Code]) -> bool:
        """A translator may leave out or repeat a lone code, but every pair must be there, and nest."""
        counts = Counter(pieces)
        try:
            expat.ParserCreate().Parse(f"<target>{''.join(map(self.written, pieces))}</target>", True)
        except expat.ExpatError:
            return False
        return all(counts[code] == 1 for code in codes if code.kind in (Kind.OPENING, Kind.CLOSING))

    def _notes(self, unit: XliffUnit, tasks: list[_Task]) -> list[str]:
        written = {task.segment.key: task.segment.checksum(self._translation(task)) for task in tasks}
        checksums = (written.get(one.key) or self.untouched(unit, one) for one in unit.segments())
        return [*notes_of([task.message for task in tasks]), checksum_note(filter(None, checksums))]

    def _declare_language(self) -> None:
        """Version 2 must name the language of its targets, and in version 1.2 tools ask for it."""
        unnamed = {unit.element.tag for unit, _ in self._tasks.values() if not unit.target_lang}
        tag, name = ("xliff", "trgLang") if "segment" in unnamed else ("file", "target-language")
        for element in self.places if unnamed else ():
            if element.tag == tag and not element.get(name):
                source = element.get("source-language")
                if suits(self.original.source_lang, source):
                    self.set_attributes(element, {name: self.original.target_lang.replace("_", "-")})

    def _mark(self, unit: XliffUnit, tasks: list[_Task]) -> dict[str, str]:
        """Say that a machine translated these. The result is what the target itself must say."""
        if unit.element.tag == "segment":
            self.set_attributes(unit.element, {"state": "translated", "subState": TO_REVIEW})
            return {}
        if statuses := [task.segment.status for task in tasks if task.segment.status is not None]:
            for status in statuses:
                self.set_attributes(status, {"conf": "Draft", "origin": "mt", "origin-system": "nmt"})
            return {}
        if "mq:status" in attributes_of(self.start_tag(unit.element)):
            self.set_attributes(unit.element, {"mq:status": "MachineTranslated"})
        ours = {task.segment.key for task in tasks}
        is_mixed = any(one.key not in ours and plain_text(one.target).strip() for one in unit.segments())
        is_mixed &= not unit.doubt() or unit.of_target("state-qualifier") == PARTLY_OURS
        return {
            "state": "needs-review-translation",
            "state-qualifier": PARTLY_OURS if is_mixed else "mt-suggestion",
        }

    def _write_target(self, unit: XliffUnit, tasks: list[_Task], state: dict[str, str]) -> None:
        target, model = unit.element.find("target"), tasks[0].source
        if model.tag == "source":
            content = self._translation(tasks[0])
        elif target is not None and target.find(".//mrk[@mtype='seg']") is not None:
            self.set_attributes(target, state)
            self._fill_segments(unit, target, tasks)
            return
        else:
            model = unit.element.findall("seg-source")[0]
            content = self._segmented(unit, model, tasks)
        if target is not None:
            self.fill(target, content, state)
            return
        source = [one for one in unit.element if one.tag in ("source", "seg-source")][-1]
        last, margin = self.places[source], self.margin(source)
        space = {"xml:space": model.attrib["space"]} if model.get("space") in ("preserve", "default") else {}
        tag = with_attributes(f"<{last.prefix}target>", space | state)
        self.splicer.insert(last.end, f"{margin}{tag}{content}</{last.prefix}target>")

    def _segmented(self, unit: XliffUnit, model: Element, tasks: list[_Task]) -> str:
        """A copy of the segmented source. A segment that is locked stays empty."""
        whole, contents = self.places[model], {task.source: self._translation(task) for task in tasks}
        copy, shift = Splicer(self.content(model)), whole.content_start
        for source in (segment.source for segment in unit.segments() if segment.source is not None):
            place = self.places[source]
            copy.replace(place.content_start - shift, place.content_end - shift, contents.get(source, ""))
        return copy.result()

    def _fill_segments(self, unit: XliffUnit, target: Element, tasks: list[_Task]) -> None:
        """A segment whose marker the target lacks goes after the last one before it that is there."""
        contents = {task.source: self._translation(task) for task in tasks}
        start = end = self.places[target].content_start
        for _, source, marker, _ in unit.segments():
            if marker is not None:
                end = self.places[marker].end
                if source in contents:
                    self.fill(marker, contents[source], {})
            elif source is not None and source in contents:
                markup = f"{self.start_tag(source)}{contents[source]}</{self.places[source].name}>"
                self.splicer.insert(end, f"{markup} " if end == start else f" {markup}")

    def _translation(self, task: _Task) -> str:
        if task.message.is_changed:
            return "".join(map(self.written, task.message.pieces()))
        return self.content(task.source)


class _XliffMerge:
    """Splices into `existing`. Files and groups nest, so each level is paired by itself."""

    def __init__(self, source: XliffFile, existing: XliffFile, merge: Merge) -> None:
        self.source, self.existing, self.merge = source, existing, merge
        # A unit that has only moved to another group is not new.
        self._known = {_unit_key(existing, element) for element in existing.by_element}

    def run(self) -> None:
        source, existing = self.source, self.existing
        if source.root.get("version", "1")[:1] != existing.root.get("version", "1")[:1]:
            raise NmtError(f"{existing.original.path} is in another version of XLIFF than its source.")
        self._merge(source.root, existing.root)
        used, declared = (dict(NAMESPACE.findall(one.start_tag(one.root))) for one in (source, existing))
        needed = {name: uri for name, uri in used.items() if name not in declared}
        if needed and existing.splicer.has_edits and existing.places[existing.root].children:
            existing.set_attributes(existing.root, needed)
        names = {element.get("id") for element in source.by_element}
        self.merge.gone = sum(element.get("id") not in names for element in existing.by_element)

    def _merge(self, new: Element, old: Element) -> None:
        existing = self.existing
        wanted, present = _parts(self.source, new), _parts(existing, old)
        if new.tag == "xliff" and len(wanted) == len(present) == 1:  # tools rename a file as they please
            present = dict(zip(wanted, present.values(), strict=True))
        pairing = Pairing(wanted, present)
        for part, counterpart in pairing.pairs:
            (self._update if part in self.source.by_element else self._merge)(part, counterpart)
        for previous, parts in pairing.missing.items():
            markup = "".join(self._copy(part) for part in parts if self._prune(part, part.tag != "file"))
            if not markup:
                continue
            if previous is not None:
                existing.splicer.insert(existing.places[previous].end, markup)
            elif (first := next(iter(present.values()), None)) is not None:
                existing.splicer.insert(existing.places[first].start - len(existing.margin(first)), markup)
            else:
                existing.append(old, markup)

    def _prune(self, part: Element, may_have_moved: bool) -> bool:
        """Whether it holds a new unit. The others are taken out of the source."""
        source = self.source
        if part in source.by_element:
            is_new = not may_have_moved or _unit_key(source, part) not in self._known
        else:
            is_new = sum(self._prune(one, may_have_moved) for one in source.children(part, *STRUCTURE)) > 0
        if not is_new:
            source.remove(part)
        return is_new

    def _update(self, new: Element, old: Element) -> None:
        source, existing = self.source, self.existing
        name, parts = f"unit {new.get('id', '')}", existing.children(old, *TEXTS)
        if self.merge.takes_source(name, _wording(source, new), _wording(existing, old)) and parts:
            existing.remove_notes(old)
            if old.get("approved") == "yes":
                existing.set_attributes(old, {"approved": "no"})
            for part in parts:
                existing.remove(part)
            markup = "".join(map(self._copy, source.children(new, *TEXTS)))
            existing.splicer.insert(existing.places[parts[0]].end, markup)

    def _copy(self, part: Element) -> str:
        place = self.source.places[part]
        markup = self.source.margin(part) + self.source.splicer.between(place.start, place.end)
        return LINE_END.sub(self.existing.splicer.newline, markup)


def _parts(file: XliffFile, parent: Element) -> dict[tuple[str, str, int], Element]:
    """Those for our languages, each by its kind, its name, and how many of that name stand before it."""
    parts, seen = {}, Counter[tuple[str, str]]()
    for part in file.children(parent, *STRUCTURE):
        if suits(file.original.target_lang, part.get("target-language")):
            name = part.tag, part.get("id") or part.get("resname") or part.get("original", "")
            parts[*name, seen[name]] = part
            seen[name] += 1
    return parts


def _wording(file: XliffFile, element: Element) -> Wording:
    """Without the spaces that come of indenting or segmenting the unit."""
    units = file.by_element.get(element, [])
    pairs = [
        spelt(source, unit.element.find("target"), unit.originals, with_tags=True)
        for unit in units
        if (source := unit.element.find("source")) is not None
    ]
    source_text, target_text = ("".join("".join(pair[side] for pair in pairs).split()) for side in (0, 1))
    is_persons = any(
        unit.is_closed(segment) or not (unit.is_blank(segment) or file.untouched(unit, segment))
        for unit in units
        for segment in unit.segments()
    )
    is_locked = any(unit.is_locked(segment) for unit in units for segment in unit.segments())
    return Wording(source_text, [target_text], is_persons, is_locked)


def _unit_key(file: XliffFile, element: Element) -> tuple[str | None, ...]:
    inherited = file.by_element[element][0].inherited
    name = inherited.get("original", "") if len(file.children(file.root, "file")) > 1 else ""
    return name, element.get("id", ""), _wording(file, element).source
