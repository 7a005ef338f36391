"""tanh and layer normalisation in one pass. Twin: the end of `Decoder.features`."""

import numpy as np

from nmt.ops.activations import tanh
from nmt.ops.compiler import Floats, kernel
from nmt.ops.vectors import LANES, filled, lane_sum, load, load_or, store


@kernel
def squash_and_normalize(rows: Floats, gain: Floats, shift: Floats, epsilon: float) -> None:
    size = rows.shape[1]
    for index in range(len(rows)):
        row, total, squares = rows[index], filled(0), filled(0)
        for i in range(0, size, LANES):
            squashed = tanh(load(row, i))
            store(row, i, squashed)
            total += squashed
        mean = lane_sum(total) / size
        for i in range(0, size, LANES):
            deviation = load_or(row, i, mean) - mean
            squares += deviation * deviation
        inverse = 1 / np.sqrt(lane_sum(squares) / size + epsilon)
        for i in range(0, size, LANES):
            store(row, i, (load(row, i) - mean) * inverse * load(gain, i) + load(shift, i))
