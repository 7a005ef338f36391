"""Finding, by attention, the words that the model wrote for a slot. The slot's own text replaces them.

T and S count target and source pieces, and W counts target words.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.pieces import Pieces, Span
from nmt.text.conventions import SPECIAL
from nmt.text.source import Segment, Slot
from nmt.text.unit import Kind, overlap
from nmt.text.words import SPACED_LETTER, stem, word_spans

# The shares of its attention that a word must give to a slot, to count as written for it.
LEAST_FOR_COPY = 0.05  # if it is the expected text
LEAST_FOR_WORD = 0.2  # if it attends most
LEAST_FOR_NEIGHBOUR = 0.5  # if it stands beside one of those
LONGEST_ENDING = 5  # letters after the stem of an inflected term
LETTER = rf"(?![\d_]){SPACED_LETTER}"


class Filling(NamedTuple):
    span: Span  # in the translation; empty where the model left the slot out, and its place is a guess
    slot: Slot


def slot_pieces(slot: Slot, source: Pieces) -> range:
    start, end = slot.span
    spans = enumerate(source.spans[:-1])
    inside = [n for n, (first, last) in spans if first < end and (last > start or first == start)]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def fill_placeholders(segment: Segment, text: str) -> list[Filling] | None:
    """The quick way, where each slot has a placeholder of its own and the model wrote it once."""
    places = {text.find(slot.expected): slot for slot in segment.slots}
    if not segment.has_words or len(places) < len(segment.slots):
        return None
    if not all(slot.expected in SPECIAL and text.count(slot.expected) == 1 for slot in segment.slots):
        return None
    return [Filling((place, place + 1), places[place]) for place in sorted(places)]


def fill_slots(
    segment: Segment, source: Pieces, target: Pieces, attention: Floats, is_taught: bool
) -> list[Filling]:
    """One filling for each slot, sorted and without overlaps. `attention` is [T, S].

    A model that was not taught its stand-ins may write more words for one, and those are replaced too.
    """
    slots = segment.slots
    if not segment.has_words and len(slots) == 1:  # a term alone: all that the model wrote is for it
        ending = segment.text[slots[0].span[1] :]
        return [Filling((0, len(target.text.removesuffix(ending))), slots[0])]
    filler = _Filler(target, attention, word_spans(target.text))
    pieces = [slot_pieces(slot, source) for slot in slots]
    shares = [filler.by_word[:, own.start : own.stop].sum(axis=1).tolist() for own in pieces]
    surest_first = sorted(range(len(slots)), key=lambda n: -max(shares[n], default=0))
    spans = {n: filler.take_copy(slots[n], shares[n]) for n in surest_first}
    written = {n: target.text[slice(*span)] for n, span in spans.items() if span}
    for n in surest_first:
        spans[n] = spans[n] or filler.take_word(shares[n])
    for n in surest_first:
        if (span := spans[n]) and not (is_taught and n in written):
            spans[n] = filler.widen(span, shares[n])
    fillings = []
    for n, slot in enumerate(slots):
        if slot.may_inflect and n in written and written[n].lower() != slot.output.lower():
            slot = slot._replace(output=written[n])
        fillings.append(Filling(spans[n] or filler.gap_for(pieces[n]), slot))
    return sorted(fillings, key=lambda filling: filling.span)


def has_every_slot(segment: Segment, text: str) -> bool:
    """Whether the model wrote by itself what each slot expects."""
    expected = Counter(slot.expected for slot in segment.slots)
    return all(len(occurrences(slot, text)) >= expected[slot.expected] for slot in segment.slots)


def miscounted_numbers(text: str, fillings: Sequence[Filling]) -> list[str]:
    """Numbers that the model also wrote outside their slots, as it may for "2 dogs and two cats"."""
    return [
        slot.output
        for _, slot in fillings
        if slot.kind is Kind.NUMBER
        for start, _ in occurrences(slot._replace(expected=slot.output, forms=()), text)
        if not any(first <= start < last for (first, last), _ in fillings)
    ]


def echoes(text: str, fillings: Sequence[Filling]) -> list[Span]:
    """Where the model wrote a count's word again, which no source says. The word for 1 may be an article."""
    counts = (slot for _, slot in fillings if slot.forms and "1" not in slot.forms)
    spans = (span for slot in counts for span in occurrences(slot._replace(forms=slot.forms[:-1]), text))
    return [span for span in spans if not any(overlap(span, taken) for taken, _ in fillings)]


