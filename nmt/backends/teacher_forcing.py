"""Teacher forcing: a model reads given targets instead of its own choices."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt.base.arrays import Floats, Indices, Input, padded
from nmt.base.pieces import START
from nmt.search.stepper import Step, Stepper


class ForcedStep(NamedTuple):
    pairs: Indices  # [R], those whose targets have not ended
    before: Any  # the state that the step began with
    previous: Indices  # [R]
    written: Indices  # [R]
    step: Step


class Reading(NamedTuple):
    """What a model does for one pair."""

    log_probabilities: Floats  # [T]
    attention: Floats  # [T, S]
    scores: Floats  # [T, S]


def forced_steps(model: Stepper, sources: Sequence[Input], targets: Sequence[Input]) -> Iterator[ForcedStep]:
    lengths, pairs = np.array(list(map(len, targets))), np.arange(len(targets))
    state, previous = model.start(padded(sources)), np.full(len(targets), START)
    for place, column in enumerate(padded(targets).T):
        if len(going_on := np.flatnonzero(lengths[pairs] > place)) < len(pairs):
            state, pairs, previous = model.reorder(state, going_on), pairs[going_on], previous[going_on]
        step = model.step(state, previous)
        yield ForcedStep(pairs, state, previous, column[pairs], step)
        state, previous = step.state, column[pairs]


def read_targets(model: Stepper, sources: Sequence[Input], targets: Sequence[Input]) -> list[Reading]:
    rows: list[list[tuple[Any, ...]]] = [[] for _ in targets]
    for pairs, _, _, written, step in forced_steps(model, sources, targets):
        chosen = step.distribution.of(written[:, None])[:, 0]
        for pair, *row in zip(pairs.tolist(), chosen, step.attention, step.scores, strict=True):
            rows[pair].append(tuple(row))
    stacked = ([np.array(part) for part in zip(*own, strict=True)] for own in rows)
    return [
        Reading(chosen, attention[:, : len(source)], scores[:, : len(source)])
        for (chosen, attention, scores), source in zip(stacked, sources, strict=True)
    ]
