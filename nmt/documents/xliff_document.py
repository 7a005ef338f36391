"""XLIFF 1.2 and 2, with Trados Studio's and memoQ's additions: a target for each segment that has none."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nmt.base.errors import OtherLanguages
from nmt.documents.document import Original, Splicer
from nmt.documents.html_syntax import attributes_of, with_attributes
from nmt.documents.message import Message, message_of
from nmt.documents.notes import AUTHOR, notes_of
from nmt.documents.xliff_codes import source_pieces
from nmt.documents.xliff_parser import TAGS, TO_REVIEW, XliffSegment, XliffUnit, plain_text, xliff_units
from nmt.documents.xml_document import XmlDocument
from nmt.text.languages import suits

# Notes in an XLIFF file. Version 1.2 has them after the target, and version 2 in a list for the unit.

AFTER_NOTES = "originalData", "segment", "ignorable"  # in a unit of version 2


def write_notes(document: XmlDocument, notes: Mapping[Element, list[str]]) -> None:
    """`notes` are for each `trans-unit` or `segment`. They replace those of an earlier run."""
    units: list[list[Element]] = [[]]
    for element in document.places:
        if element.tag in ("trans-unit", "unit"):
            units.append([])
        units[-1].append(element)
    for unit, *rest in units[1:]:
        inside = [one for one in rest if document.places[one].start < document.places[unit].end]
        segments = [one for one in inside if one.tag == "segment"]
        texts = notes.get(unit) or [
            f"segment {number}: " * (len(segments) > 1) + text
            for number, segment in enumerate(segments, start=1)
            for text in notes.get(segment, [])
        ]
        if not texts:
            continue
        for old in inside:
            if old.tag == "note" and AUTHOR in (old.get("from"), old.get("category")):
                place = document.places[old]
                document.splicer.replace(place.start - len(margin_of(document, old)), place.end, "")
        if segments:
            _add_to_list(document, inside, texts)
        else:
            last = [one for one in unit if one.tag in ("source", "seg-source", "target")][-1]
            document.splicer.insert(document.places[last].end, _markup(document, last, "from", texts))


def margin_of(document: XmlDocument, element: Element) -> str:
    """The line end and the indentation before it, if it begins a line."""
    start = document.places[element].start
    found = re.search(r"(?:\r\n?|\n)[ \t]*\Z", document.text[max(0, start - 200) : start])
    return found[0] if found else ""


def _add_to_list(document: XmlDocument, inside: list[Element], texts: list[str]) -> None:
    following = next(one for one in inside if one.tag in AFTER_NOTES)
    markup, margin = _markup(document, following, "category", texts), margin_of(document, following)
    if lists := [one for one in inside if one.tag == "notes"]:
        place = document.places[lists[0]]
        content = document.splicer.between(place.content_start, place.content_end)
        document.fill(lists[0], content.rstrip() + markup + margin, {})
    else:
        place = document.places[following]
        name = f"{place.prefix}notes"
        document.splicer.insert(place.start, f"<{name}>{markup}{margin}</{name}>{margin}")


def _markup(document: XmlDocument, neighbour: Element, attribute: str, texts: list[str]) -> str:
    name, margin = f"{document.places[neighbour].prefix}note", margin_of(document, neighbour)
    return "".join(
        f'{margin}<{name} {attribute}="{AUTHOR}">{document.written(text)}</{name}>' for text in texts
    )


LOCKED = {"true", "yes", "locked", "1"}
CLOSED_STATES = {"reviewed", "signed-off", "final"}
# Version 1.2 has one state for all of a unit's segments, so this says that a person translated some.
PARTLY_OURS = "x-partly-mt-suggestion"


class _Task(NamedTuple):
    segment: XliffSegment
    source: Element
    message: Message


class XliffDocument(XmlDocument):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        self._tasks: list[tuple[XliffUnit, list[_Task]]] = []
        others, matched = set[str](), False
        for unit in xliff_units(self.units("xliff", TAGS, "Mend the markup there.")):
            languages = unit.source_lang, unit.target_lang
            if suits(original.source_lang, unit.source_lang) and suits(
                original.target_lang, unit.target_lang
            ):
                matched = True
                self._add(unit)
            else:
                others.add(" to ".join(language or "?" for language in languages))
                self.kept += 1
        if others and not matched:
            raise OtherLanguages(
                f"{original.path} translates {', '.join(sorted(others))}, and the model "
                f"{original.source_lang} to {original.target_lang}. Use another model, or correct the file."
            )

    def to_bytes(self) -> bytes:
        self._declare_language()
        for unit, tasks in self._tasks:
            self._write_target(unit, tasks, self._mark(unit, tasks))
        write_notes(self, {unit.element: notes_of([one.message for one in own]) for unit, own in self._tasks})
        return self.encoded("xmlcharrefreplace")

    def _add(self, unit: XliffUnit) -> None:
        attributes = unit.inherited | unit.element.attrib
        name = unit.name
        address = f"{self.original.path}, line {unit.line}, unit {name}"
        unit_doubt, is_mixed = unit.doubt(), unit.of_target("state-qualifier") == PARTLY_OURS
        tasks = []
        for segment in unit.segments():
            source, doubt = segment.source, unit_doubt or unit.doubt_about(segment)
            if source is None or not (len(source) or (source.text or "").strip()):
                continue
            if not doubt and (target := plain_text(segment.target).strip()):
                self.confirmed.add((name, segment.key, target))
            if _is_closed(unit, segment) or not self._is_wanted(segment, None if is_mixed else doubt):
                self.kept += bool(plain_text(source).strip())
                continue
            keeps_space = source.get("space", attributes.get("space")) == "preserve"
            pieces = source_pieces(self, source, unit.originals, keeps_space)
            tasks.append(_Task(segment, source, message_of(pieces, address, unit.context)))
        if tasks:
            self._tasks.append((unit, tasks))
            self.passages += [task.message for task in tasks]

    def _is_wanted(self, segment: XliffSegment, doubt: str | None) -> bool:
        source, target = (plain_text(side).strip() for side in (segment.source, segment.target))
        if not target:  # but codes alone may be the translation of codes alone
            return bool(source) or segment.target is None or not len(segment.target)
        # Some tools fill an untranslated unit's target with a copy of its source.
        return (doubt == "untranslated" and target == source) or bool(doubt and self.original.retranslate)

    def _declare_language(self) -> None:
        """Version 2 must name the language of its targets, and in version 1.2 tools ask for it."""
        unnamed = {unit.element.tag for unit, _ in self._tasks if not unit.target_lang}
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
            content = self._content(tasks[0])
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
        last, margin = self.places[source], margin_of(self, source)
        space = {"xml:space": model.attrib["space"]} if model.get("space") in ("preserve", "default") else {}
        tag = with_attributes(f"<{last.prefix}target>", space | state)
        self.splicer.insert(last.end, f"{margin}{tag}{content}</{last.prefix}target>")

    def _segmented(self, unit: XliffUnit, model: Element, tasks: list[_Task]) -> str:
        """A copy of the segmented source. A segment that is locked stays empty."""
        whole, contents = self.places[model], {task.source: self._content(task) for task in tasks}
        copy, shift = Splicer(self.text[whole.content_start : whole.content_end]), whole.content_start
        for source in (segment.source for segment in unit.segments() if segment.source is not None):
            place = self.places[source]
            copy.replace(place.content_start - shift, place.content_end - shift, contents.get(source, ""))
        return copy.result()

    def _fill_segments(self, unit: XliffUnit, target: Element, tasks: list[_Task]) -> None:
        """A segment whose marker the target lacks goes after the last one before it that is there."""
        contents = {task.source: self._content(task) for task in tasks}
        start = end = self.places[target].content_start
        for _, source, marker, _ in unit.segments():
            if marker is not None:
                end = self.places[marker].end
                if source in contents:
                    self.fill(marker, contents[source], {})
            elif source is not None and source in contents:
                markup = f"{self.start_tag(source)}{contents[source]}</{self.places[source].name}>"
                self.splicer.insert(end, f"{markup} " if end == start else f" {markup}")

    def _content(self, task: _Task) -> str:
        if task.message.is_changed:
            return "".join(map(self.written, task.message.pieces()))
        return self.text[self.places[task.source].content_start : self.places[task.source].content_end]


def _is_closed(unit: XliffUnit, segment: XliffSegment) -> bool:
    locks = [
        element.get("locked", "").lower() for element in (unit.element, segment.status) if element is not None
    ]
    is_approved = unit.element.get("approved") == "yes" or unit.state in CLOSED_STATES
    is_refused = segment.source is not None and segment.source.get("translate") == "no"
    return not unit.is_for_translation or is_refused or is_approved or not LOCKED.isdisjoint(locks)
