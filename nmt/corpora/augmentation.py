"""Data augmentation: other ways to show a pair, drawn anew for each batch, mostly from its word links."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nmt.base.direction import Direction
from nmt.corpora.corpus_cache import SIDES
from nmt.corpora.linked_pair import PARTNER, LinkedPair, Phrase
from nmt.corpora.prepared import PreparedData
from nmt.text.conventions import NUMBER_PLACEHOLDERS, PLACEHOLDERS
from nmt.text.punctuation import FULL_STOPS
from nmt.text.tokenizer import SPACE_MARK, Tokenizer
from nmt.text.words import ENDING

WORD_LIST_SHARE = 0.5  # of the pairs, which get entries of a word list
MOST_ENTRIES = 2  # in a pair
SHORTEST_REPLACED = 4  # letters; a shorter word is likely to be grammar

Random = np.random.Generator


class PieceSplitter:
    """Subword sampling. SentencePiece's own sampler has a state that a checkpoint cannot hold."""

    def __init__(self, tokenizer: Tokenizer, rate: float) -> None:
        self.rate, self.halves = rate, tokenizer.halves

    def parts_of(self, pieces: set[int]) -> set[int]:
        return {half for piece in pieces for halves in self.halves.get(piece, ()) for half in halves}

    def __call__(self, pieces: NDArray[np.int32], random: Random) -> NDArray[np.int32]:
        return self.split(pieces, random)[0]

    def split(self, pieces: np.ndarray, random: Random) -> tuple[NDArray[np.int32], np.ndarray]:
        """Also gives how many pieces each has become."""
        result, counts = pieces.tolist(), np.ones(len(pieces), int)
        for place in np.flatnonzero(random.random(len(pieces)) < self.rate)[::-1]:
            if halves := self.halves.get(result[place]):
                result[place : place + 1] = halves[random.integers(len(halves))]
                counts[place] = 2
        return np.array(result, np.int32), counts


class Augmenter:
    """Teaches what real documents have and a corpus may lack: placeholders and fragments."""

    def __init__(self, tokenizer: Tokenizer, share: float, sampling: float) -> None:
        """A `share` of the pairs get one change each."""
        self.tokenizer, self.share = tokenizer, share
        self.splitter = PieceSplitter(tokenizer, sampling) if sampling else None
        self.is_spaced = [name.startswith(SPACE_MARK) for name in tokenizer.names]
        self.changes: list[Callable[[LinkedPair, Random], LinkedPair]] = [
            *[self._with_placeholder] * 3,
            self._fragment,
            self._without_full_stop,
        ]

    def __call__(self, pairs: list[LinkedPair], random: Random) -> list[LinkedPair]:
        for number in np.flatnonzero(random.random(len(pairs)) < self.share).tolist():
            pairs[number] = self.changes[random.integers(len(self.changes))](pairs[number], random)
        return [_sampled(pair, self.splitter, random) for pair in pairs] if self.splitter else pairs

    def _with_placeholder(self, pair: LinkedPair, random: Random) -> LinkedPair:
        """As for a name, a variable or an address."""
        choices = NUMBER_PLACEHOLDERS if random.random() < 0.2 else PLACEHOLDERS
        character = choices[random.integers(len(choices))]
        if not (word := self._content_word(pair, random)) or character in map(
            self.tokenizer.special.get, pair.source.tolist()
        ):
            return pair
        source = self._like(pair.source[word.source.start], character)
        target = self._like(pair.target[word.target.start], character)
        return pair.with_source(word.source, [source]).with_target(word.target, [target])

    def _fragment(self, pair: LinkedPair, random: Random) -> LinkedPair:
        """A word or a few, as on a button or in a heading."""
        if not (last := self._content_word(pair, random)):
            return pair
        earlier = [one for one in pair.partners() if 0 <= last.source.start - one.source.start <= 4]
        part = pair.spanning(earlier[random.integers(len(earlier))], last) or last
        source, target = pair.source[part.source], pair.target[part.target]
        if not (self.is_spaced[source[0]] and self.is_spaced[target[0]]):
            return pair
        links = np.vstack([pair.links[part.target], [len(source), len(source) + 1, 0]])
        links[:-1, :PARTNER] = (links[:-1, :PARTNER] - part.source.start).clip(0, len(source))
        return LinkedPair(np.append(source, pair.source[-1]), np.append(target, pair.target[-1]), links)

    def _without_full_stop(self, pair: LinkedPair, random: Random) -> LinkedPair:
        source, target = (slice(len(side) - 2, len(side) - 1) for side in (pair.source, pair.target))
        marks = [
            self.tokenizer.text_of(side[-2]).strip() for side in (pair.source, pair.target) if len(side) > 2
        ]
        if len(marks) < 2 or not all(len(mark) == 1 and mark in FULL_STOPS for mark in marks):
            return pair
        return pair.with_source(source, []).with_target(target, [])

    def _content_word(self, pair: LinkedPair, random: Random) -> Phrase | None:
        """The rarest of a few. Pieces are numbered by falling frequency, and a rare word has several."""
        words = [
            word
            for word in pair.partners()
            if random.random() < 0.6 and self._is_prose(pair.source[word.source])
        ]
        return max(words, key=lambda word: pair.source[word.source].sum(), default=None)

    def _is_prose(self, pieces: np.ndarray) -> bool:
        return self.tokenizer.text_of(pieces[-1])[-1:].isalpha()

    def _like(self, piece: int, character: str) -> int:
        """The character's piece, with a space before it if `piece` has one."""
        return self.tokenizer.numbers[SPACE_MARK * self.is_spaced[piece] + character]


