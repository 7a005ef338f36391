"""What a text is looked up by: itself, its prose alone, or its words."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

from nmt.base.pieces import Span
from nmt.text.source import Segment, Slot
from nmt.text.unit import Kind, replaced
from nmt.text.words import TOKEN

WORD = re.compile(TOKEN)
ANY_SLOT = "\0"


class WordCodes(NamedTuple):
    """Of a sentence as the model reads it. All protected text is the same word."""

    codes: list[int]
    spans: list[Span]


def key_of(*texts: str) -> int:
    content = "\4".join(map(as_compared, texts)).encode(errors="replace")
    return int.from_bytes(blake2b(content, digest_size=8).digest(), signed=True)


def as_compared(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def protected_in(segments: Iterable[Segment]) -> list[tuple[Span, Slot]]:
    """Each with its place in the line."""
    return [
        (segment.in_line(slot.span), slot)
        for segment in segments
        for slot in segment.slots
        if slot.kind is not Kind.TERM
    ]


def prose_of(line: str, span: Span, segments: Iterable[Segment]) -> str:
    """That part of the line, with the same character for every protected text."""
    return replaced(line, [(place, ANY_SLOT) for place, _ in protected_in(segments)], span)


def words_of(segment: Segment) -> WordCodes:
    slots = [slot.span for slot in segment.slots if slot.kind is not Kind.TERM]
    text = replaced(segment.text, [((start, end), ANY_SLOT.ljust(end - start)) for start, end in slots])
    found = list(WORD.finditer(text))
    return WordCodes(
        [crc32(word[0].encode(errors="replace")) for word in found], [word.span() for word in found]
    )
