"""Matrix products with few rows and weights that are laid out once, where a BLAS is at its slowest."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from nmt.kernels.activations import ROUNDER
from nmt.kernels.compiler import Floats, kernel
from nmt.kernels.tiles import FLOAT_ROWS, INPUT_ZERO, INT8_ROWS, PANEL, tile_product
from nmt.kernels.vectors import LANES, at_least, filled, lane_max, load, store, store_low_bytes

# Rows that go through every panel together, so that they and their results stay in the cache.
BLOCK_ROWS = 60


def panels_of(matrix: Tensor) -> Floats:
    """Cut [depth, columns] into [columns / PANEL, depth, PANEL], each of which is read straight through."""
    matrix = matrix.detach()
    if missing := -matrix.shape[1] % PANEL:
        matrix = pad(matrix, (0, missing))
    return matrix.unflatten(1, (-1, PANEL)).transpose(0, 1).contiguous().numpy()


@kernel
def add_product(inputs: Floats, panels: Floats, outputs: Floats) -> None:
    """outputs += inputs @ matrix. Columns of either that the matrix does not reach are left alone."""
    for block in range(0, len(inputs), BLOCK_ROWS):
        for panel in range(len(panels)):
            for first in range(block, min(block + BLOCK_ROWS, len(inputs)), FLOAT_ROWS):
                tile = inputs[first : first + FLOAT_ROWS]
                sums = tile_product(tile, panels[panel])
                for row in range(len(tile)):
                    for lane in range(0, PANEL, LANES):
                        output, column = outputs[first + row], panel * PANEL + lane
                        store(output, column, load(output, column) + load(sums[row], lane))


@kernel
def _quantize(inputs: Floats, depth: int, levels: NDArray[np.uint8], steps: Floats) -> None:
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
def _int8_product(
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


class FloatLinear:
    """`torch.nn.functional.linear` on arrays. Inputs may have more columns than the weight reads."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.bias = (torch.zeros(len(weight)) if bias is None else bias.detach()).numpy()[None]
        self._lay_out(weight.detach())

    def _lay_out(self, weight: Tensor) -> None:
        self.panels = panels_of(weight.T)

    def __call__(self, inputs: Floats, addends: Floats | None = None) -> Floats:
        """`addends`, one for each output, take the place of the bias."""
        outputs = np.empty((len(inputs), self.bias.shape[1]), np.float32)
        self._write(inputs, self.bias if addends is None else addends, outputs)
        return outputs

    def _write(self, inputs: Floats, addends: Floats, outputs: Floats) -> None:
        outputs[:] = addends
        add_product(inputs, self.panels, outputs)


class Int8Linear(FloatLinear):
    """The same in whole numbers, with a scale for each output and another for each row of input."""

    def _lay_out(self, weight: Tensor) -> None:
        self.depth = weight.shape[1]
        steps = weight.abs().amax(dim=1).clamp(min=1e-20) / 127
        levels = (weight / steps[:, None]).round()
        self.column_steps = steps.numpy()
        self.zero_sums = (INPUT_ZERO * levels.sum(dim=1)).numpy()  # what an input of zeros would add up to
        padded = pad(levels.to(torch.int8), (0, -self.depth % LANES, 0, -len(weight) % PANEL))
        self.panels = padded.view(-1, PANEL, padded.shape[1] // 4, 4).transpose(1, 2).contiguous().numpy()

    def _write(self, inputs: Floats, addends: Floats, outputs: Floats) -> None:
        levels = np.empty((len(inputs), 4 * self.panels.shape[1]), np.uint8)
        steps = np.empty(len(inputs), np.float32)
        _quantize(inputs, self.depth, levels, steps)
        _int8_product(levels, steps, self.panels, self.column_steps, self.zero_sums, addends, outputs)
