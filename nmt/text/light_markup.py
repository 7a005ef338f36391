"""Links and emphasis as Markdown and reStructuredText write them. Their words are translated."""

import re
from collections.abc import Iterator

from nmt.text.reader import Reader
from nmt.text.unit import Kind, Stretch
from nmt.text.words import SPACED_LETTER

LINK = re.compile(
    r"(?<![A-Za-z0-9_\]\\])(!?\[)([^\[\]]{1,500}+)"
    r"""(\]\((?:[^\s()\0]|\([^\s()]*+\))++(?: "[^"]*+")?\)|\]\[[\w -]*+\])"""
)
EMPHASIS = re.compile(
    rf"(?<![*\\])(?<!{SPACED_LETTER})(?!__\w+__)(\*{{1,3}}+|_{{1,2}}+|~~)(?=[^\s*_~])"
    rf"(.{{1,300}}?)(?<=[^\s\\*_])(\1)(?!\*|{SPACED_LETTER})"
)
# :ref:`a label <target>` and `a label <address>`_. Under another role, one word is a name in a program.
LABELLED = re.compile(
    r"(:(?:ref|term|doc):`|`(?=.*_$)|:[\w:]+:`(?=[^\s<]++ [^<]))([^`<]+?)(\s*<[^<>]++>`_{0,2})"
)


def find_links(text: str) -> Iterator[Stretch]:
    for match in LINK.finditer(text):
        yield from _around(match, "link")


def find_emphasis(text: str, reader: Reader) -> Iterator[Stretch]:
    for match in EMPHASIS.finditer(text):
        if not reader.is_taught and reader.alphabet.knows(match[1]):
            continue  # a model of format 1 learnt to write it by itself
        if reader.copies_emphasis(match[0]):
            yield Stretch(*match.span(), Kind.VERBATIM)
        else:
            yield from _around(match, match[1])


def code_or_label(text: str, code: Stretch) -> list[Stretch]:
    match = (
        LABELLED.fullmatch(text, code.start, code.end)
        if text[code.start : code.end].rstrip("_").endswith(">`")
        else None
    )
    return _around(match, "label") if match else [code]


def _around(match: re.Match[str], name: str) -> list[Stretch]:
    return [Stretch(*match.span(1), Kind.OPENING, name), Stretch(*match.span(3), Kind.CLOSING, name)]
