"""An XLIFF file: its units for one pair of languages, who translated each, and nmt's notes on them."""

import html
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from nmt.base.errors import OtherLanguages
from nmt.documents.document import Original
from nmt.documents.notes import AUTHOR, checksum, checksums_in
from nmt.documents.xliff_codes import plain_text
from nmt.documents.xliff_parser import TAGS, XliffSegment, XliffUnit, xliff_units
from nmt.documents.xml_document import XmlDocument
from nmt.text.languages import suits

LOCKED = {"true", "yes", "locked", "1"}
CLOSED_STATES = {"reviewed", "signed-off", "final"}
AFTER_NOTES = "originalData", "segment", "ignorable"  # in a unit of version 2


class XliffFile(XmlDocument):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        # By their `trans-unit` or `unit` element, which in version 2 may hold several.
        self.by_element: dict[Element, list[XliffUnit]] = {}
        others = set[str]()
        for unit in xliff_units(self.units("xliff", TAGS, "Mend the markup there.")):
            if suits(original.source_lang, unit.source_lang) and suits(
                original.target_lang, unit.target_lang
            ):
                self.by_element.setdefault(self._element_of(unit), []).append(unit)
            else:
                others.add(f"{unit.source_lang or '?'} to {unit.target_lang or '?'}")
                self.kept += 1
        if others and not self.by_element:
            raise OtherLanguages(
                f"{original.path} translates {', '.join(sorted(others))}, and the model "
                f"{original.source_lang} to {original.target_lang}. Use another model, or correct the file."
            )

    def to_bytes(self) -> bytes:
        return self.encoded("xmlcharrefreplace")

    def untouched(self, unit: XliffUnit, segment: XliffSegment) -> str | None:
        """The target's checksum, if nmt wrote it and nobody has changed or confirmed it since."""
        if segment.target is None or not (unit.doubt() or unit.doubt_about(segment)):
            return None
        found = checksum_of(segment, self.content(segment.target))
        notes = map(self.content, self._own_notes(self._element_of(unit)))
        return found if found in checksums_in(notes) else None

    def remove_notes(self, element: Element, leads: tuple[str, ...] = ("",)) -> None:
        for note in self._own_notes(element):
            if self.content(note).startswith(leads):
                self.remove(note)

    def write_notes(self, element: Element, notes: Mapping[str, list[str]]) -> None:
        """They replace an earlier run's. Each list is under the words that its notes begin with."""
        self.remove_notes(element, tuple(notes))
        texts = [lead + text for lead, own in notes.items() for text in own]
        if element.tag == "trans-unit":
            last = self.children(element, "source", "seg-source", "target")[-1]
            self.splicer.insert(self.places[last].end, self._note_markup(last, "from", texts))
            return
        following = self.children(element, *AFTER_NOTES)[0]
        markup, place = self._note_markup(following, "category", texts), self.places[following]
        if lists := self.children(element, "notes"):
            self.append(lists[0], markup)
        else:
            name, margin = f"{place.prefix}notes", self.margin(following)
            self.splicer.insert(place.start, f"<{name}>{markup}{margin}</{name}>{margin}")

    def _element_of(self, unit: XliffUnit) -> Element:
        parent = self.places[unit.element].parent
        return parent if unit.element.tag == "segment" and parent is not None else unit.element

    def _own_notes(self, element: Element) -> list[Element]:
        notes = (
            note for one in (element, *self.children(element, "notes")) for note in self.children(one, "note")
        )
        return [note for note in notes if AUTHOR in (note.get("from"), note.get("category"))]

    def _note_markup(self, neighbour: Element, attribute: str, texts: list[str]) -> str:
        name, margin = f"{self.places[neighbour].prefix}note", self.margin(neighbour)
        return "".join(f'{margin}<{name} {attribute}="{AUTHOR}">{text}</{name}>' for text in texts)


def checksum_of(segment: XliffSegment, markup: str) -> str:
    """An editor that only indents the file again, or spells a character otherwise, changes nothing."""
    return checksum(segment.key, " ".join(html.unescape(markup).split()))


def is_closed(unit: XliffUnit, segment: XliffSegment) -> bool:
    locks = [
        element.get("locked", "").lower() for element in (unit.element, segment.status) if element is not None
    ]
    is_approved = unit.element.get("approved") == "yes" or unit.state in CLOSED_STATES
    is_refused = segment.source is not None and segment.source.get("translate") == "no"
    return not unit.is_for_translation or is_refused or is_approved or not LOCKED.isdisjoint(locks)


def is_blank(unit: XliffUnit, segment: XliffSegment) -> bool:
    source, target = (plain_text(side).strip() for side in (segment.source, segment.target))
    if not target:  # but codes alone may be the translation of codes alone
        return bool(source) or segment.target is None or not len(segment.target)
    # Some tools fill an untranslated unit's target with a copy of its source.
    return target == source and (unit.doubt() or unit.doubt_about(segment)) == "untranslated"
