"""Notes in an XLIFF file. Version 1.2 has them after the target, and version 2 in a list for the unit."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from nmt.formats.documents.notes import AUTHOR
from nmt.formats.documents.xml_document import XmlDocument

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