class _Filler:
    def __init__(self, target: Pieces, attention: Floats, words: Sequence[Span]) -> None:
        self.text, self.words = target.text, words
        self.by_word = _mean_by_word(attention, target.spans, words)  # [W, S]
        self.is_free = [True] * len(words)
        self.is_punctuation = [
            not (self.text[start].isalnum() or self.text[start] in SPECIAL) for start, _ in words
        ]

    def take_copy(self, slot: Slot, shares: list[float]) -> Span | None:
        """The place where the model wrote the right text by itself."""
        best, most = None, -1.0 if slot.expected in SPECIAL or slot.forms else LEAST_FOR_COPY
        for span in occurrences(slot, self.text):
            words = self._words_in(span)
            share = max((shares[word] for word in words), default=0)
            if share > most and all(self.is_free[word] for word in words):
                best, most = span, share
        return best and self._take(best)

    def take_word(self, shares: list[float]) -> Span | None:
        free = [word for word in range(len(shares)) if self.is_free[word] and not self.is_punctuation[word]]
        best = max(free, key=shares.__getitem__, default=None)
        return None if best is None or shares[best] < LEAST_FOR_WORD else self._take(self.words[best])

    def widen(self, span: Span, shares: list[float]) -> Span:
        """Take in the neighbours that the model also wrote for the slot."""
        words, (start, end) = self._words_in(span), span

        def is_held(word: int) -> bool:
            return (
                self.is_free[word] and shares[word] >= LEAST_FOR_NEIGHBOUR and not self.is_punctuation[word]
            )

        for word in takewhile(is_held, reversed(range(words[0]))):
            start = self.words[word][0]
        for word in takewhile(is_held, range(words[-1] + 1, len(shares))):
            end = self.words[word][1]
        return self._take((start, end))

    def gap_for(self, pieces: range) -> Span:
        """After the word that attends most to the piece before the slot, and before closing punctuation."""
        if not pieces.start or all(self.is_punctuation):
            return 0, 0
        word = int(np.where(self.is_punctuation, -1, self.by_word[:, pieces.start - 1]).argmax())
        while not self.is_free[word] and word + 1 < len(self.words) and not self.is_free[word + 1]:
            word += 1
        return self.words[word][1], self.words[word][1]

    def _words_in(self, span: Span) -> list[int]:
        return [n for n, word in enumerate(self.words) if overlap(word, span)]

    def _take(self, span: Span) -> Span:
        for word in self._words_in(span):
            self.is_free[word] = False
        return span


def occurrences(slot: Slot, text: str) -> list[Span]:
    """A number may touch letters, as in 5-jährig or 5km. Other text must be a whole word."""
    if slot.expected in SPECIAL:
        return [match.span() for match in re.finditer(slot.expected, text)]
    if slot.may_inflect:
        ending = rf"(?:{LETTER}){{0,{LONGEST_ENDING}}}"
        pattern = " ".join(re.escape(stem(word)) + ending for word in slot.expected.split())
        return [match.span() for match in re.finditer(rf"(?i)(?<!{LETTER}){pattern}(?!{LETTER})", text)]
    if slot.forms:
        pattern = "|".join(map(re.escape, [slot.expected, *slot.forms]))
        return [
            one.span()
            for one in re.finditer(rf"(?i)(?<!{SPACED_LETTER})(?:{pattern})(?!{SPACED_LETTER})", text)
        ]
    wanted, folded = slot.expected.lower(), text.lower()
    if len(folded) != len(text):
        wanted, folded = slot.expected, text
    spans, start = [], folded.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        before, after = text[max(0, start - 2) : start], text[end : end + 2]
        if slot.kind is Kind.NUMBER:
            is_part = re.search(r"\d[.,]?$", before) or re.match(r"[.,]?\d", after)
        else:
            is_part = re.search(rf"(?:{LETTER}|\d)$", before) or re.match(rf"{LETTER}|\d", after)
        if not is_part:
            spans.append((start, end))
        start = folded.find(wanted, start + 1)
    return spans


def _mean_by_word(attention: Floats, pieces: Sequence[Span], words: Sequence[Span]) -> Floats:
    """[T, S] -> [W, S]"""
    piece_spans, word_spans = np.array(pieces), np.array(words).reshape(-1, 2)
    belongs = (piece_spans[:, 0] < word_spans[:, 1:]) & (piece_spans[:, 1] > word_spans[:, :1])
    return (belongs @ attention / belongs.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)
