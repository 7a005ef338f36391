"""A pair of sentences in pieces, with the links between their words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.base.arrays import padded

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


def link_mask(pairs: Sequence[LinkedPair]) -> np.ndarray:
    """[B, T, S]: where each target piece should attend. One that is a copy attends to its original alone."""
    source, target = padded([pair.source for pair in pairs]), padded([pair.target for pair in pairs])
    ranges = np.zeros((*target.shape, 3), np.int16)
    ranges[target != 0] = np.concatenate([pair.links for pair in pairs])
    positions = np.arange(source.shape[1], dtype=np.int16)
    linked = (ranges[..., FIRST, None] <= positions) & (positions < ranges[..., END, None])
    copies = linked & (source[:, None] == target[..., None])
    return np.where(copies.any(axis=2, keepdims=True), copies, linked)


def guidance_mask(pairs: Sequence[LinkedPair]) -> np.ndarray:
    """`link_mask`, but a piece with no link looks ahead to the next one's, as an article does to its noun."""
    mask = link_mask(pairs)
    unlinked = np.logical_not(mask.any(axis=2))
    for place in reversed(range(mask.shape[1] - 1)):
        rows = unlinked[:, place]
        mask[rows, place] = mask[rows, place + 1]
    return mask
