"""A page as a row of tokens with their places, the attributes of a tag, and the elements that are open.

`html.parser` gives no place inside a tag, and reads `<title>` and broken comments differently from one
release of Python to the next. These rules follow a browser's.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from nmt.text.languages import is_language_code, suits
from nmt.text.markup import DRAWN, ENDS_PARAGRAPH, INLINE, NOT_PROSE, RAW_TEXT, VOID

SPACE = " \t\r\n\f"
TAG_NAME = re.compile(rf"</?([^{SPACE}/>]++)")
# A browser's reading, which takes in XML's. A quotation that never ends runs to the end of the text.
ATTRIBUTE = re.compile(
    rf"(?P<name>[^{SPACE}/>][^{SPACE}/>=]*+)"
    rf"""(?:[{SPACE}]*+=[{SPACE}]*+(?P<value>"[^"]*+"?|'[^']*+'?|[^{SPACE}>]*+))?"""
)
TAG = re.compile(rf"{TAG_NAME.pattern}(?:[{SPACE}/]++|{ATTRIBUTE.pattern})*+>?")
MAX_OPEN_ELEMENTS = 500
ROW_GROUPS = {"tbody", "tfoot"}
# The elements whose end tag may be left out, and the start tags that then end them.
ENDED_BY = {
    "p": ENDS_PARAGRAPH | {"menu"},
    "li": {"li"},
    "head": {"body"},
    "option": {"option", "optgroup"},
    "optgroup": {"optgroup"},
    "tr": {"tr", *ROW_GROUPS},
    **dict.fromkeys(["dd", "dt"], frozenset({"dd", "dt"})),
    **dict.fromkeys(["rp", "rt"], frozenset({"rp", "rt"})),
    **dict.fromkeys(["td", "th"], frozenset({"td", "th", "tr", *ROW_GROUPS})),
    **dict.fromkeys(["thead", "tbody"], ROW_GROUPS),
}

TEMPLATE = r"\{\{(?:[^{}<]|<(?![A-Za-z/])){1,1000}+\}\}\}?|\{%(?:[^%{]|%(?!\})){1,1000}+%\}|\{#[^#{}\n]++#\}"
MARKUP = re.compile(
    rf"(?=</?[A-Za-z])(?P<tag>{TAG.pattern})"
    r"|(?P<comment><!--(?:-?>|.*?(?:--!?>|\Z)))"
    rf"|(?P<other><!\[CDATA\[.*?(?:\]\]>|\Z)|<\?(?:php|=).*?(?:\?>|\Z)|<(?:[!?]|/(?!\Z))[^>]*+>?|{TEMPLATE})",
    re.DOTALL,
)


class Token(NamedTuple):
    kind: Literal["text", "start", "end", "empty", "comment", "other"]
    start: int
    text: str
    name: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_of(text: str) -> Iterator[Token]:
    """They cover the text. A template's {{ value }} or {% statement %} is one of the kind `other`."""
    offset, is_xml = 0, text.startswith("<?xml")
    while found := MARKUP.search(text, offset):
        if found.start() > offset:
            yield Token("text", offset, text[offset : found.start()])
        offset, name = found.end(), (found[2] or "").lower()
        if not found["tag"] or not found[0].endswith(">"):
            yield Token("comment" if found["comment"] else "other", found.start(), found[0])
        elif found[0].startswith("</"):
            yield Token("empty" if name in VOID else "end", found.start(), found[0], name)
        elif name in VOID or (found[0].endswith("/>") and (is_xml or name not in RAW_TEXT)):
            yield Token("empty", found.start(), found[0], name)
        else:
            yield Token("start", found.start(), found[0], name)
            if name in RAW_TEXT:
                closing = re.compile(rf"</{name}[{SPACE}/>]|\Z", re.IGNORECASE).search(text, offset)
                assert closing
                yield Token("text", offset, text[offset : closing.start()])
                offset = closing.start()
    yield Token("text", offset, text[offset:])


def attributes_of(tag: str) -> dict[str, str]:
    """Names are in lower case. Values have lost their quotes, but their entities are not decoded."""
    values = ((found["name"].lower(), found["value"] or "") for found in reversed(list(_attributes(tag))))
    return {name: value[1:-1] if value.startswith(("'", '"')) else value for name, value in values}


def with_attributes(tag: str, values: Mapping[str, str]) -> str:
    """Each value replaces the old one, or is added at the end. It has its & and < escaped already."""
    waiting = {name.lower(): name for name in values}
    parts, done, end = [], 0, _end_of_name(tag)
    for found in _attributes(tag):
        end = found.end()
        if name := waiting.pop(found["name"].lower(), None):
            quote = "'" if (found["value"] or "").startswith("'") else '"'
            before = (
                tag[done : found.start("value")] if found["value"] else tag[done : found.end("name")] + "="
            )
            parts += [before, _quoted(values[name], quote)]
            done = end
    added = [f" {name}={_quoted(values[name])}" for name in waiting.values()]
    return "".join([*parts, tag[done:end], *added, tag[end:]])


def _attributes(tag: str) -> Iterator[re.Match[str]]:
    return ATTRIBUTE.finditer(tag, _end_of_name(tag))


def _end_of_name(tag: str) -> int:
    name = TAG_NAME.match(tag)
    assert name
    return name.end()


def _quoted(value: str, quote: str = '"') -> str:
    return quote + value.replace(quote, "&quot;" if quote == '"' else "&#39;") + quote


def decoded(text: str) -> str:
    """As a browser shows it: entities are characters, and any run of white space is one space."""
    return re.sub(f"[{SPACE}]+", " ", html.unescape(re.sub(r"&#\d{20,}+;?", "\ufffd", text)))


class Element(NamedTuple):
    name: str
    is_refused: bool = False  # by translate="no", or by being in another language
    is_prose: bool = True
    is_drawn: bool = False

    @property
    def is_translated(self) -> bool:
        return self.is_prose and not self.is_refused


class OpenElements:
    """The elements around a place in a page."""

    def __init__(self, source_lang: str) -> None:
        self.source_lang = source_lang
        self.path = [Element("")]
        self._counts = Counter[str]()

    def enter(self, tag: Token) -> Element:
        """The element that a start tag or an empty one begins."""
        if tag.name not in INLINE:
            for around in reversed(self.path):
                if tag.name in ENDED_BY.get(around.name, ()):
                    self.leave(around.name)
                elif around.name not in INLINE:
                    break
        parent, attributes = self.path[-1], attributes_of(tag.text)
        wish, language = attributes.get("translate", "?").lower(), attributes.get("lang", "")
        is_foreign = is_language_code(language) and not suits(self.source_lang, language)
        is_refused = (
            parent.is_refused
            or wish == "no"
            or "notranslate" in attributes.get("class", "").split()
            or (is_foreign and tag.name not in ("html", "body"))
        )
        element = Element(
            tag.name,
            is_refused and wish not in ("yes", ""),
            parent.is_prose and tag.name not in NOT_PROSE,
            parent.is_drawn or tag.name in DRAWN,
        )
        if tag.kind == "start":
            self.path.append(element)
            self._counts[tag.name] += 1
        return element

    def leave(self, name: str) -> Element:
        """The element that an end tag ends, with all that is still open in it."""
        while self._counts[name]:
            element = self.path.pop()
            self._counts[element.name] -= 1
            if element.name == name:
                return element
        return self.path[-1]
