"""The units that the word HMM counts: words, but with the characters of unspaced scripts joined.

Training for agreement favours links of one unit to one unit, so "rebuilt" would keep 再 and lose 建.
Characters that often stand together are therefore a *compound*, which is one unit.

No unit reaches over a space. So many texts are cut by *tokens*, which are what stands between two plain
spaces, and may be empty. A token's *parts* are its words or its units.
"""

import itertools
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from nmt.alignment.word_model.blocks import Sentences, Spans, runs, starts_of
from nmt.base.arrays import Indices
from nmt.base.pieces import Span
from nmt.text.words import word_spans

MIN_COUNT = 3
MIN_LIFT = 3  # times as frequent as chance would make them
SEGMENTED_LENGTH = 4  # characters; text whose tokens average fewer has been through a word segmenter


def find_compounds(tokens: Iterable[tuple[str, int]]) -> dict[str, int]:
    """From one language's tokens and their counts: its compounds, and how often each was seen."""
    letters: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    unspaced: Counter[str] = Counter()  # the tokens that hold unspaced letters
    for token, count in tokens:
        if token.isascii():
            continue
        for letter in token:
            letters[letter] += count
        spans = word_spans(token)
        for _, pair in _touching_letters(token, spans):
            pairs[pair] += count
        if sum(token[start].isalpha() for start, _ in spans) > 1:
            unspaced[token] = count
    total = letters.total()
    compounds = {
        pair: count
        for pair, count in pairs.items()
        if count >= max(MIN_COUNT, MIN_LIFT * letters[pair[0]] * letters[pair[1]] / total)
        and _script(pair[0]) == _script(pair[1])
    }
    if sum(len(token) * count for token, count in unspaced.items()) < SEGMENTED_LENGTH * unspaced.total():
        compounds |= {
            token: count for token, count in unspaced.items() if count >= MIN_COUNT and token.isalpha()
        }
    return compounds


def unit_spans(text: str, compounds: Mapping[str, int]) -> list[Span]:
    """Where each unit starts and ends."""
    if not compounds:
        return word_spans(text)
    return [
        (offset + start, offset + end)
        for offset, token_end in word_spans(text, tokenized=True)
        for start, end in _token_units(text[offset:token_end], compounds)
    ]


def _token_units(token: str, compounds: Mapping[str, int]) -> list[Span]:
    """Of two compounds that overlap, the more frequent wins."""
    if token in compounds:
        return [(0, len(token))]
    spans = word_spans(token)
    found = [
        (-compounds[pair], index) for index, pair in _touching_letters(token, spans) if pair in compounds
    ]
    firsts: set[int] = set()
    for _, index in sorted(found):
        if index - 1 not in firsts and index + 1 not in firsts:
            firsts.add(index)
    return [
        (start, end + 1 if index in firsts else end)
        for index, (start, end) in enumerate(spans)
        if index - 1 not in firsts
    ]


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _touching_letters(text: str, spans: list[Span]) -> Iterator[tuple[int, str]]:
    """Each two neighbouring words that are one letter each, with the index of the first."""
    for index in range(len(spans) - 1):
        start, end = spans[index][0], spans[index + 1][1]
        if end - start == 2 and text[start:end].isalpha():
            yield index, text[start:end]


class Numbering(defaultdict[str, int]):
    """Gives each new string the next number."""

    def __init__(self) -> None:
        super().__init__(itertools.count().__next__)


def number_tokens(texts: Sequence[str], numbers: Numbering) -> Sentences:
    """There is at least one text."""
    tokens = " ".join(texts).split(" ")
    ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
    return Sentences(ids, starts_of(np.array([text.count(" ") + 1 for text in texts])))


class TokenCutter:
    """Cuts each distinct token once, in the order of their numbers, and numbers the distinct parts."""

    def __init__(self, tokens: Iterable[str], spans_of: Callable[[str], list[Span]]) -> None:
        self.parts = Numbering()
        rows, widths, sizes = array("i"), array("q"), array("q")
        for token in tokens:
            spans = [(0, len(token))] if token.isascii() and token.isalnum() else spans_of(token)
            widths.append(len(token) + 1)  # with its space
            sizes.append(len(spans))
            for start, end in spans:
                rows.extend((self.parts[token[start:end]], start, end))
        self._rows = np.array(rows, np.int32).reshape(-1, 3)
        self._widths, self._sizes = np.array(widths, np.int64), np.array(sizes, np.int64)
        self._first_rows = starts_of(self._sizes)

    def knows(self, texts: Sentences) -> bool:
        """Whether it was given all of their tokens."""
        return bool(texts.ids.max() < len(self._sizes))

    def ids(self, texts: Sentences) -> Sentences:
        """The numbers of the parts of each text."""
        rows, starts = self._rows_of(texts)
        return Sentences(self._rows[rows, 0], starts)

    def spans(self, texts: Sentences) -> Spans:
        rows, starts = self._rows_of(texts)
        offsets = starts_of(self._widths[texts.ids])
        offsets = offsets[:-1] - np.repeat(offsets[texts.starts[:-1]], texts.lengths)
        return Spans(self._rows[rows, 1:] + np.repeat(offsets, self._sizes[texts.ids])[:, None], starts)

    def _rows_of(self, texts: Sentences) -> tuple[Indices, Indices]:
        sizes = self._sizes[texts.ids]
        return runs(self._first_rows[texts.ids], sizes), starts_of(sizes)[texts.starts]
