"""The bias of counted phrases on the logits. Twins: `nmt.model.phrase_bias`, `PhraseTable.look_up`."""

from typing import NamedTuple

import numpy as np

from nmt import model
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.lexical import ONE, Listed
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import PAD
from nmt.store import phrase_table
from nmt.store.phrase_table import CHOICES, KEY_BITS, KINDS, PIECE_BITS, PIECE_MASK, REMEMBERED, PhraseTable

FLOOR, GLANCE = np.float32(model.PHRASE_FLOOR), np.float32(model.PHRASE_GLANCE)
MOST_GAINS = int(KINDS * CHOICES / GLANCE)  # in a row
BUCKET_ENTRIES = 16  # a line of the cache

_mixed = inlined(phrase_table.mixed)


class FrozenPhrases(NamedTuple):
    """The table, with a directory that saves a binary search."""

    keys: np.ndarray
    values: np.ndarray
    starts: Indices  # of the keys with each value of their highest bits
    shift: int
    columns: Indices  # [V], of each piece, or -1 if it has none

    @classmethod
    def of(cls, table: PhraseTable, columns: Indices) -> "FrozenPhrases":
        shift = KEY_BITS - (len(table.keys) // BUCKET_ENTRIES).bit_length()
        starts = np.searchsorted(table.keys, np.arange(0, 2**KEY_BITS, 2**shift).astype(np.int32))
        return cls(table.keys, table.values, np.append(starts, len(table.keys)), shift, columns)


class Asked(NamedTuple):
    """What R rows look up. The rest is in their `Listed`."""

    phrases: FrozenPhrases
    source_keys: Indices  # [N, KINDS], or [N, 0] for a model without phrases
    history: Indices  # [R, HISTORY]
    gates: Floats  # [R, KINDS + 1]

    def of_rows(self, rows: slice) -> "Asked":
        return Asked(self.phrases, self.source_keys, self.history[rows], self.gates[rows])


@kernel
def add_phrase_bias(
    asked: Asked, listed: Listed, mixture: Floats, columns: Indices, gains: Floats, logits: Floats
) -> None:
    """`columns` and `gains`, [MOST_GAINS], are room to work."""
    for row in range(len(logits)):
        for place in range(add_phrase_gains(asked, listed, row, mixture, columns, gains, 0)):
            logits[row, columns[place]] += gains[place]


@kernel
def add_phrase_gains(
    asked: Asked, listed: Listed, row: int, mixture: Floats, columns: Indices, gains: Floats, count: int
) -> int:
    """Add one row's bias to a list that has `count` columns and their gains. Returns its new length."""
    end, first = count, listed.spans[row, 0]
    for position in range(first, listed.spans[row, 1]):
        weight = listed.weights[row, position - first] - GLANCE
        if weight > 0:
            for kind, key in enumerate(asked.source_keys[position]):
                for back in range(REMEMBERED[kind]):
                    key = _mixed(key, asked.history[row, back])
                end = _mix(asked.phrases, key, weight * asked.gates[row, kind], mixture, columns, end)

    kept = count
    for place in range(end):
        column = columns[place]
        if mixture[column] > 0:
            gain = 2 * asked.gates[row, KINDS] * np.log(ONE + mixture[column] / FLOOR)
            mixture[column] = 0
            if place < count:
                gains[place] += gain
            else:
                columns[kept], gains[kept] = column, gain
                kept += 1
    return kept


@inlined
def _mix(phrases: FrozenPhrases, key: int, weight: float, mixture: Floats, columns: Indices, end: int) -> int:
    """Add one context's pieces to the `mixture`, and to the `columns` from `end` on."""
    first, last = phrases.starts[key >> phrases.shift], phrases.starts[(key >> phrases.shift) + 1]
    while first < last and phrases.keys[first] != key:
        first += 1
    stop, total = first, 1
    while stop < last and phrases.keys[stop] == key:
        total += phrases.values[stop] >> PIECE_BITS
        stop += 1
    for value in phrases.values[first:stop]:
        piece = value & PIECE_MASK
        column = phrases.columns[piece] if PAD < piece < len(phrases.columns) else -1
        if column >= 0:
            if mixture[column] == 0 and end < len(columns):
                columns[end] = column
                end += 1
            mixture[column] += weight * (value >> PIECE_BITS) / total
    return end
