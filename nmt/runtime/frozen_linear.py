"""Linear layers for translating, whose weights are laid out once, in float32 or int8. Twin: `nn.Linear`."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from nmt.ops.compiler import Floats
from nmt.ops.int8 import int8_product, quantize
from nmt.ops.panels import panels_of
from nmt.ops.products import add_product
from nmt.ops.tiles import INPUT_ZERO, PANEL
from nmt.ops.vectors import LANES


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
        quantize(inputs, self.depth, levels, steps)
        int8_product(levels, steps, self.levels, self.column_steps, self.zero_sums, addends, outputs)
