"""Several models as one, for the search: the mean of their probabilities, and of their attention."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nmt.base.arrays import Indices
from nmt.search.stepper import DenseDistribution, Distribution, Step, Stepper

TINY = np.finfo(np.float32).tiny


def mean_on_host(distributions: Sequence[Distribution]) -> Distribution:
    mean = np.mean([np.exp(distribution.all()) for distribution in distributions], axis=0)
    with np.errstate(divide="ignore"):  # a banned piece has no probability
        return DenseDistribution(np.log(mean))


class EnsembleStepper:
    def __init__(self, members: Sequence[Stepper], mean: Callable[[list[Any]], Distribution]) -> None:
        """`mean` averages the members' distributions, on the device where they are."""
        self.members, self.mean = members, mean

    def start(self, inputs: np.ndarray) -> list[Any]:
        return [member.start(inputs) for member in self.members]

    def step(self, state: list[Any], previous: Indices) -> Step:
        steps = [member.step(own, previous) for member, own in zip(self.members, state, strict=True)]
        attending = [step for step in steps if step.attention.shape[1]] or steps
        attention = np.mean([step.attention for step in attending], axis=0)
        scores = attending[0].scores if len(attending) == 1 else np.log(attention.clip(min=TINY))
        distribution = self.mean([step.distribution for step in steps])
        return Step([step.state for step in steps], distribution, attention, scores)

    def reorder(self, state: list[Any], rows: Indices) -> list[Any]:
        return [member.reorder(own, rows) for member, own in zip(self.members, state, strict=True)]
