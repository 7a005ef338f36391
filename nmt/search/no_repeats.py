"""Keeps a search from writing the same run of pieces twice, as in "a red shirt and a red shirt"."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nmt.search.adjusted import NO_PIECE, Adjusted
from nmt.values.arrays import Indices
from nmt.values.stepper import Step, Stepper


class Written(NamedTuple):
    inner: Any
    pieces: Indices  # [R, T]


class NoRepeatsStepper:
    def __init__(self, model: Stepper, length: int) -> None:
        self.model, self.length = model, length

    def start(self, inputs: np.ndarray) -> Written:
        return Written(self.model.start(inputs), np.empty((len(inputs), 0), np.int64))

    def step(self, state: Written, previous: Indices) -> Step:
        step = self.model.step(state.inner, previous)
        pieces, distribution = np.column_stack([state.pieces, previous]), step.distribution
        if pieces.shape[1] >= self.length:
            runs = sliding_window_view(pieces, self.length, axis=1)  # [R, runs, length]
            begun_again = (runs[..., :-1] == runs[:, -1:, 1:]).all(axis=-1)
            if most := begun_again.sum(axis=1).max():
                banned = np.sort(np.where(begun_again, runs[..., -1], NO_PIECE), axis=1)[:, -most:]
                distribution = Adjusted(
                    distribution, banned, np.full(banned.shape, -np.inf, np.float32), most
                )
        return step._replace(state=Written(step.state, pieces), distribution=distribution)

    def reorder(self, state: Written, rows: Indices) -> Written:
        return Written(self.model.reorder(state.inner, rows), state.pieces[rows])
