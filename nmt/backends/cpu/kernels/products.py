"""Matrix products in float32, or with inputs rounded to bfloat16. Twin: `torch.addmm`.

torch's float32 products are slow on a few rows and on AMD processors. Its bfloat16 products
compile and keep code for every new shape, of which sentences without padding make thousands.
"""

import math
from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.backends.cpu.kernels.tiles import FLOAT_ROWS, PANEL, tile_product
from nmt.backends.cpu.kernels.vectors import LANES, bfloat16_pairs, load, store
from nmt.base.arrays import Floats

CACHE_LINE = 64  # bytes
ROWS_AT_ONCE = 8  # so that each panel is written in stretches
BLOCK_ROWS = 120  # go through every panel together, so that they and their results stay in the cache


class Panels(NamedTuple):
    """A matrix as panels of PANEL columns, each of which `tiles` reads straight through.

    In bfloat16 the depth is halved: each 32-bit word holds the values at depths k and half + k.
    """

    words: np.ndarray  # [columns / PANEL, depth, PANEL]; float32, or uint32 for pairs of bfloat16
    depth: int  # of the matrix
    room: Floats  # where a product pairs its inputs; it has no columns in float32


def panels_of(matrix: Floats, bfloat16: bool = False, most_inputs: int = 0) -> Panels:
    """`matrix` is [depth, columns], and may be a transposed view."""
    depth, columns = matrix.shape
    shape = -(-columns // PANEL), -(-depth // 2) if bfloat16 else depth, PANEL
    words = on_cache_line(shape, np.float32)
    if is_transposed(matrix):
        rows = np.ascontiguousarray(matrix.T)
        if bfloat16:
            rows, unpaired = np.empty((columns, words.shape[1]), np.float32), rows
            _pair_columns(unpaired, depth, rows)
        _from_columns(rows, words)
    else:
        _from_rows(np.ascontiguousarray(matrix), bfloat16, words)
    room = np.empty((most_inputs, words.shape[1] * bfloat16), np.float32)
    return Panels(words.view(np.uint32) if bfloat16 else words, depth, room)


def on_cache_line(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Like `np.empty`, but no vector of it straddles two cache lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(dtype).reshape(shape)


def is_transposed(matrix: Floats) -> bool:
    return matrix.strides[0] < matrix.strides[1]


@kernel
def _pair_columns(rows: Floats, depth: int, pairs: Floats) -> None:
    half = pairs.shape[1]
    for index in range(len(rows)):
        row = rows[index, :depth]
        for i in range(0, half, LANES):
            store(pairs[index], i, bfloat16_pairs(load(row, i), load(row, half + i)))


@kernel
def _from_rows(matrix: Floats, paired: bool, words: Floats) -> None:
    depth = words.shape[1]
    for first in range(0, depth, ROWS_AT_ONCE):
        for panel in range(len(words)):
            for k in range(first, min(first + ROWS_AT_ONCE, depth)):
                partner = matrix[depth + k] if depth + k < len(matrix) else matrix[k, :0]
                for lane in range(0, PANEL, LANES):
                    values = load(matrix[k], panel * PANEL + lane)
                    if paired:
                        values = bfloat16_pairs(values, load(partner, panel * PANEL + lane))
                    store(words[panel, k], lane, values)


@kernel
def _from_columns(columns: Floats, words: Floats) -> None:
    for column in range(len(words) * PANEL):
        panel, lane = words[column // PANEL], column % PANEL
        if column < len(columns):
            for k in range(len(panel)):
                panel[k, lane] = columns[column, k]
        else:
            for k in range(len(panel)):
                panel[k, lane] = 0


def repeated(bias: Floats, rows: int) -> Floats:
    return np.repeat(bias[None], rows, axis=0)


@kernel
def add_product(inputs: Floats, matrix: Panels, outputs: Floats) -> None:
    """outputs += inputs @ matrix. Columns of either that the matrix does not reach are left alone."""
    if matrix.room.shape[1]:
        _pair_columns(inputs, matrix.depth, matrix.room)
        inputs = matrix.room
    float_product(inputs, matrix.words, outputs, outputs)


@kernel
def add_blocks(blocks: Floats, words: np.ndarray, outputs: Floats) -> None:
    for index in range(len(blocks)):
        own = outputs[index * PANEL : (index + 1) * PANEL]
        float_product(blocks[index].T, words, own, own)


@kernel
def float_product(inputs: Floats, words: np.ndarray, addends: Floats, outputs: Floats) -> None:
    """outputs = inputs @ matrix + addends, which has one row for all or one for each."""
    for block in range(0, len(outputs), BLOCK_ROWS):
        for panel in range(len(words)):
            for first in range(block, min(block + BLOCK_ROWS, len(outputs)), FLOAT_ROWS):
                tile = inputs[first : min(first + FLOAT_ROWS, len(outputs))]
                sums = tile_product(tile, words[panel])
                for row in range(len(tile)):
                    output, addend = outputs[first + row], addends[min(first + row, len(addends) - 1)]
                    for lane in range(0, PANEL, LANES):
                        column = panel * PANEL + lane
                        store(output, column, load(addend, column) + load(sums[row], lane))
