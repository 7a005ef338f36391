"""The plain text of a TMX or XLIFF segment, whose inline elements stand for the original's markup."""

import html
import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

# These hold the original document's markup. Other inline elements (hi, g, pc, mrk) wrap real text.
LONE_CODES = {"ph", "x"}
NATIVE_CODES = LONE_CODES | {"bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec"}
BREAK = re.compile(
    r"(xlf:)?(lb|pb)|x-(html-)?(br|tab)|</?(\w+:)?(br|hr|tab|p|li|div)(\s[^<>]*)?/?>|(\\[nrt])+",
    re.IGNORECASE,
)
# What a filter hid from the translator though it is text: one character, or a run of punctuation.
LITERAL = re.compile(r"[^<>{}\[\]\\*_`%$]|[^\w<>{}\[\]\\*`%$]+")
ENTITY = re.compile(r"&#?\w{1,31};")


def plain_text(element: Element | None, originals: Mapping[str, str] | None = None) -> str:
    """`originals` holds by id the markup that a file keeps apart from its codes."""
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        if child.tag in NATIVE_CODES:
            parts.append(_text_of_code(child, originals or {}))
        elif child.tag == "cp":  # a character that XML forbids, and so a control character
            parts.append(" ")
        elif not is_deleted(child):
            parts.append(plain_text(child, originals))
        parts.append(child.tail or "")
    return "".join(parts)


def original_markup(code: Element, originals: Mapping[str, str]) -> str:
    """What a code stands for in the document that the text came from, where the file says so."""
    return code.text or originals.get(code.get("id" if code.tag == "x" else "dataRef", ""), "")


def is_break(code: Element, original: str) -> bool:
    return any(BREAK.fullmatch(label.strip()) for label in (original, *code.attrib.values()))


def is_deleted(element: Element) -> bool:
    """By a tracked change."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("tctype") == "del"


def _text_of_code(code: Element, originals: Mapping[str, str]) -> str:
    """Most codes stand for nothing, but dropping a line break or an apostrophe would join two words."""
    original = original_markup(code, originals)
    if is_break(code, original):
        return " "
    for text in (code.get("equiv-text") or code.get("equiv") or "", original):
        if text.isspace():
            return " "
        if code.tag in LONE_CODES and (LITERAL.fullmatch(text) or ENTITY.fullmatch(text)):
            return character if not ENTITY.fullmatch(character := html.unescape(text)) else ""
    return ""
