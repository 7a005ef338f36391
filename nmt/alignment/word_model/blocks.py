"""Many sentence pairs in a few flat arrays, so that one call of a compiled loop does a lot of work.

A *cell* is one source unit with one target unit of the same pair. An array of [cells] holds each pair's
[S, T] matrix, one after another. A *token* is what stands between two plain spaces, and may be empty. Its
*parts* are its words or its units.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.base.arrays import Indices
from nmt.base.pieces import Span

Ids = NDArray[np.int32]

BLOCK_CELLS = 200_000  # a block's arrays then stay in a core's cache


class Sentences(NamedTuple):
    """Sentence `n` is `ids[starts[n] : starts[n + 1]]`."""

    ids: Ids
    starts: Indices

    @property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    def take(self, numbers: Indices | Ids) -> "Sentences":
        """These sentences, in this order."""
        firsts = self.starts[numbers]
        lengths = self.starts[numbers + 1] - firsts
        return Sentences(self.ids[runs(firsts, lengths)], starts_of(lengths))


class Block(NamedTuple):
    source: Sentences
    target: Sentences
    cells: Indices  # where each pair's cells start, and where the last ones end

    def spread(self, source: Ids, target: Ids) -> tuple[Ids, Ids]:
        """From a number for each source unit and one for each target unit, the two numbers of each cell."""
        by_source, by_target = np.empty((2, self.cells[-1]), np.int32)
        _spread(self.source.starts, self.target.starts, source, target, by_source, by_target)
        return by_source, by_target


@kernel
def _spread(
    source_starts: Indices, target_starts: Indices, source: Ids, target: Ids, by_source: Ids, by_target: Ids
) -> None:
    cell = np.uint64(0)  # an unsigned index needs no check for counting from the end
    for n in range(len(source_starts) - 1):
        targets = target[target_starts[n] : target_starts[n + 1]]
        for source_number in source[source_starts[n] : source_starts[n + 1]]:
            for target_number in targets:
                by_source[cell], by_target[cell] = source_number, target_number
                cell += np.uint64(1)


def block_of(source: Sentences, target: Sentences) -> Block:
    return Block(source, target, starts_of(source.lengths * target.lengths))


def in_blocks(numbers: Indices, cells: Indices) -> list[Indices]:
    """Cut the numbers of pairs, which have that many cells each, into runs of about a block's size."""
    ends = np.flatnonzero(np.diff(np.cumsum(cells) // BLOCK_CELLS)) + 1
    return np.split(numbers, ends) if len(numbers) else []


def frequencies_in(texts: list[Sentences], size: int) -> Indices:
    frequencies = np.zeros(size, np.int64)
    for text in texts:
        np.add.at(frequencies, text.ids, 1)
    return frequencies


def starts_of(lengths: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(lengths)])


def runs(firsts: Indices, lengths: Indices) -> Indices:
    """`range(first, first + length)` for each of them, joined."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])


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
