"""Changing parts of a text, and leaving every other character as it was."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

LINE_END = re.compile(r"\r\n?|\n")
_SPAN = itemgetter(0, 1)


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Splicer:
    """All offsets are those of the original text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._edits: list[_Edit] = []  # sorted

    @property
    def has_edits(self) -> bool:
        return bool(self._edits)

    @cached_property
    def newline(self) -> str:
        """As the first line ends."""
        return found[0] if (found := LINE_END.search(self.text)) else "\n"

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in LINE_END.finditer(self.text))]

    def line_of(self, offset: int) -> int:
        """Counted from 1."""
        return bisect_right(self.line_starts, offset)

    def replace(self, start: int, end: int, text: str) -> None:
        """This takes the place of earlier edits inside the span, so make those first, and use `between`."""
        self._edits[self._inside(start, end)] = [_Edit(start, end, text)]

    def insert(self, offset: int, text: str) -> None:
        self.replace(offset, offset, text)

    def between(self, start: int, end: int) -> str:
        """A span, with the edits that were made inside it."""
        return self._spliced(start, end, self._edits[self._inside(start, end)])

    def result(self) -> str:
        return self._spliced(0, len(self.text), self._edits)

    def _inside(self, start: int, end: int) -> slice:
        first = bisect_right(self._edits, (start, start), key=_SPAN)
        return slice(first, max(first, bisect_left(self._edits, (end, end), key=_SPAN)))

    def _spliced(self, start: int, end: int, edits: list[_Edit]) -> str:
        parts = []
        for edit in edits:
            parts += [self.text[start : edit.start], edit.text]
            start = edit.end
        return "".join([*parts, self.text[start:end]])
