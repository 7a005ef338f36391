"""Several models as one, for the search: the mean of their probabilities, and of their attention."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt.base.arrays import Indices
from nmt.search.stepper import DenseDistribution, Distribution, Step, Stepper

TINY = np.finfo(np.float32).tiny


def _mean_on_host(distributions: Sequence[Distribution]) -> Distribution:
    mean = np.mean([np.exp(distribution.all()) for distribution in distributions], axis=0)
    with np.errstate(divide="ignore"):  # a banned piece has no probability
        return DenseDistribution(np.log(mean))


def ensemble_of(
    models: Sequence[Stepper], mean: Callable[[list[Any]], Distribution] = _mean_on_host
) -> Stepper:
    """`mean` averages the models' distributions, on the device where they are."""
    return _Ensemble(models, mean) if len(models) > 1 else models[0]


class _Ensemble(NamedTuple):
    models: Sequence[Stepper]
    mean: Callable[[list[Any]], Distribution]

    def start(self, inputs: np.ndarray) -> list[Any]:
        return [model.start(inputs) for model in self.models]

    def step(self, state: list[Any], previous: Indices) -> Step:
        steps = [model.step(own, previous) for model, own in zip(self.models, state, strict=True)]
        attending = [step for step in steps if step.attention.shape[1]] or steps
        attention = np.mean([step.attention for step in attending], axis=0)
        scores = attending[0].scores if len(attending) == 1 else np.log(attention.clip(min=TINY))
        distribution = self.mean([step.distribution for step in steps])
        return Step([step.state for step in steps], distribution, attention, scores)

    def reorder(self, state: list[Any], rows: Indices) -> list[Any]:
        return [model.reorder(own, rows) for model, own in zip(self.models, state, strict=True)]
