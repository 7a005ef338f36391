"""What the training corpus wrote next in each of a few kinds of context, for `nmt.model.phrase_bias`.

A *context* is something about the source position that is being translated, with some of the latest target
pieces. Only its hash, the *key*, is kept. A *sighting* is a key and the piece that was written, in one
number. The hashes are part of the stored format, so they must never change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nmt.base.arrays import Indices
from nmt.base.pieces import END, PAD, START, SYNTHETIC_END

# What a kind of context reads of the source, and how many of the latest target pieces it holds.
WORD, WITH_LEFT, WITH_RIGHT, PIECE, NOTHING, COPY, COPY_ON = range(7)
KINDS = (
    (WORD, 0),
    (WITH_LEFT, 0),
    (WITH_RIGHT, 0),
    (PIECE, 1),
    (NOTHING, 2),
    (NOTHING, 1),
    (NOTHING, 3),
    (WORD, 1),
    (WITH_LEFT, 1),
    (WITH_RIGHT, 1),
    (COPY, 0),
    (COPY_ON, 0),
)
# The last two are not counted. They list the source's own piece, with the share that the first kind leaves
# over: all of it for an unknown word. COPY_ON does so only just after the piece to its left was copied.
COUNTED = len(KINDS) - 2
READ, REMEMBERED = zip(*KINDS, strict=True)
HISTORY = max(REMEMBERED)

CHOICES = 8  # pieces that a context lists
KEY_BITS, PIECE_BITS = 31, 18
KEY_MASK, PIECE_MASK, MOST_COUNT = 2**KEY_BITS - 1, 2**PIECE_BITS - 1, 2 ** (31 - PIECE_BITS) - 1
BUCKET_ENTRIES = 16  # a line of the processor's cache


def mixed(key: Any, value: Any) -> Any:
    """The key of a context with one more value in it. For int64 numbers, arrays or tensors."""
    key = (key + value + 1) * 1_540_483_477 & KEY_MASK
    return key ^ (key >> 15)


def histories_of(target: Indices) -> Indices:
    """[B, T, HISTORY]: the pieces before each of `target`'s, latest first."""
    read = np.pad(target, ((0, 0), (HISTORY, 0)), constant_values=PAD)
    read[:, HISTORY - 1] = START
    return np.stack([read[:, HISTORY - back : -back] for back in range(1, HISTORY + 1)], axis=-1)


def keys_of(kind: int, source_keys: Any, history: Any) -> Any:
    """[...], from that kind's `source_keys`, [...], and the history, [..., HISTORY]."""
    for back in range(REMEMBERED[kind]):
        source_keys = mixed(source_keys, history[..., back])
    return source_keys


@dataclass(frozen=True, eq=False)
class PhraseTable:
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
        return cls(*(np.asarray(weights[name], np.int32) for name in TABLE_NAMES))

    def as_weights(self) -> dict[str, np.ndarray]:
        return dict(zip(TABLE_NAMES, (self.keys, self.values, self.letters, self.pairs), strict=True))

    def __deepcopy__(self, memo: Any) -> "PhraseTable":
        return self  # it is large, and never changes

    @cached_property
    def directory(self) -> tuple[NDArray[np.int32], int]:
        """Where the keys with each value of `key >> shift` start, and the shift. It saves a binary search."""
        shift = KEY_BITS - (len(self.keys) // BUCKET_ENTRIES).bit_length()
        starts = np.searchsorted(self.keys, np.arange(0, 2**KEY_BITS, 2**shift).astype(np.int32))
        return np.append(starts, len(self.keys)).astype(np.int32), shift

    def source_keys(self, source: Indices, kinds: Sequence[int]) -> Indices:
        """[B, S, kinds]: the source's part of each context. Each holds the mark of the language to write.

        The kinds that copy have no hash, but the left neighbour above the piece's PIECE_BITS.
        """
        source = np.where(source == SYNTHETIC_END, END, source).astype(np.int64)
        mark = np.take_along_axis(source, (source != PAD).sum(axis=1, keepdims=True) - 1, axis=1)
        parts = {read: self._part(source, read) for read in {READ[kind] for kind in kinds}}
        stacked = np.stack([parts[READ[kind]] for kind in kinds], axis=-1)
        hashed = mixed(mixed(mixed(0, np.array(kinds)), mark[..., None]), stacked)
        return np.where(np.array(kinds) < COUNTED, hashed, stacked)

    def _part(self, source: Indices, read: int) -> Indices:
        if read in (PIECE, NOTHING):
            return source * (read == PIECE)
        neighbour = np.roll(source, -1 if read == WITH_RIGHT else 1, axis=1)
        neighbour[:, -1 if read == WITH_RIGHT else 0] = PAD
        if read in (COPY, COPY_ON):
            return neighbour << PIECE_BITS | source
        if read != WORD:
            return mixed(mixed(0, source), neighbour)
        begins_word = (self.letters[neighbour, 1] & self.letters[source, 0]).ravel() == 0
        firsts, words = np.flatnonzero(begins_word), begins_word.cumsum() - 1
        spelt = mixed(mixed(0, np.arange(source.size) - firsts[words]), source.ravel())
        return np.add.reduceat(spelt, firsts)[words].reshape(source.shape) & KEY_MASK


TABLE_NAMES = tuple(f"phrases.{field.name}" for field in fields(PhraseTable))  # among a model's weights
