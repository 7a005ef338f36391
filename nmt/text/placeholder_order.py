"""Placeholders with no name or number, such as %s and {}, are filled in order, which must stay."""

import re
from typing import NamedTuple

from nmt.base.pieces import Span

PLACEHOLDER = re.compile(
    r"%%|\{\{|\}\}"  # only text
    r"|(?P<address>(?<![A-Za-z])[A-Za-z]++://\S++)"
    r"|(?P<date>%[-_0]?[YyHMBbI])"  # the parts of a date say by their letters what they are
    r"|(?P<unnumbered>%[-+#0]{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh?|ll?|[Lzjtq])?[diouxXeEfFgGaAcsSpqrvw@]"
    r"|\{(?:![rsa])?(?::[^{}]{0,20})?\})"
)
ESCAPED_BYTE_OR_COLON = re.compile(r"%[0-9A-Fa-f]{2}|:(?=//)")


class Swap(NamedTuple):
    span: Span  # in the translation
    text: str


def swaps_for_order(source: str, translation: str) -> list[Swap]:
    """What gives the translation's placeholders the source's order. Their places stay as they are."""
    if source.count("%") < 2 and source.count("{") < 2:
        return []
    swaps = []
    expected, found = _unnumbered(source), _unnumbered(translation)
    for family in "%{":
        wanted = [source[start:end] for start, end in expected if source[start] == family]
        kinds = set(wanted)
        spans = [span for span in found if translation[slice(*span)] in kinds]
        written = [translation[start:end] for start, end in spans]
        if sorted(wanted) == sorted(written):
            swaps += [
                Swap(span, new) for span, old, new in zip(spans, written, wanted, strict=True) if old != new
            ]
    return sorted(swaps)


def swapped(translation: str, swaps: list[Swap]) -> str:
    parts, done = [], 0
    for (start, end), text in swaps:
        parts += [translation[done:start], text]
        done = end
    return "".join([*parts, translation[done:]])


def _unnumbered(text: str) -> list[Span]:
    # In an address, %20a is a space and a letter.
    text = PLACEHOLDER.sub(
        lambda one: (
            ESCAPED_BYTE_OR_COLON.sub(lambda byte: "_" * len(byte[0]), one[0]) if one["address"] else one[0]
        ),
        text,
    )
    found = list(PLACEHOLDER.finditer(text))
    is_date = any(one["date"] for one in found)
    return [one.span() for one in found if one["unnumbered"] and not (is_date and one[0][0] == "%")]
