"""A word list's entries take the place of words in real sentences, which teaches them in context."""

from collections import defaultdict

import numpy as np

from nmt.data.corpus_cache import SIDES
from nmt.data.linked_pair import LinkedPair
from nmt.data.prepared import PreparedData
from nmt.values.language_pair import Direction

SHARE = 0.5  # of the pairs
MOST_WORDS = 2  # in a pair
ENDING = 2  # letters
SHORTEST = 4  # letters; a shorter word is likely to be grammar


class WordList:
    def __init__(self, data: PreparedData, direction: Direction) -> None:
        self.tokenizer = data.tokenizer
        listed = data.where(lambda one: one.kind == "words" and one.direction == direction)
        self.entries = defaultdict[tuple[bool, str], list[tuple[list[int], list[int]]]](list)
        for sides in zip(*(listed.encoded.pieces(side, listed.rows) for side in SIDES), strict=True):
            source, target = (side[:-1].tolist() for side in sides)
            self.entries[_look(self.tokenizer.decode(source))].append((source, target))

    def put_into(self, pair: LinkedPair, random: np.random.Generator) -> LinkedPair:
        """An entry replaces a word that looks like it, and so is likely to be the same part of speech."""
        if not self.entries or random.random() >= SHARE:
            return pair
        for _ in range(MOST_WORDS):
            words = [
                (one, self.tokenizer.decode(pair.source[one.source].tolist())) for one in pair.partners()
            ]
            if words := [
                (one, text) for one, text in words if len(text) >= SHORTEST and _look(text) in self.entries
            ]:
                word, text = words[random.integers(len(words))]
                alike = self.entries[_look(text)]
                source, target = alike[random.integers(len(alike))]
                source, target = (
                    self._spaced_like(pair.source[word.source.start], source),
                    self._spaced_like(pair.target[word.target.start], target),
                )
                pair = pair.with_source(word.source, source).with_target(word.target, target)
        return pair

    def _spaced_like(self, piece: int, entry: list[int]) -> list[int]:
        if self.tokenizer.text_of(piece).startswith(" "):
            return entry
        return self.tokenizer.spell(self.tokenizer.text_of(entry[0]).lstrip()) + entry[1:]


def _look(word: str) -> tuple[bool, str]:
    return word[:1].isupper(), word[-ENDING:]
