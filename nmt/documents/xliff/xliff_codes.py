"""The inline elements of an XLIFF or TMX segment, which stand for the original document's markup."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from nmt.documents.html_syntax import TAG
from nmt.documents.passage import INSIDE_WORD, LINE_BREAK
from nmt.text.markup import ENTITY, VOID
from nmt.text.unit import Kind

LONE_CODES = {"ph", "x"}
OPENINGS, CLOSINGS = {"bpt", "bx", "sc", "sm"}, {"ept", "ex", "ec", "em"}
NATIVE_CODES = LONE_CODES | OPENINGS | CLOSINGS | {"it", "ut", "cp"}  # the others (g, pc, mrk, hi) wrap text
BREAK = re.compile(
    r"(xlf:)?(lb|pb)|x-(html-)?(br|tab)|</?(\w+:)?(br|hr|tab|p|li|div)(\s[^<>]*)?/?>|(\\[nrt])+",
    re.IGNORECASE,
)
# What a filter hid from the translator though it is text: one character, or a run of punctuation.
LITERAL = re.compile(r"[^<>{}\[\]\\*_`%$]|[^\w<>{}\[\]\\*`%$]+")
# How a corpus spells a code: as a placeholder if it stands for words, and else as a tag.
SPELT_CODE = re.compile(r"(\{x\d++\}|<x\d++/>)")

Originals = Mapping[str, str]  # by id, the markup that a file keeps apart from its codes


class Inline(NamedTuple):
    kind: Kind
    name: str  # the same for an opening and its closing
    text: str | None  # what plain text has in its place; None for words that a program fills in
    first: Element
    last: Element
    edge: Literal["start", "end", ""] = ""  # if it is only that tag of an element


def inline_parts(segment: Element, originals: Originals) -> Iterator[str | Inline]:
    yield segment.text or ""
    children = iter(segment)
    for child in children:
        last = child
        if child.tag == "sm" and child.get("translate") == "no":  # all up to its end marker is one code
            texts = []
            for following in children:
                texts.append(last.tail or "")
                if (last := following).get("startRef") == child.get("id"):
                    break
            yield Inline(Kind.VERBATIM, "", "".join(texts), child, last)
        elif child.tag in NATIVE_CODES:
            yield _native_code(child, originals)
        elif child.get("translate") == "no" or child.get("mtype") in ("protected", "x-sdl-locked"):
            yield Inline(Kind.VERBATIM, "", plain_text(child, originals), child, child)
        elif _is_deleted(child) or not (child.text or len(child)):
            yield Inline(Kind.POINT, INSIDE_WORD, "", child, child)
        else:
            name = "" if _is_fixed(child) else str(id(child))
            yield Inline(Kind.OPENING if name else Kind.BREAK, name, "", child, child, "start")
            yield from inline_parts(child, originals)
            yield Inline(Kind.CLOSING if name else Kind.BREAK, name, "", child, child, "end")
        yield last.tail or ""


def plain_text(segment: Element | None, originals: Originals | None = None) -> str:
    """With no trace of its codes."""
    parts = () if segment is None else inline_parts(segment, originals or {})
    return "".join(part if isinstance(part, str) else part.text or "" for part in parts)


def spelt(source: Element, target: Element | None, originals: Originals, with_tags: bool) -> tuple[str, str]:
    """Both as text, in which a code has the number of its place in the source: `Delete "{x1}"?`.

    So two tools, which give their codes other ids and elements, spell one sentence the same.
    """
    ours = list(inline_parts(source, originals))
    theirs = [] if target is None else list(inline_parts(target, originals))
    codes = [part for part in ours if isinstance(part, Inline)]
    names = {one: f"{{x{n}}}" if one.text is None else f"<x{n}/>" for n, one in enumerate(codes, start=1)}
    names |= {copy: names[code] for copy, code in _counterparts(codes, theirs)}

    def text_of(part: str | Inline) -> str:
        if isinstance(part, str):
            return part
        return names[part] if part in names and (with_tags or part.text is None) else part.text or ""

    return "".join(map(text_of, ours)), "".join(map(text_of, theirs))


def _counterparts(codes: list[Inline], target: list[str | Inline]) -> Iterator[tuple[Inline, Inline]]:
    """Each code of a target that is a copy of one of its source's `codes`, with that one."""
    copies = [part for part in target if isinstance(part, Inline)]
    waiting, copied = defaultdict(list), set(map(_identity, copies))
    for code in reversed(codes):
        waiting[_identity(code)].append(code)
    # Where a tool has given the two sides different ids, the order says which is which.
    unclaimed = [code for code in reversed(codes) if code.text is None and _identity(code) not in copied]
    for copy in copies:
        if same := waiting[_identity(copy)]:
            yield copy, same.pop() if len(same) > 1 else same[0]
        elif copy.text is None and unclaimed:
            yield copy, unclaimed.pop()


