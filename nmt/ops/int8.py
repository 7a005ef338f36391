"""Matrix products in whole numbers of eight bits."""

import numpy as np
from numpy.typing import NDArray

from nmt.ops.activations import ROUNDER
from nmt.ops.compiler import kernel
from nmt.ops.products import BLOCK_ROWS
from nmt.ops.tiles import INPUT_ZERO, INT8_ROWS, PANEL, tile_product
from nmt.ops.vectors import LANES, at_least, filled, lane_max, load, store, store_low_bytes
from nmt.values.arrays import Floats


@kernel
def quantize(inputs: Floats, depth: int, levels: NDArray[np.uint8], steps: Floats) -> None:
    """inputs = (levels - INPUT_ZERO) * steps, with a step for each row."""
    for row in range(len(inputs)):
        values = inputs[row, :depth]
        largest = filled(1e-20)
        for i in range(0, depth, LANES):
            largest = at_least(at_least(largest, load(values, i)), -1 * load(values, i))
        steps[row] = lane_max(largest) / (INPUT_ZERO - 1)
        inverse = 1 / steps[row]
        for i in range(0, depth, LANES):
            store_low_bytes(levels[row], i, load(values, i) * inverse + (ROUNDER + INPUT_ZERO))


@kernel
def int8_product(
    levels: NDArray[np.uint8],
    row_steps: Floats,
    panels: NDArray[np.int8],
    column_steps: Floats,
    zero_sums: Floats,
    addends: Floats,
    outputs: Floats,
) -> None:
    """outputs = inputs @ matrix + addends, which has one row for all or one for each."""
    for block in range(0, len(levels), BLOCK_ROWS):
        for panel in range(len(panels)):
            for first in range(block, min(block + BLOCK_ROWS, len(levels)), INT8_ROWS):
                tile = levels[first : first + INT8_ROWS]
                sums = tile_product(tile, panels[panel])
                for lane in range(0, PANEL, LANES):
                    column = panel * PANEL + lane
                    zero_sum, column_step = load(zero_sums, column), load(column_steps, column)
                    for row in range(first, first + len(tile)):
                        product = (load(sums[row - first], lane) - zero_sum) * column_step * row_steps[row]
                        addend = load(addends[min(row, len(addends) - 1)], column)
                        store(outputs[row], column, product + addend)
