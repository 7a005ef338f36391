"""HTML's vocabulary, and finding HTML and XML tags in a line, which may be any fragment of a document."""

import re
from collections.abc import Iterator, Sequence

from nmt.text.unit import Kind, Stretch

_NAME = r"(?:[^\W\d][\w:.-]*+|\d++(?=/?>))"  # i18next numbers its tags: <0>
# In a program's strings, the quotes are escaped, and a placeholder may stand for whole attributes.
_VALUE = r"""(?:\\*+"[^"]*+"|\\*+'[^']*+'|\{[^<>{}]*+\}|[^\s"'<>=`]++)"""
_ATTRIBUTE = rf"\s++(?:[\w:@.-]++(?:\s*+=\s*+{_VALUE})?+|%(?:\(\w++\)|\d++\$)?s|\{{\w*+\}})"
TAG = re.compile(
    rf"<(?P<closing>/)?(?P<name>{_NAME})(?P<attributes>(?:{_ATTRIBUTE}){{0,100}}+)\s*+/?>"
    r"|<!--(?:(?!<!--|-->).)*+-->|<[!?][A-Za-z][^<>]*+>",
    re.DOTALL,
)
# Whatever has the shape of one, and of a time in a subtitle. Neither of these two captures a group.
ANY_TAG = r"</?(?:[A-Za-z][^<>]{0,1000}+|\d[\d:.]*+/?)>"
IN_ANGLES = "<[^<>]*+>"  # where nothing but tags can stand
ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"

VOID = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source"),
    *("track", "wbr"),
}
CODE = {"code", "kbd", "samp", "tt", "var"}
DRAWN = {"math", "svg"}
RAW_TEXT = {"iframe", "noembed", "noframes", "script", "style", "textarea", "title", "xmp"}
NOT_PROSE = CODE | DRAWN | RAW_TEXT - {"title"} | {"pre"}
# A sentence runs across an inline element, and ends at a block. One that is neither ends it in a page, but
# not in a line, whose tags may be any XML.
INLINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "br", "cite", "data", "del", "dfn", "em", "font"),
    *("i", "img", "input", "ins", "mark", "nobr", "output", "q", "s", "small", "span", "strike", "strong"),
    *("sub", "sup", "time", "u", "wbr", *CODE, *DRAWN),
}
ENDS_PARAGRAPH = {
    *("address", "article", "aside", "blockquote", "details", "div", "dl", "fieldset", "figcaption"),
    *("figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "nav", "ol"),
    *("p", "pre", "section", "summary", "table", "ul", "li", "dd", "dt", "td", "th", "tr", "tbody", "tfoot"),
}
BLOCKS = ENDS_PARAGRAPH | {"body", "br", "caption", "head", "html", "option", "select", "thead", "title"}
NO_TRANSLATION = re.compile(r"""\stranslate=\\*["']?no\b""", re.IGNORECASE)


def find_tags(line: str) -> Iterator[Stretch]:
    """An element that is not to be translated, such as `<code>`, is one stretch with its content."""
    matches = list(TAG.finditer(line))
    closed = {match["name"].lower() for match in matches if match["closing"]}
    matches = [match for match in matches if not _is_comparison(match, closed)]
    tags = [_tag(match, closed) for match in matches]
    partners, done = pair_tags(tags), 0
    for index, (match, tag) in enumerate(zip(matches, tags, strict=True)):
        if tag.start < done:
            continue
        if partners.get(index, 0) > index and (tag.value in NOT_PROSE or NO_TRANSLATION.search(match[0])):
            tag = Stretch(tag.start, tags[partners[index]].end, Kind.VERBATIM)
        yield tag._replace(kind=Kind.BREAK) if tag.value in BLOCKS else tag
        done = tag.end


def _is_comparison(match: re.Match[str], closed: set[str]) -> bool:
    """`a<b and c>d` has the form of a tag, but no attribute has a value, and nothing closes it."""
    if not match["attributes"] or "=" in match[0] or match[0].endswith("/>"):
        return False
    name = match["name"].lower()
    return name not in closed and (len(name) == 1 or name not in VOID | BLOCKS)


def _tag(match: re.Match[str], closed: set[str]) -> Stretch:
    name = (match["name"] or "").lower()
    if match["closing"]:
        return Stretch(*match.span(), Kind.CLOSING, name)
    is_empty = not name or match[0].endswith("/>") or (name in VOID and name not in closed)
    return Stretch(*match.span(), Kind.POINT if is_empty else Kind.OPENING, name)


def pair_tags(stretches: Sequence[Stretch]) -> dict[int, int]:
    """The index of each tag's partner, both ways. Pairs nest: of two that cross, the inner is left out."""
    partners: dict[int, int] = {}
    waiting: list[int] = []
    depths: dict[str, list[int]] = {}  # where each name stands in `waiting`
    for index, (_, _, kind, name) in enumerate(stretches):
        if kind is Kind.OPENING:
            depths.setdefault(name, []).append(len(waiting))
            waiting.append(index)
        elif kind is Kind.CLOSING and depths.get(name):
            depth = depths[name][-1]
            partners[index], partners[waiting[depth]] = waiting[depth], index
            while len(waiting) > depth:
                depths[stretches[waiting.pop()].value].pop()
    return partners
