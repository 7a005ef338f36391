"""A pair of sentences in pieces, with the links between their words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.alignment.word_model.blocks import runs
from nmt.base.arrays import Indices

# The columns of `links`. An unlinked piece has zeros.
FIRST, END = 0, 1  # the source pieces of the word that a target piece is linked to
PARTNER = 2  # where a target word begins that is that word's only partner: its number of pieces


class Phrase(NamedTuple):
    """Pieces on both sides that translate each other."""

    source: slice
    target: slice


class LinkedPair(NamedTuple):
    source: np.ndarray  # [S]
    target: np.ndarray  # [T]
    links: np.ndarray  # [T, 3]

    def partners(self) -> list[Phrase]:
        """The words that are linked one to one."""
        rows = enumerate(self.links.tolist())
        return [
            Phrase(slice(first, end), slice(place, place + size))
            for place, (first, end, size) in rows
            if size
        ]

    def spanning(self, one: Phrase, other: Phrase) -> Phrase | None:
        """From one to the other, unless a link crosses the edge."""
        source, target = (
            slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(one, other, strict=True)
        )
        for place, (first, end, _) in enumerate(self.links.tolist()):
            if end and (target.start <= place < target.stop) != (source.start <= first < source.stop):
                return None
        return Phrase(source, target)

    def with_source(self, old: slice, pieces: Sequence[int]) -> "LinkedPair":
        """Whatever was linked to the old pieces is linked to all the new ones."""
        links, growth = self.links.copy(), len(pieces) - (old.stop - old.start)
        first, end = links[:, FIRST], links[:, END]
        first[:] = np.where(first >= old.stop, first + growth, np.minimum(first, old.start))
        end[:] = np.where(end > old.start, np.maximum(end, old.stop) + growth, end)
        return LinkedPair(_spliced(self.source, old, np.array(pieces, int)), self.target, links)

    def with_target(self, old: slice, pieces: Sequence[int]) -> "LinkedPair":
        links = _spliced(self.links, old, self.links[[old.start] * len(pieces)])
        links[old.start : old.start + len(pieces), PARTNER] = 0  # no later change picks the new word
        return LinkedPair(self.source, _spliced(self.target, old, np.array(pieces, int)), links)


def _spliced(values: np.ndarray, old: slice, new: np.ndarray) -> np.ndarray:
    return np.concatenate([values[: old.start], new, values[old.stop :]])


def linked_places(pairs: Sequence[LinkedPair], looks_ahead: bool = False) -> tuple[Indices, Indices, Indices]:
    """Each link's pair, target position and source position, in rising order.

    A piece that is a copy is linked to its original alone. One with no link can look ahead to the next
    one's, as an article does to its noun.
    """
    source, target, links = (np.concatenate(parts) for parts in zip(*pairs, strict=True))
    source_starts, target_starts = (np.cumsum([0, *(len(pair[side]) for pair in pairs)]) for side in (0, 1))
    numbers = np.arange(len(pairs)).repeat(np.diff(target_starts))
    sizes = (links[:, END] - links[:, FIRST]).clip(min=0).astype(np.int64)
    written, read = (
        np.arange(len(target)).repeat(sizes),
        runs(links[:, FIRST] + source_starts[numbers], sizes),
    )
    is_copy = source[read] == target[written]
    is_kept = is_copy | (np.bincount(written[is_copy], minlength=len(target)) == 0)[written]
    written, read = written[is_kept], read[is_kept]
    if looks_ahead:  # a pair's end mark always has a link
        sizes = np.bincount(written, minlength=len(target))
        firsts = sizes.cumsum() - sizes
        sizes = sizes[written[firsts]]
        written, read = np.arange(len(target)).repeat(sizes), read[runs(firsts, sizes)]
    numbers = numbers[written]
    return numbers, written - target_starts[numbers], read - source_starts[numbers]


def guidance_mask(pairs: Sequence[LinkedPair]) -> np.ndarray:
    """[B, T, S]: where each target piece should attend."""
    mask = np.zeros((len(pairs), *(max(len(pair[side]) for pair in pairs) for side in (1, 0))), bool)
    mask[linked_places(pairs, looks_ahead=True)] = True
    return mask
