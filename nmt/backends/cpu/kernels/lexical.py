"""A lexicon's bias on the logits, forward and backward. Twin: `nmt.model.lexical_bias`.

Only the few pieces that the attended positions list are touched. `mixture`, [V], is room to work: it must
hold zeros, and does so again afterwards.
"""

from typing import NamedTuple

import numpy as np

from nmt import model
from nmt.backends.cpu.kernels.activations import log
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.vectors import LANES, load, store
from nmt.base.arrays import Floats, Indices

# A plain number would make the logarithm a float64's, which is slower.
ONE, FLOOR, GLANCE = np.float32(1), np.float32(model.FLOOR), np.float32(model.GLANCE)


class Listed(NamedTuple):
    """What each of the N source positions lists, and what each of the R rows makes of it."""

    columns: np.ndarray  # [N, K]
    probabilities: Floats  # [N, K]
    spans: Indices  # [R, 2]
    weights: Floats  # [R, S]
    trust: Floats  # [R]

    def of_rows(self, rows: slice) -> "Listed":
        return Listed(
            self.columns, self.probabilities, self.spans[rows], self.weights[rows], self.trust[rows]
        )


@kernel
def add_lexical_bias(listed: Listed, mixture: Floats, logits: Floats) -> None:
    for row in range(len(logits)):
        _mix(listed, row, mixture)
        for position in range(listed.spans[row, 0], listed.spans[row, 1]):
            if _weight(listed, row, position) > 0:
                for column in listed.columns[position]:
                    logits[row, column] += listed.trust[row] * np.log(ONE + mixture[column] / FLOOR)
                    mixture[column] = 0  # so a column that is listed again gains nothing more


@kernel
def list_gains(listed: Listed, row: int, mixture: Floats, columns: Indices, gains: Floats) -> int:
    """The same bias for one row, as the columns that gain and what they gain. Returns their number."""
    _mix(listed, row, mixture)
    count = 0
    for position in range(listed.spans[row, 0], listed.spans[row, 1]):
        if _weight(listed, row, position) > 0:
            for column in listed.columns[position]:
                columns[count], gains[count] = column, mixture[column]
                count += mixture[column] > 0
                mixture[column] = 0
    for i in range(0, count, LANES):
        store(gains, i, listed.trust[row] * log(1 + load(gains[:count], i) * (1 / FLOOR)))
    return count


@kernel
def lexical_bias_backward(
    listed: Listed, mixture: Floats, d_logits: Floats, d_weights: Floats, d_trust: Floats
) -> None:
    """Add to the last two."""
    for row in range(len(d_logits)):
        _mix(listed, row, mixture)
        first, last = listed.spans[row, 0], listed.spans[row, 1]
        for position in range(first, last):
            if _weight(listed, row, position) > 0:
                for choice, column in enumerate(listed.columns[position]):
                    slope = (
                        listed.trust[row] * listed.probabilities[position, choice] / (mixture[column] + FLOOR)
                    )
                    d_weights[row, position - first] += d_logits[row, column] * slope
        for position in range(first, last):
            if _weight(listed, row, position) > 0:
                for column in listed.columns[position]:
                    d_trust[row] += d_logits[row, column] * np.log(ONE + mixture[column] / FLOOR)
                    mixture[column] = 0


@inlined
def _mix(listed: Listed, row: int, mixture: Floats) -> None:
    for position in range(listed.spans[row, 0], listed.spans[row, 1]):
        weight = _weight(listed, row, position)
        if weight > 0:
            for choice, column in enumerate(listed.columns[position]):
                mixture[column] += weight * listed.probabilities[position, choice]


@inlined
def _weight(listed: Listed, row: int, position: int) -> np.float32:
    return listed.weights[row, position - listed.spans[row, 0]] - GLANCE
