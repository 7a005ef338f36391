"""What the training corpus wrote next in each of a few kinds of context, for `nmt.model.phrase_bias`.

A *context* is something about the source position that is being translated, with some of the latest target
pieces. Only its hash, the *key*, is kept. A *sighting* is a key and the piece that was written, in one
number. The hashes are part of the stored format, so they must never change.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.arrays import Indices
from nmt.base.pieces import END, PAD, START, SYNTHETIC_END

# The kinds of context, and how many of the latest target pieces each holds.
WORD, WITH_LEFT, WITH_RIGHT, CONTINUATION, TARGET_ONLY = range(KINDS := 5)
REMEMBERED = 0, 0, 0, 1, 2
HISTORY = max(REMEMBERED)

CHOICES = 8  # pieces that a context lists. PAD stands for all the others.
KEY_BITS, PIECE_BITS = 31, 18
PIECE_MASK, MOST_COUNT = 2**PIECE_BITS - 1, 2 ** (31 - PIECE_BITS) - 1


def mixed(key: Any, value: Any) -> Any:
    """The key of a context with one more value in it. For int64 numbers or arrays."""
    key = (key + value + 1) * 1_540_483_477 % 2**KEY_BITS
    return key ^ (key >> 15)


def histories_of(target: Indices) -> Indices:
    """[B, T, HISTORY]: the pieces before each of `target`'s, latest first."""
    read = np.pad(target, ((0, 0), (HISTORY, 0)), constant_values=PAD)
    read[:, HISTORY - 1] = START
    return np.stack([read[:, HISTORY - back : -back] for back in range(1, HISTORY + 1)], axis=-1)


def keys_of(source_keys: Indices, history: Indices) -> Indices:
    """[..., KINDS], from a position's `source_keys`, [..., KINDS], and a history, [..., HISTORY]."""
    keys = source_keys
    for back in range(HISTORY):
        keys = np.where(back < np.array(REMEMBERED), mixed(keys, history[..., back, None]), keys)
    return keys


class PhraseTable(NamedTuple):
    keys: NDArray[np.int32]  # [entries], in rising order
    values: NDArray[np.int32]  # [entries], a count above a piece's PIECE_BITS
    letters: NDArray[np.int32]  # [V, 2], whether a word can go on into each piece, and out of it
    pairs: NDArray[np.int32]  # the hashes of those that were counted, in rising order

    @classmethod
    def empty(cls, vocab_size: int) -> "PhraseTable":
        nothing = np.empty(0, np.int32)
        return cls(nothing, nothing, np.zeros((vocab_size, 2), np.int32), nothing)

    @classmethod
    def among(cls, weights: Mapping[str, Any]) -> "PhraseTable":
        return cls._make(np.asarray(weights[name], np.int32) for name in TABLE_NAMES)

    def source_keys(self, source: Indices) -> Indices:
        """[B, S, KINDS]: the source's part of each context. Each holds the mark of the language to write."""
        source = np.where(source == SYNTHETIC_END, END, source).astype(np.int64)
        mark = np.take_along_axis(source, (source != PAD).sum(axis=1, keepdims=True) - 1, axis=1)
        beside = np.pad(source, ((0, 0), (1, 1)), constant_values=PAD)
        left, right = beside[:, :-2], beside[:, 2:]

        begins_word = (self.letters[left, 1] & self.letters[source, 0]).ravel() == 0
        firsts, words = np.flatnonzero(begins_word), begins_word.cumsum() - 1
        spelt = mixed(mixed(0, np.arange(source.size) - firsts[words]), source.ravel())

        parts = np.zeros((*source.shape, KINDS), np.int64)
        parts[..., WORD] = np.add.reduceat(spelt, firsts)[words].reshape(source.shape) % 2**KEY_BITS
        parts[..., CONTINUATION] = source
        parts[..., WITH_LEFT], parts[..., WITH_RIGHT] = mixed(mixed(0, source), np.stack([left, right]))
        return mixed(mixed(mixed(0, np.arange(KINDS)), mark[..., None]), parts)

    def with_sightings(self, sightings: Indices, pairs: Indices) -> "PhraseTable":
        """The table that has counted these too."""
        old = self.keys.astype(np.int64) << PIECE_BITS | self.values & PIECE_MASK
        cells, counts = _summed(np.append(old, sightings), self.values >> PIECE_BITS)
        keys, is_piece = cells >> PIECE_BITS, cells & PIECE_MASK != PAD
        order = np.argsort(keys << 31 | 2**31 - 1 - counts * is_piece, kind="stable")
        cells[order[np.arange(len(keys)) - np.searchsorted(keys, keys) >= CHOICES]] &= ~PIECE_MASK
        cells, counts = _summed(cells, counts)
        values = counts.clip(max=MOST_COUNT) << PIECE_BITS | cells & PIECE_MASK
        return self._replace(
            keys=(cells >> PIECE_BITS).astype(np.int32),
            values=values.astype(np.int32),
            pairs=np.union1d(self.pairs, pairs).astype(np.int32),
        )

    def look_up(
        self, keys: Indices, sentences: Indices, own: Indices | None
    ) -> tuple[Indices, Indices, np.ndarray]:
        """For each piece that the `keys` list: the number of its key, the piece, and its probability.

        The sightings in the row of `own`, [B, ...], that `sentences` names for a key are not counted.
        """
        order = keys.argsort()  # which makes the searches far quicker
        keys, sentences = keys[order], sentences[order]
        first, end = (np.searchsorted(self.keys, keys.astype(np.int32), side) for side in ("left", "right"))
        asker = np.repeat(np.arange(len(keys)), sizes := end - first)
        values = self.values[np.arange(len(asker)) + (end - sizes.cumsum())[asker]].astype(np.int64)
        pieces, counts = values & PIECE_MASK, values >> PIECE_BITS
        totals = np.bincount(asker, counts, len(keys))
        if own is not None:
            left_out = np.sort((np.arange(len(own))[:, None] << KEY_BITS + PIECE_BITS | own)[own != 0])
            contexts = (sentences << KEY_BITS | keys) << PIECE_BITS
            totals = totals - _within(left_out, contexts, contexts | PIECE_MASK)
            counts = counts - _within(left_out, cells := contexts[asker] | pieces, cells)
        kept = (counts > 0) & (pieces != PAD) & (pieces < len(self.letters))
        asker, counts = asker[kept], counts[kept]
        return order[asker], pieces[kept], counts / (np.maximum(totals[asker], counts) + 1)


TABLE_NAMES = tuple(f"phrases.{name}" for name in PhraseTable._fields)  # among a model's weights


def _summed(cells: Indices, counts: np.ndarray) -> tuple[Indices, Indices]:
    """Each distinct cell, and its count. Those past the end of `counts` count once."""
    distinct, sums = np.unique(cells, return_counts=True)
    np.add.at(sums, np.searchsorted(distinct, cells[: len(counts)]), counts - 1)
    return distinct, sums


def _within(rising: Indices, lowest: Indices, highest: Indices) -> Indices:
    return np.searchsorted(rising, highest, "right") - np.searchsorted(rising, lowest)
