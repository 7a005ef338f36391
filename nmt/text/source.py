"""A segment as the model reads it: without marks, and with stand-ins for protected text."""

import re
from dataclasses import dataclass, field
from itertools import chain, cycle
from typing import NamedTuple

from nmt.text.patterns import UNSPACED
from nmt.text.reader import Reader
from nmt.text.stretches import SLOTS, Kind, Stretch
from nmt.values.pieces import Span

SPACED_LETTER = re.compile(rf"(?![{UNSPACED}\uac00-\ud7af])\w")
CLUSTER = re.compile(r".[\u0300-\u036f\u1161-\u11ff\u3099\u309a]*", re.DOTALL)  # what NFC may compose


class Slot(NamedTuple):
    span: Span  # in the segment's text
    kind: Kind
    output: str  # what the translation must hold
    expected: str  # what the model may well write for it by itself


class Mark(NamedTuple):
    place: int  # in the segment's text
    kind: Kind
    name: str
    text: str
    space_before: bool
    space_after: bool


@dataclass
class Segment:
    span: Span  # in the line
    text: str
    origins: list[Span] = field(
        default_factory=list
    )  # in the line, of each character; none if `text` is the line
    slots: list[Slot] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    has_words: bool = True  # outside its slots
    is_cut: bool = False  # from a sentence that was too long

    def in_line(self, span: Span) -> Span:
        return (self.origins[span[0]][0], self.origins[span[1] - 1][1]) if self.origins else span


def make_segment(line: str, span: Span, stretches: list[Stretch], reader: Reader, is_cut: bool) -> Segment:
    writer, done = _Writer(line, Segment(span, "", has_words=False, is_cut=is_cut), reader), span[0]
    for stretch in _joined(line, stretches):
        writer.prose(done, stretch.start)
        if stretch.kind in SLOTS:
            writer.slot(stretch)
        else:
            writer.mark(stretch)
        done = stretch.end
    writer.prose(done, span[1])
    return writer.segment


def _joined(line: str, stretches: list[Stretch]) -> list[Stretch]:
    """Protected text that stands together, such as `%d/%d` or a phrase in another script, is one slot."""
    joined: list[Stretch] = []
    for stretch in stretches:
        last = joined[-1] if joined else None
        if last and {last.kind, stretch.kind} <= {Kind.VERBATIM, Kind.NUMBER}:
            between = line[last.end : stretch.start]
            is_phrase = between.isspace() and last.kind is stretch.kind is Kind.VERBATIM
            if is_phrase or not any(character.isalpha() or character.isspace() for character in between):
                joined[-1] = Stretch(last.start, stretch.end, Kind.VERBATIM)
                continue
        joined.append(stretch)
    return joined


class _Writer:
    def __init__(self, line: str, segment: Segment, reader: Reader) -> None:
        self.line, self.segment, self.reader = line, segment, reader
        self.needs_space = False  # if a letter comes next
        self.used: set[str] = set()

    def prose(self, start: int, end: int) -> None:
        text, alphabet = self.line[start:end], self.reader.alphabet
        self.segment.has_words |= any(map(str.isalpha, text))
        if alphabet.knows(text):
            self._write(text, [(place, place + 1) for place in range(start, end)])
            return
        for cluster in CLUSTER.finditer(self.line, start, end):
            reading = alphabet.reading(cluster[0])
            self._write(reading, [cluster.span()] * len(reading))

    def slot(self, stretch: Stretch) -> None:
        text, slots = self.line[stretch.start : stretch.end], self.segment.slots
        if stretch.kind is Kind.TERM:
            has_words, start = self.segment.has_words, len(self.segment.text)
            self.prose(stretch.start, stretch.end)
            self.segment.has_words = has_words
            if stretch.value:
                slots.append(Slot((start, len(self.segment.text)), Kind.TERM, stretch.value, stretch.value))
            elif slots:  # the rest of a term that has a tag inside
                slots[-1] = slots[-1]._replace(span=(slots[-1].span[0], len(self.segment.text)))
            return
        is_short = stretch.kind is Kind.NUMBER and len(text) <= 2 and self.reader.alphabet.knows(text)
        word = text if is_short else self._stand_in(stretch.kind)
        self.needs_space |= not is_short
        self._write(word, [(stretch.start, stretch.end)] * len(word))
        self.needs_space = not is_short
        end = len(self.segment.text)
        slots.append(Slot((end - len(word), end), stretch.kind, text, word))

    def mark(self, stretch: Stretch) -> None:
        start, end, kind, name = stretch
        spaces = self.line[start - 1 : start].isspace(), self.line[end : end + 1].isspace()
        self.segment.marks.append(Mark(len(self.segment.text), kind, name, self.line[start:end], *spaces))
        self.needs_space |= kind is Kind.POINT and name != "wbr"

    def _stand_in(self, kind: Kind) -> str:
        """One that the segment does not hold yet, while there is one, so that its copy is easy to find."""
        choices = self.reader.number_stand_ins if kind is Kind.NUMBER else self.reader.stand_ins
        if not self.used:
            self.used = set(re.findall(r"\w+", self.line[slice(*self.segment.span)]))
        word = next(chain((word for word in choices if word not in self.used), cycle(choices)))
        self.used.add(word)
        return word

    def _write(self, text: str, origins: list[Span]) -> None:
        if not text:
            return
        segment = self.segment
        if self.needs_space and SPACED_LETTER.match(text) and SPACED_LETTER.match(segment.text[-1:]):
            text, origins = " " + text, [(origins[0][0], origins[0][0]), *origins]
        self.needs_space = False
        segment.text += text
        segment.origins += origins
