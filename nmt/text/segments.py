"""Cutting a line into the segments that the model translates, and the text between them that is copied."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from nmt.text.markup import pair_tags
from nmt.text.options import TextOptions
from nmt.text.protected import find_stretches
from nmt.text.reader import Reader
from nmt.text.sentences import clause_spans, sentence_spans
from nmt.text.source import Segment, make_segment
from nmt.text.stretches import SLOTS, Kind, Stretch, masked
from nmt.text.unit import Unit
from nmt.values.pieces import Span

SURROGATE = re.compile("[\ud800-\udfff]")
INVISIBLE = {"Zs", "Zl", "Zp", "Cc", "Cf"}
FILLERS = "\u115f\u1160\u3164\uffa0"  # letters to Unicode, and blank to the eye


def find_segments(unit: Unit, reader: Reader, options: TextOptions) -> list[Segment]:
    """In order. A unit with nothing to translate has none."""
    if unit.unprotect:
        options = replace(options, unprotect=(*options.unprotect, *unit.unprotect))
    return list(_Cutter(unit, reader, options).segments())


class _Cutter:
    def __init__(self, unit: Unit, reader: Reader, options: TextOptions) -> None:
        line = unit.text
        self.line, self.reader, self.split = line, reader, options.split
        self.stretches = find_stretches(line, reader.alphabet, options, unit.stretches)
        self.starts = [stretch.start for stretch in self.stretches]
        self.partners = pair_tags(self.stretches)
        self.readable = SURROGATE.sub("x", line.replace("\0", " ").replace("\1", " "))
        self.prose = masked(self.readable, self.stretches, slot="\1", mark=" ")

    def segments(self) -> Iterator[Segment]:
        most = self.reader.most_pieces(self.split)
        for start, end in self._sentences():
            # A piece spells at least one byte, and a character has at most four.
            too_long = 4 * (end - start) > most and self._count_pieces(start, end) > most
            parts = clause_spans(self._uncuttable, (start, end), most, self._count_pieces)
            for part in parts if too_long else [(start, end)]:
                if span := self._trimmed(*part):
                    segment = make_segment(self.line, span, self._within(*span), self.reader, too_long)
                    if segment.has_words or any(slot.kind is Kind.TERM for slot in segment.slots):
                        yield segment

    def _sentences(self) -> Iterator[Span]:
        for block in re.finditer("[^\0]+", self._for_splitting()):
            spans = sentence_spans(block[0], self.reader.language) if self.split else [(0, len(block[0]))]
            yield from ((block.start() + start, block.start() + end) for start, end in spans)

    def _for_splitting(self) -> str:
        """Slots look like words that end no sentence, marks like spaces, and breaks are NUL."""
        parts, done = [], 0
        for start, end, kind, _ in self.stretches:
            if kind in SLOTS:
                word = self.readable[start:end] if kind is not Kind.VERBATIM else "X".ljust(end - start, "x")
                parts += [self.prose[done:start], re.sub(r"\W", "x", word)]
                done = end
        return "".join([*parts, self.prose[done:]])

    @cached_property
    def _uncuttable(self) -> str:
        return masked(self.readable, self.stretches)

    @cached_property
    def _for_counting(self) -> str:
        return masked(self.readable, [s for s in self.stretches if s.kind is not Kind.TERM], "\1", " ")

    def _count_pieces(self, start: int, end: int) -> int:
        return self.reader.count_pieces(re.sub("\1+", " 00 ", self._for_counting[start:end]))

    def _within(self, start: int, end: int) -> list[Stretch]:
        return self.stretches[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def _trimmed(self, start: int, end: int) -> Span | None:
        """Leave outside the spaces and marks at the edges, but not a tag whose partner is inside."""
        while start < end and self._is_blank(start):
            start += 1
        while start < end and self._is_blank(end - 1):
            end -= 1
        if start == end:
            return None
        first, last = bisect_left(self.starts, start), bisect_left(self.starts, end)
        partners = [self.partners[index] for index in range(first, last) if index in self.partners]
        before, after = first, last
        while before and self._only_marks(self.stretches[before - 1], self._start_of(before, start)):
            before -= 1
        while after < len(self.starts) and self._only_marks(self.stretches[after], self._end_of(after, end)):
            after += 1
        for partner in partners:
            if before <= partner < after:
                start, end = min(start, self.starts[partner]), max(end, self.stretches[partner].end)
        return start, end

    def _start_of(self, index: int, latest: int) -> int:
        return min(latest, self.starts[index]) if index < len(self.starts) else latest

    def _end_of(self, index: int, earliest: int) -> int:
        return max(earliest, self.stretches[index - 1].end) if index else earliest

    def _only_marks(self, stretch: Stretch, place: int) -> bool:
        """Whether the stretch is a mark, with nothing to read between it and `place`."""
        between = range(stretch.end, place) if stretch.end <= place else range(place, stretch.start)
        return (
            stretch.kind not in SLOTS and stretch.kind is not Kind.BREAK and all(map(self._is_blank, between))
        )

    def _is_blank(self, place: int) -> bool:
        character = self.prose[place]
        return character != "\1" and (character in FILLERS or unicodedata.category(character) in INVISIBLE)
