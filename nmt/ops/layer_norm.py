"""Layer normalisation, with the readout's tanh in the same pass. Twin: `nn.LayerNorm`."""

import numpy as np

from nmt.ops.activations import tanh
from nmt.ops.compiler import kernel
from nmt.ops.vectors import LANES, filled, lane_sum, load, load_or, store
from nmt.values.arrays import Floats

EPSILON = 1e-5


@kernel
def normalize_rows(rows: Floats, gain: Floats, shift: Floats, after_tanh: bool) -> None:
    size = rows.shape[1]
    for index in range(len(rows)):
        row, total, squares = rows[index], filled(0), filled(0)
        for i in range(0, size, LANES):
            if after_tanh:
                store(row, i, tanh(load(row, i)))
            total += load(row, i)
        mean = lane_sum(total) / size
        for i in range(0, size, LANES):
            deviation = load_or(row, i, mean) - mean
            squares += deviation * deviation
        inverse = 1 / np.sqrt(lane_sum(squares) / size + EPSILON)
        for i in range(0, size, LANES):
            store(row, i, (load(row, i) - mean) * inverse * load(gain, i) + load(shift, i))
