"""Counts for pairs of numbers, in a hash table that works on whole arrays at a time.

Its time goes on waiting for memory, so each loop asks for a slot some steps before it needs it.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nmt.alignment.word_model.blocks import Ids
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.vectors import INT32, call_llvm
from nmt.base.arrays import Floats

Slots = NDArray[np.void]  # a power of two of them

MAX_PAIRS = 10_000_000  # bounds memory; a table with more forgets the half with the smallest counts
MAX_LOAD = 0.7
_SLOT = np.dtype([("key", np.int64), ("amount", np.float64)])
_EMPTY = 0
_AHEAD = 32
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # a product with it spreads keys evenly


class PairCounts(NamedTuple):
    """Pairs and their counts, as three columns."""

    first: Ids
    second: Ids
    amounts: Floats

    def where(self, kept: NDArray[np.bool_]) -> "PairCounts":
        return PairCounts(self.first[kept], self.second[kept], self.amounts[kept])


class PairTable:
    def __init__(self, room: int = 0) -> None:
        """It grows as needed, but that is slower than having room for enough pairs from the start."""
        self._clear(room)

    def add(self, counts: PairCounts) -> None:
        if self._size + len(counts.amounts) > MAX_LOAD * len(self._slots):
            kept = self.counts()
            if self._size + len(counts.amounts) > MAX_PAIRS and self._size:
                kept = kept.where(kept.amounts > np.median(kept.amounts))
            self._clear(len(kept.amounts) + len(counts.amounts))
            self._size += _add_all(self._slots, kept)
        self._size += _add_all(self._slots, counts)

    def look_up(self, first: Ids, second: Ids, amounts: Floats) -> None:
        """Fill `amounts`, with zero for a pair that was never added."""
        _look_up_all(self._slots, PairCounts(first, second, amounts))

    def counts(self) -> PairCounts:
        kept = self._slots.take(np.flatnonzero(self._slots["key"] != _EMPTY))
        keys, amounts = kept["key"] - 1, kept["amount"].astype(np.float32)
        return PairCounts((keys >> 32).astype(np.int32), keys.astype(np.int32), amounts)

    def _clear(self, room: int) -> None:
        self._slots: Slots = np.zeros(1 << int(room / MAX_LOAD + 1).bit_length(), _SLOT)
        self._size = 0


@intrinsic
def _fetch_soon(typing: Any, slots: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        reading, keep_close, as_data = INT32(0), INT32(3), INT32(1)
        call_llvm(builder, "prefetch.p0", ir.VoidType(), [address, reading, keep_close, as_data])

    return types.none(slots, types.intp), emit


@inlined
def _key(pairs: PairCounts, index: int) -> np.int64:
    return (np.int64(pairs.first[index]) << 32 | pairs.second[index]) + 1


@inlined
def _home(slots: Slots, key: np.int64) -> np.int64:
    """The product's top bits, which depend on all of the key's."""
    return np.int64(
        (np.uint64(key) * _GOLDEN_RATIO >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32)
    )


@inlined
def _slot(slots: Slots, pairs: PairCounts, index: int) -> np.void:
    """The pair's slot, or else the empty one where it would go."""
    _fetch_soon(slots, _home(slots, _key(pairs, min(index + _AHEAD, len(pairs.first) - 1))))
    key = _key(pairs, index)
    place = _home(slots, key)
    # One test for both ends of the search, since a processor cannot guess which it will be.
    while min(slots[place]["key"] ^ key, slots[place]["key"]) != _EMPTY:
        place = (place + 1) & (len(slots) - 1)
    return slots[place]


@kernel
def _look_up_all(slots: Slots, pairs: PairCounts) -> None:
    for index in range(len(pairs.amounts)):
        pairs.amounts[index] = _slot(slots, pairs, index)["amount"]


@kernel
def _add_all(slots: Slots, counts: PairCounts) -> int:
    """Returns how many of the pairs were new."""
    new = 0
    for index in range(len(counts.amounts)):
        slot = _slot(slots, counts, index)
        new += slot["key"] == _EMPTY
        slot["key"] = _key(counts, index)
        slot["amount"] += counts.amounts[index]
    return new
