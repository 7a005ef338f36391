"""The inline elements of an XLIFF source, as codes."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from nmt.documents.html_syntax import VOID
from nmt.documents.passage import INSIDE_WORD, LINE_BREAK, Code, Piece
from nmt.documents.xliff_parser import is_break, is_deleted, original_markup
from nmt.documents.xml_document import XmlDocument
from nmt.text.unit import Kind

WRAPPERS = {"g", "pc", "mrk"}
OPENINGS, CLOSINGS = {"bpt", "bx", "sc", "sm"}, {"ept", "ex", "ec", "em"}
ONE_TAG = re.compile(r"<(?P<closing>/)?(?P<name>[\w:.-]++)[^<>]*?(?P<empty>/)?>")
INDENTED_LINE = re.compile(r"(?<=\S)[ \t]*+\n[ \t]\s*+(?=\S)|\A\s*\n[ \t]++|(?<=\S)[ \t]*+\n[ \t]++\Z")


def source_pieces(
    document: XmlDocument, source: Element, originals: Mapping[str, str], keeps_space: bool
) -> Iterator[Piece]:
    """Unless `keeps_space`, a line break with indentation after it is the file's layout, and is a space."""

    def text_of(text: str | None) -> str:
        return text or "" if keeps_space else INDENTED_LINE.sub(" ", text or "")

    yield text_of(source.text)
    children = iter(source)
    for child in children:
        place = document.places[child]
        if child.tag == "sm" and child.get("translate") == "no":  # all up to its end marker is one code
            last = child
            for last in children:
                if last.get("startRef") == child.get("id"):
                    break
            yield document.code(Kind.VERBATIM, place.start, document.places[last].end)
            child = last
        elif child.tag not in WRAPPERS:
            yield _native_code(
                document, child, original_markup(child, originals) or child.get("equiv-text", "")
            )
        elif child.get("translate") == "no" or child.get("mtype") in ("protected", "x-sdl-locked"):
            yield document.whole(child, Kind.VERBATIM)
        elif is_deleted(child) or place.content_start == place.end:
            yield document.whole(child, Kind.POINT, INSIDE_WORD)
        else:
            name = "" if _is_fixed(child) else str(place.start)
            yield document.code(Kind.OPENING if name else Kind.BREAK, place.start, place.content_start, name)
            yield from source_pieces(document, child, originals, keeps_space)
            yield document.code(Kind.CLOSING if name else Kind.BREAK, place.content_end, place.end, name)
        yield text_of(child.tail)


def _native_code(document: XmlDocument, code: Element, original: str) -> Code:
    if _is_fixed(code) or code.tag == "it":
        return document.whole(code, Kind.BREAK)
    if code.tag in OPENINGS | CLOSINGS:
        name = code.get("rid") or code.get("startRef") or code.get("id", "")
        return document.whole(code, Kind.OPENING if code.tag in OPENINGS else Kind.CLOSING, f"#{name}")
    if is_break(code, original):
        return document.whole(code, Kind.BREAK, LINE_BREAK)
    # Many filters give each tag of the original a lone code, though the tags come in pairs.
    if tag := ONE_TAG.fullmatch(original.strip()):
        if tag["empty"] or tag["name"] in VOID:
            return document.whole(code, Kind.POINT if tag["name"] in (*VOID, "image") else Kind.VERBATIM)
        return document.whole(code, Kind.CLOSING if tag["closing"] else Kind.OPENING, f"<{tag['name']}>")
    # Angular's older files say so only in the id.
    if tag := re.fullmatch(r"(START|CLOSE)_(\w+?)(?:_\d+)?", code.get("equiv") or code.get("id", "")):
        return document.whole(code, Kind.OPENING if tag[1] == "START" else Kind.CLOSING, tag[2])
    return document.whole(code, Kind.VERBATIM)


def _is_fixed(code: Element) -> bool:
    return code.get("canReorder") in ("no", "firstNo")
