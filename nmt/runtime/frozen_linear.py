"""Linear layers whose weights are laid out once, in float32 or int8. Twin: `nn.Linear`."""

import numpy as np

from nmt.ops.int8 import int8_product, quantize
from nmt.ops.panels import on_cache_line, panels_of
from nmt.ops.products import add_product
from nmt.ops.tiles import INPUT_ZERO, PANEL
from nmt.ops.vectors import LANES
from nmt.values.arrays import Floats, Indices


class FloatLinear:
    """`torch.nn.functional.linear` on arrays. Inputs may have more columns than the weight reads."""

    def __init__(self, weight: Floats, bias: Floats | None = None) -> None:
        self.bias = (np.zeros(len(weight), np.float32) if bias is None else bias)[None]
        self._lay_out(weight)

    def _lay_out(self, weight: Floats) -> None:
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

    def _lay_out(self, weight: Floats) -> None:
        count, self.depth = weight.shape
        self.column_steps = np.abs(weight).max(axis=1).clip(min=1e-20) / np.float32(127)
        levels = np.rint(weight / self.column_steps[:, None])
        self.zero_sums = INPUT_ZERO * levels.sum(axis=1)  # what an input of zeros would add up to
        padded = np.zeros((count + -count % PANEL, self.depth + -self.depth % LANES), np.int8)
        padded[:count, : self.depth] = levels
        fours = padded.view(np.int32).reshape(len(padded) // PANEL, PANEL, -1).swapaxes(1, 2)
        self.levels = on_cache_line((*fours.shape, 4), np.int8)
        self.levels.view(np.int32)[..., 0] = fours

    def _write(self, inputs: Floats, addends: Floats, outputs: Floats) -> None:
        levels = np.empty((len(inputs), 4 * self.levels.shape[1]), np.uint8)
        steps = np.empty(len(inputs), np.float32)
        quantize(inputs, self.depth, levels, steps)
        int8_product(levels, steps, self.levels, self.column_steps, self.zero_sums, addends, outputs)


class PieceTable:
    """A linear layer over a piece's embedding. Each piece's row is worked out when it is first asked for."""

    def __init__(self, embedding: Floats, weight: Floats, bias: Floats | None = None) -> None:
        self.embedding, self.layer = embedding, FloatLinear(weight * embedding.shape[1] ** 0.5, bias)
        self.rows = np.empty((len(embedding), len(weight)), np.float32)
        self.is_known = np.zeros(len(embedding), bool)

    def __getitem__(self, pieces: Indices) -> Floats:
        if not (known := self.is_known[pieces]).all():
            new = pieces[~known]
            self.rows[new] = self.layer(self.embedding[new])
            self.is_known[new] = True
        return self.rows[pieces]
