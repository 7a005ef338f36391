"""The text for readers in a page's front matter, which is YAML, TOML or JSON."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

# Dashes are also a rule, so YAML must begin with a key.
FRONT_MATTER = re.compile(
    r"\A(?:---[ \t]*\r?\n(?=\s*+(?:#[^\n]*+\s*+)*+[^\n:]++:\s)(?P<yaml>.*?)^(?:---|\.\.\.)"
    r'|\+\+\+[ \t]*\r?\n.*?^\+\+\+|\{\s*\n\s*+"[\w-]++"\s*+:.*?^\})[ \t]*(?=\r?$)',
    re.DOTALL | re.MULTILINE,
)
# Any other value may be a name or an address, which the builder reads.
FOR_READERS = re.compile(
    r"(?i)(?:link|sub|nav_?|menu_?)?title|description|summary|excerpt|abstract|tagline|lead"
    r"|(?:sidebar|pagination)_label"
)
STRING = r'"""(?s:.*?)"""' r"|'''(?s:.*?)'''" r'|"(?:[^"\\\n]|\\.)*+"' r"|'[^'\n]*+'"
ASSIGNMENT = re.compile(rf'"?(?P<key>\w++)"?\s*+[=:]\s*+(?P<value>{STRING})|{STRING}|#.*')


class Value(NamedTuple):
    start: int
    end: int
    text: str
    is_plain: bool = False  # YAML's, without quotes

    def spelt(self, text: str) -> str:
        """What takes its place. All three languages read a string as JSON writes it."""
        with suppress(yaml.YAMLError, ValueError):
            if self.is_plain and text.isprintable() and yaml.safe_load(f"a: {text}") == {"a": text}:
                return text
        return json.dumps(text, ensure_ascii=False)


def values_in(front_matter: re.Match[str]) -> Iterator[Value]:
    """Raises a ValueError if it cannot be read."""
    if front_matter["yaml"]:
        try:
            yield from _yaml_values(front_matter["yaml"], front_matter.start("yaml"))
        except yaml.YAMLError as error:
            raise ValueError from error
        return
    for found in ASSIGNMENT.finditer(front_matter[0]):
        if FOR_READERS.fullmatch(found["key"] or ""):
            yield Value(*found.span("value"), tomllib.loads(f"a = {found['value']}")["a"])


def _yaml_values(text: str, offset: int) -> Iterator[Value]:
    tokens = list(yaml.scan(text))
    for key, colon, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if not (isinstance(key, yaml.ScalarToken) and FOR_READERS.fullmatch(key.value)):
            continue
        if not (isinstance(colon, yaml.ValueToken) and isinstance(value, yaml.ScalarToken)):
            continue
        assert value.start_mark and value.end_mark
        start = value.start_mark.index
        end = start + len(text[start : value.end_mark.index].rstrip())
        if not value.plain or isinstance(yaml.safe_load(value.value), str):  # and no date or `false`
            is_in_braces = text[end:].lstrip().startswith((",", "}"))  # where a comma would end it
            is_plain = value.plain and not is_in_braces
            yield Value(offset + start, offset + end, value.value.strip(), is_plain)
