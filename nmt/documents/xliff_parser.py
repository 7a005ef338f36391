"""The units of XLIFF 1.2 (`trans-unit`) and XLIFF 2 (`segment`), and how far each has been translated."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nmt.documents.xliff_codes import plain_text
from nmt.documents.xml_units import XmlUnit

TAGS = {"trans-unit", "segment", "originalData", "tag-defs"}
UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
FINISHED_STATES = {"translated", "reviewed", "signed-off", "final"}
SUGGESTIONS = {"fuzzy-match", "mt-suggestion", "tm-suggestion"}
TO_REVIEW = "nmt:machine-translated-needs-review"  # version 2 has no such state, but allows a `subState`
# What is wrong with a segment that has this `conf` in Trados Studio's files, or this `status` in memoQ's.
UNCONFIRMED = {
    "NotStarted": "untranslated",
    **dict.fromkeys(["Draft", "PreTranslated", "PartiallyEdited"], "fuzzy"),
    **dict.fromkeys(["MachineTranslated", "AssembledFromFragments"], "fuzzy"),
    **dict.fromkeys(["Rejected", "RejectedTranslation", "RejectedSignOff"], "rejected"),
}


class XliffSegment(NamedTuple):
    key: str
    source: Element | None
    target: Element | None
    status: Element | None  # Trados Studio's record of it


class XliffUnit(NamedTuple):
    line: int
    element: Element
    inherited: dict[str, str]
    originals: dict[str, str]  # by id, the markup behind the codes, in version 2 and SDLXLIFF

    @property
    def source_lang(self) -> str | None:
        return self.inherited.get("source-language") or self.inherited.get("srcLang")

    @property
    def target_lang(self) -> str | None:
        return self.inherited.get("target-language") or self.inherited.get("trgLang")

    @property
    def name(self) -> str:
        """In version 2, that of the unit around the segment."""
        return (self.inherited if self.element.tag == "segment" else self.element.attrib).get("id", "")

    @property
    def context(self) -> str:
        """What the program calls the text. A small number is only a place in a file; a long one is a hash."""
        name = (self.inherited | self.element.attrib).get("resname", self.name)
        return "" if name.isdigit() and len(name) < 10 else name

    @property
    def is_for_translation(self) -> bool:
        return self.element.get("translate", self.inherited.get("translate")) != "no"

    @property
    def state(self) -> str:
        """Version 1.2 keeps it on the target, and version 2 on the segment."""
        return self.of_target("state") or self.element.get("state", "")

    def of_target(self, attribute: str) -> str:
        target = self.element.find("target")
        return "" if target is None else target.get(attribute, "")

    def doubt(self) -> str | None:
        """Why the unit's target is not to be trusted: untranslated, fuzzy or rejected."""
        qualifier = self.of_target("state-qualifier")
        if self.state in UNTRANSLATED_STATES or not plain_text(self.element.find("target")).strip():
            return "untranslated"
        if qualifier.startswith("rejected-"):
            return "rejected"
        is_suggestion = qualifier in SUGGESTIONS and self.state not in FINISHED_STATES
        is_unreviewed = self.state == "translated" and self.element.get("subState") == TO_REVIEW
        return "fuzzy" if self.state.startswith("needs-") or is_suggestion or is_unreviewed else None

    def doubt_about(self, segment: XliffSegment) -> str | None:
        """Likewise, by what a translator's tool has recorded."""
        confirmation = None if segment.status is None else segment.status.get("conf")
        return UNCONFIRMED.get(confirmation or self.element.get("status", ""))

    def segments(self) -> list[XliffSegment]:
        """The whole unit, unless a version 1.2 tool has marked its sentences, and the target agrees."""
        unit, target = self.element, self.element.find("target")
        sources, targets = (
            {mark.get("mid", ""): mark for mark in unit.iterfind(f"{side}//mrk[@mtype='seg']")}
            for side in ("seg-source", "target")
        )
        # Trados Studio escapes the space in the id of a sentence that was split.
        statuses = {seg.get("id", "").replace(" ", "_x0020_"): seg for seg in unit.iterfind("seg-defs/seg")}
        if sources and (targets or not plain_text(target).strip()):
            return [
                XliffSegment(key, one, targets.get(key), statuses.get(key)) for key, one in sources.items()
            ]
        key = next(iter(sources or targets), "1")
        return [XliffSegment(key, unit.find("source"), target, statuses.get(key))]


def xliff_units(found: Iterable[XmlUnit]) -> Iterator[XliffUnit]:
    """`found` are a file's elements with one of the `TAGS`."""
    originals: dict[str, str] = {}
    for line, element, inherited in found:
        if element.tag in ("originalData", "tag-defs"):
            originals = {
                data.get("id", ""): plain_text(data.find("ph") if data.tag == "tag" else data)
                for data in element
            }
        else:
            yield XliffUnit(line, element, inherited, originals)
