"""Counts for pairs of numbers, in a hash table of fixed size that compiled code can use.

Numba's own dictionary is several times slower, and grows without limit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.ops.compiler import allocating, inlined_allocating

EMPTY = -1
MAX_LOAD = 0.7
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # a product with it spreads keys evenly


class PairCounts(NamedTuple):
    """Distinct pairs and their counts, as three columns."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    amounts: NDArray[np.float32]


class PairTable(NamedTuple):
    keys: NDArray[np.int64]  # a power of two of them
    amounts: NDArray[np.float32]
    room: NDArray[np.int64]  # [1]: how many more pairs fit


def empty_table(pairs: int) -> PairTable:
    """A table with room for at least that many pairs."""
    slots = 1 << int(pairs / MAX_LOAD + 1).bit_length()
    return PairTable(
        np.full(slots, EMPTY, np.int64), np.zeros(slots, np.float32), np.array([int(slots * MAX_LOAD)])
    )


def table_of(counts: PairCounts) -> PairTable:
    """A table that holds these counts. Those of a repeated pair are summed."""
    table = empty_table(len(counts.amounts) * 4 // 3)  # room to spare, because most look-ups are misses
    _add_all(table, counts)
    return table


def counts_in(table: PairTable, at_least: float) -> PairCounts:
    kept = table.amounts >= at_least
    keys = table.keys[kept]
    return PairCounts((keys >> 32).astype(np.int32), keys.astype(np.int32), table.amounts[kept])


@inlined_allocating
def _slot(keys: NDArray[np.int64], key: np.int64) -> int:
    """Where the key is, or else the empty slot where it would go."""
    last = len(keys) - 1
    slot = int(np.int64((np.uint64(key) * _GOLDEN_RATIO) >> np.uint64(33))) & last
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & last
    return slot


@inlined_allocating
def look_up(table: PairTable, first: int, second: int) -> float:
    return table.amounts[_slot(table.keys, np.int64(first) << 32 | second)]


@inlined_allocating
def add(table: PairTable, first: int, second: int, amount: float) -> None:
    """Add to a pair's count. A full table takes no new pairs."""
    key = np.int64(first) << 32 | second
    slot = _slot(table.keys, key)
    if table.keys[slot] == EMPTY and table.room[0] > 0:
        table.room[0] -= 1
        table.keys[slot] = key
    if table.keys[slot] == key:
        table.amounts[slot] += amount


@allocating
def _add_all(table: PairTable, counts: PairCounts) -> None:
    for index in range(len(counts.amounts)):
        add(table, counts.first[index], counts.second[index], counts.amounts[index])
