"""Linear layers for translating, whose weights are laid out once, in float32 or int8. Twin: `nn.Linear`."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from nmt.kernels.activations import ROUNDER
from nmt.kernels.compiler import Floats, kernel
from nmt.kernels.panels import panels_of
from nmt.kernels.products import BLOCK_ROWS, add_product
from nmt.kernels.tiles import INPUT_ZERO, INT8_ROWS, PANEL, tile_product
from nmt.kernels.vectors import LANES, at_least, filled, lane_max, load, store, store_low_bytes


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
        self.panels = panels_of(weight.numpy().T)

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
        self.levels = padded.view(-1, PANEL, padded.shape[1] // 4, 4).transpose(1, 2).contiguous().numpy()

    def _write(self, inputs: Floats, addends: Floats, outputs: Floats) -> None:
        levels = np.empty((len(inputs), 4 * self.levels.shape[1]), np.uint8)
        steps = np.empty(len(inputs), np.float32)
        _quantize(inputs, self.depth, levels, steps)
        _int8_product(levels, steps, self.levels, self.column_steps, self.zero_sums, addends, outputs)
