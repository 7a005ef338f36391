"""Several models as one, for the search: the mean of their probabilities, and of their attention."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from nmt.values.stepper import DenseDistribution, Step, Stepper


class EnsembleStepper:
    def __init__(self, members: Sequence[Stepper]) -> None:
        self.members = members

    def start(self, inputs: Tensor) -> list[Any]:
        return [member.start(inputs) for member in self.members]

    def step(self, state: list[Any], previous: Tensor) -> Step:
        steps = [member.step(own, previous) for member, own in zip(self.members, state, strict=True)]
        scores = log_mean([step.distribution.all() for step in steps])
        weights = [step.attention for step in steps if step.attention.shape[1]] or [steps[0].attention]
        return Step(
            [step.state for step in steps], DenseDistribution(scores), torch.stack(weights).mean(dim=0)
        )

    def reorder(self, state: list[Any], rows: Tensor) -> list[Any]:
        return [member.reorder(own, rows) for member, own in zip(self.members, state, strict=True)]


def log_mean(log_probabilities: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(log_probabilities)).logsumexp(dim=0) - math.log(len(log_probabilities))
