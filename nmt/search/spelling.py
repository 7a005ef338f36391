"""Keeping the search to real words: a hypothesis pays for each word that it invents or repeats.

A word is real if the corpus has it, or the sentence's source, glossary or memory. Each beginning of such a
word is listed by its hash, so a hypothesis pays at the very piece with which it goes astray. Nothing is
banned, since that would turn a garbled word into a real and wrong one, which is harder to notice. A model
that has no good word still invents one, and `nmt.translation.copying` puts the source's word in its place.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt.base.arrays import Floats, Indices, place_of
from nmt.search.stepper import Stepper
from nmt.search.word_stepper import WordState, WordStepper
from nmt.text.target_words import COMMONEST, ENDING, INFLECTING, TargetWords
from nmt.text.tokenizer import Tokenizer

INVENTION, REPEAT = 2.5, 4.0  # nats
BONUS = 0.4  # nats: the most that a new inflection gains where they are usual, since a model writes too few
STEEPNESS = 6  # nats for an inflection, per unit of the logarithm by which they are rarer than usual
SPARE = 4  # candidates that may take the place of those that pay
SHORT, SHORTER = 4, 2  # letters: the most in a function word that is among the commonest, and in any other
NEAR = 8  # source pieces: the furthest apart that two alike are ground for a repeat

# The kind of the letters since the last space or mark. A *key* is their hash plus one of the first three.
FUNCTION_WORD, CONTENT_WORD, BEGINNING, INVENTED, INFLECTED = range(5)
POWERS = 0x2545F4914F6CDD1D ** np.arange(64)  # a hash is the sum of each letter times its place's power
HASH_MASK = 2**62 - 4
LETTER_BITS = 12  # in a *tail*, which holds a word's last letters side by side
STATE_SIZE = 7  # numbers


class Spelling(NamedTuple):
    """All that `extended` looks up."""

    hashes: Indices  # [V], of the letters in which each piece ends
    tails: Indices  # [V]
    lengths: Indices  # [V]
    joins: Indices  # [V], 1 if those letters are all of it, so that it goes on with a word
    keys: Indices  # of the corpus, in rising order
    endings: Indices  # the tails of its words, in rising order
    own_keys: Indices  # of one batch's sentences, each hash with its sentence's number in it
    is_single: Floats  # [B, S], whether a source piece has no like nearby
    tail_mask: int
    stem: int  # the fewest letters before an inflection's ending
    inflection: float  # what it costs


def extended(
    spelling: Spelling, sentence: Any, state: Any, piece: Any, single: Any, hints: Any = None
) -> tuple[Any, Any]:
    """What a piece costs, and the state after it.

    `single` is the share of the attention on pieces that the source does not repeat. A repeat costs so much.
    It multiplies by 0 or 1 in the place of an `if`, so that it serves both NumPy's arrays and a kernel.
    """
    # The hash, tail, length and kind of the word in hand, and the hashes of the three before it.
    word, tail, length, was, last, second, third = state
    joins, added = spelling.joins[piece], spelling.lengths[piece]

    # A word that ends here becomes the last of three.
    ends = (1 - joins) * (length > 0)
    third = third + ends * (second - third)
    second = second + ends * (last - second)
    last = last + ends * (word - last)

    # The piece goes on with the word in hand, or begins another.
    before = joins * length
    word = (joins * word + POWERS[before % len(POWERS)] * spelling.hashes[piece]) & HASH_MASK
    tail = (
        joins * tail << LETTER_BITS * np.minimum(added, ENDING) | spelling.tails[piece]
    ) & spelling.tail_mask

    # Look the word up. If it is listed, the first key from its hash on is that hash plus its kind.
    own = (word + 4 * sentence * POWERS[-1]) & HASH_MASK
    in_corpus = spelling.keys[place_of(spelling.keys, word, hints)] - word
    in_sentence = spelling.own_keys[np.searchsorted(spelling.own_keys, own)] - own
    kind = np.minimum(np.minimum(in_corpus, in_sentence), INVENTED)

    # It pays for leaving the lists, but less with a known ending; for ending too soon; and for coming again.
    strays = (kind == INVENTED) * (1 - joins * (was == INVENTED))  # a word pays only once
    has_ending = spelling.endings[place_of(spelling.endings, tail, hints)] == tail
    inflects = strays * (has_ending & (was < INVENTED) & (before >= spelling.stem) & (added <= ENDING))
    breaks_off = ends * (was == BEGINNING)
    repeats = (kind != FUNCTION_WORD) & ((word == last) | (word == second) | (word == third))
    cost = INVENTION * (strays - inflects + breaks_off) + spelling.inflection * inflects
    state = word, tail, before + added, kind + inflects, last, second, third
    return cost + REPEAT * repeats * single, state


class Speller:
    """Makes the `Spelling` for each of a model's batches."""

    def __init__(self, tokenizer: Tokenizer, words: TargetWords) -> None:
        self.is_letter = np.zeros(sys.maxunicode + 1, bool)
        self.is_letter[list(map(ord, words.letters))] = True

        # A marker or a byte ends a word as a space does, since its name ends in a bracket.
        hashes, lengths, _ = self._spelt(codes := _codes("\n".join(tokenizer.names).casefold()))
        breaks = np.flatnonzero(codes == ord("\n"))
        ends = breaks[1:] - 1
        joins = (lengths[ends] == ends - breaks[:-1]).astype(np.int64)
        by_piece = hashes[ends], _tails(codes, ends, lengths, words.tail), lengths[ends], joins

        hashes, lengths, kinds = self._spelt(codes := _codes(words.listed))
        ends = np.flatnonzero(kinds == CONTENT_WORD)
        longest = np.where(np.arange(len(ends)) < COMMONEST, SHORT, SHORTER)
        kinds[ends[lengths[ends] <= longest]] = FUNCTION_WORD
        self._tables = *by_piece, _rising(hashes + kinds), _rising(_tails(codes, ends, lengths, words.tail))
        inflection = min(INVENTION, max(-BONUS, STEEPNESS * math.log(INFLECTING / max(words.unseen, 1e-9))))
        self._rules = 2 ** (LETTER_BITS * words.tail) - 1, words.stem, inflection

    def for_batch(self, inputs: Indices, texts: Sequence[str]) -> Spelling:
        """`texts` hold each sentence's own words."""
        hashes, _, kinds = self._spelt(codes := _codes("\n".join(texts).casefold()))
        sentences = (codes == ord("\n")).cumsum() - 1
        own_keys = _rising(((hashes + 4 * sentences * POWERS[-1]) & HASH_MASK) + kinds)
        is_repeated = np.zeros(inputs.shape, bool)
        for distance in range(1, NEAR + 1):
            is_same = inputs[:, distance:] == inputs[:, :-distance]
            is_repeated[:, distance:] |= is_same
            is_repeated[:, :-distance] |= is_same
        return Spelling._make([*self._tables, own_keys, (~is_repeated).astype(np.float32), *self._rules])

    def _spelt(self, codes: Indices) -> tuple[Indices, np.ndarray, np.ndarray]:
        """For each character, the hash, the length and the kind of its word up to there."""
        is_letter, places = self.is_letter.take(codes), np.arange(len(codes))
        starts = np.maximum.accumulate(places * ~is_letter)
        lengths = places - starts
        totals = ((4 * POWERS).take(lengths, mode="wrap") * codes).cumsum()
        kinds = is_letter * (np.int8(CONTENT_WORD) + np.roll(is_letter, -1))  # or BEGINNING
        return (totals - totals.take(starts)) & HASH_MASK, lengths, kinds


def _codes(text: str) -> Indices:
    return np.frombuffer(f"\n{text}\n".encode("utf-32-le"), "<i4")


def _tails(codes: Indices, ends: Indices, lengths: Indices, size: int) -> Indices:
    back = np.arange(size)
    letters = codes[ends[:, None] - back] % 2**LETTER_BITS * (back < lengths[ends, None])
    return (letters << LETTER_BITS * back).sum(axis=1)


def _rising(values: Indices) -> Indices:
    """Each once, and then one above all, so that a search always finds a value."""
    values = np.sort(np.append(values, np.iinfo(np.int64).max))
    return values[np.diff(values, prepend=-1) != 0]


class SpellingStepper(WordStepper):
    def __init__(self, model: Stepper, spelling: Spelling) -> None:
        super().__init__(model, STATE_SIZE, SPARE)
        self.spelling = spelling

    def after(self, state: WordState, pieces: Indices, attention: Floats) -> tuple[Any, Any]:
        is_single = self.spelling.is_single[state.sentences[:, 0], : attention.shape[1]]
        single = (attention * is_single).sum(axis=1, keepdims=True)
        cost, words = extended(self.spelling, state.sentences, state.words, pieces, single)
        return -cost, words