def _identity(code: Inline) -> tuple[str | None, ...]:
    labels = (code.first.get(name) for name in ("x", "id", "startRef", "i", "dataRef"))
    return code.first.tag, code.edge, next(filter(None, labels), None if code.edge else code.first.text)


def _native_code(code: Element, originals: Originals) -> Inline:
    """Most are nothing in plain text, but dropping a line break or an apostrophe would join two words."""
    original = code.text or originals.get(code.get("id" if code.tag == "x" else "dataRef", ""), "")
    equivalent = code.get("equiv-text") or code.get("equiv") or ""
    is_break = any(BREAK.fullmatch(label.strip()) for label in (original, *code.attrib.values()))
    kind, name = _role(code, original or equivalent, is_break)
    # A cp is a character that XML forbids, and so a control character.
    if is_break or code.tag == "cp" or equivalent.isspace() or original.isspace():
        return Inline(Kind.BREAK if _is_fixed(code) else kind, name, " ", code, code)
    text = None if kind is Kind.VERBATIM and code.tag in LONE_CODES else ""
    for one in (original, equivalent) if code.tag in LONE_CODES else ():
        if LITERAL.fullmatch(one) or re.fullmatch(ENTITY, one):
            text = "" if re.fullmatch(ENTITY, character := html.unescape(one)) else character
    return Inline(Kind.BREAK if _is_fixed(code) else kind, name, text, code, code)


def _role(code: Element, original: str, is_break: bool) -> tuple[Kind, str]:
    if code.tag == "it":
        return Kind.BREAK, ""
    if code.tag in OPENINGS | CLOSINGS:
        name = code.get("rid") or code.get("startRef") or code.get("id", "")
        return Kind.OPENING if code.tag in OPENINGS else Kind.CLOSING, f"#{name}"
    if is_break:
        return Kind.BREAK, "" if _is_fixed(code) else LINE_BREAK
    # Many filters give each tag of the original a lone code, though the tags come in pairs.
    if (tag := TAG.fullmatch(original.strip())) and tag[0].endswith(">"):
        if tag[0].endswith("/>") or tag[1] in VOID:
            return Kind.POINT if tag[1] in (*VOID, "image") else Kind.VERBATIM, ""
        return Kind.CLOSING if tag[0].startswith("</") else Kind.OPENING, f"<{tag[1]}>"
    # Angular's older files say so only in the id.
    if tag := re.fullmatch(r"(START|CLOSE)_(\w+?)(?:_\d+)?", code.get("equiv") or code.get("id", "")):
        return Kind.OPENING if tag[1] == "START" else Kind.CLOSING, tag[2]
    return Kind.VERBATIM, ""


def _is_fixed(code: Element) -> bool:
    return code.get("canReorder") in ("no", "firstNo")


def _is_deleted(element: Element) -> bool:
    """By a tracked change."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("tctype") == "del"
