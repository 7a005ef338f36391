"""Keeps a search from writing the same run of pieces twice, as in "a red shirt and a red shirt"."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from nmt.values.stepper import DenseDistribution, Step, Stepper


class Written(NamedTuple):
    inner: Any
    pieces: Tensor  # [R, T]


class NoRepeatsStepper:
    def __init__(self, model: Stepper, length: int) -> None:
        self.model, self.length = model, length

    def start(self, inputs: Tensor) -> Written:
        return Written(self.model.start(inputs), inputs.new_empty((len(inputs), 0), dtype=torch.int64))

    def step(self, state: Written, previous: Tensor) -> Step:
        inner, distribution, attention = self.model.step(state.inner, previous)
        pieces = torch.cat([state.pieces, previous[:, None]], dim=1)
        if pieces.shape[1] >= self.length:
            runs = pieces.unfold(1, self.length, 1)  # [R, runs, length]
            begun_again = (runs[..., :-1] == runs[:, -1:, 1:]).all(dim=-1)
            bans = torch.where(begun_again, -torch.inf, 0.0)
            distribution = DenseDistribution(distribution.all().scatter_add(1, runs[..., -1], bans))
        return Step(Written(inner, pieces), distribution, attention)

    def reorder(self, state: Written, rows: Tensor) -> Written:
        return Written(self.model.reorder(state.inner, rows), state.pieces[rows])
