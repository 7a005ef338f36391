"""Cutting many texts at once. Each distinct token is cut only once, and NumPy repeats the result.

A *token* is what stands between two plain spaces, and may be empty. Its *parts* are its words or its units.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from nmt.alignment.word_model.blocks import Sentences, runs, starts_of
from nmt.values.arrays import Indices
from nmt.values.pieces import Span


class Spans(NamedTuple):
    """Text `n` has the parts `places[starts[n] : starts[n + 1]]`."""

    places: Indices  # [parts, 2]: the first character, and the one after the last
    starts: Indices

    def of(self, number: int) -> Indices:
        return self.places[self.starts[number] : self.starts[number + 1]]

    def as_lists(self) -> Iterator[list[Span]]:
        """For each text."""
        spans = zip(*self.places.T.tolist(), strict=True)
        return (list(islice(spans, length)) for length in np.diff(self.starts).tolist())


class Numbering(defaultdict[str, int]):
    """Gives each new string the next number."""

    def __init__(self) -> None:
        super().__init__(count().__next__)


def number_tokens(texts: Sequence[str], numbers: Numbering) -> Sentences:
    """There is at least one text."""
    tokens = " ".join(texts).split(" ")
    ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
    return Sentences(ids, starts_of(np.array([text.count(" ") + 1 for text in texts])))


class Cutter:
    """Cuts the distinct tokens, in the order of their numbers, and numbers the distinct parts."""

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
