"""Reading and changing the attributes of one HTML or XML start tag, in place."""

import re
from collections.abc import Iterator, Mapping

SPACE = " \t\r\n\f"
TAG_NAME = re.compile(rf"</?([^{SPACE}/>]++)")
# A browser's reading, which takes in XML's. A quotation that never ends runs to the end of the text.
ATTRIBUTE = re.compile(
    rf"(?P<name>[^{SPACE}/>][^{SPACE}/>=]*+)"
    rf"""(?:[{SPACE}]*+=[{SPACE}]*+(?P<value>"[^"]*+"?|'[^']*+'?|[^{SPACE}>]*+))?"""
)
TAG = re.compile(rf"{TAG_NAME.pattern}(?:[{SPACE}/]++|{ATTRIBUTE.pattern})*+>?")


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