def _sampled(pair: LinkedPair, splitter: PieceSplitter, random: Random) -> LinkedPair:
    (source, source_counts), (target, target_counts) = (splitter.split(side, random) for side in pair[:2])
    links = pair.links.repeat(target_counts, axis=0)
    links[:, :PARTNER] = np.append(0, source_counts.cumsum())[links[:, :PARTNER]]
    return LinkedPair(source, target, links)


class WordList:
    """Its entries take the place of words in real sentences, which teaches them in context."""

    def __init__(self, data: PreparedData, direction: Direction) -> None:
        self.tokenizer = data.tokenizer
        listed = data.where(lambda one: one.kind == "words" and one.direction == direction)
        self.entries = defaultdict[tuple[bool, str], list[tuple[list[int], list[int]]]](list)
        for sides in zip(*(listed.encoded.pieces(side, listed.rows) for side in SIDES), strict=True):
            source, target = (side[:-1].tolist() for side in sides)
            self.entries[_shape(self.tokenizer.decode(source))].append((source, target))

    def put_into(self, pair: LinkedPair, random: Random) -> LinkedPair:
        """An entry replaces a word that looks like it, and so is likely to be the same part of speech."""
        if not self.entries or random.random() >= WORD_LIST_SHARE:
            return pair
        for _ in range(MOST_ENTRIES):
            texts = [
                (one, self.tokenizer.decode(pair.source[one.source].tolist())) for one in pair.partners()
            ]
            words = [
                (one, self.entries.get(_shape(text))) for one, text in texts if len(text) >= SHORTEST_REPLACED
            ]
            if not (choices := [(one, alike) for one, alike in words if alike]):
                break
            word, alike = choices[random.integers(len(choices))]
            source, target = alike[random.integers(len(alike))]
            source = self._spaced_like(pair.source[word.source.start], source)
            target = self._spaced_like(pair.target[word.target.start], target)
            pair = pair.with_source(word.source, source).with_target(word.target, target)
        return pair

    def _spaced_like(self, piece: int, entry: list[int]) -> list[int]:
        if self.tokenizer.text_of(piece).startswith(" "):
            return entry
        return self.tokenizer.spell(self.tokenizer.text_of(entry[0]).lstrip()) + entry[1:]


def _shape(word: str) -> tuple[bool, str]:
    """Whether it has a capital, and its ending."""
    return word[:1].isupper(), word[-ENDING:]
