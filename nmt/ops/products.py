"""Matrix products in float32, or with inputs rounded to bfloat16. Twin: `torch.addmm`.

torch's float32 products are slow on a few rows and on AMD processors. Its bfloat16 products
compile and keep code for every new shape, of which sentences without padding make thousands.
"""

import numpy as np

from nmt.ops.compiler import kernel
from nmt.ops.panels import Panels, pair_columns
from nmt.ops.tiles import FLOAT_ROWS, PANEL, tile_product
from nmt.ops.vectors import LANES, load, store
from nmt.values.arrays import Floats

# Rows that go through every panel together, so that they and their results stay in the cache.
BLOCK_ROWS = 120


def repeated(bias: Floats, rows: int) -> Floats:
    return np.repeat(bias[None], rows, axis=0)


@kernel
def add_product(inputs: Floats, matrix: Panels, outputs: Floats) -> None:
    """outputs += inputs @ matrix. Columns of either that the matrix does not reach are left alone."""
    if matrix.room.shape[1]:
        pair_columns(inputs, matrix.depth, matrix.room)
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
