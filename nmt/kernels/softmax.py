"""Softmax, and what follows it at the output: the loss, a given piece, or the best few."""

import numpy as np

from nmt.kernels.activations import exp, rough_exp
from nmt.kernels.compiler import Floats, Indices, inlined, kernel
from nmt.kernels.vectors import (
    LANES,
    Vector,
    any_above,
    at_least,
    filled,
    lane_max,
    lane_sum,
    load,
    load_or,
    only_below,
    store,
)


@inlined
def _lane_maxima(row: Floats) -> Vector:
    largest = filled(-np.inf)
    for i in range(0, len(row), 2 * LANES):  # two at a time, since each waits for the one before
        largest = at_least(largest, at_least(load_or(row, i, -np.inf), load_or(row, i + LANES, -np.inf)))
    return largest


@inlined
def _largest(row: Floats) -> np.float32:
    return lane_max(_lane_maxima(row))


@inlined
def _exponentiate(row: Floats, largest: np.float32) -> np.float32:
    """Replace each x by e^(x - largest), and return their sum."""
    total = filled(0)
    for i in range(0, len(row), LANES):
        power = exp(load_or(row, i, -np.inf) - largest)
        store(row, i, power)
        total += power
    return lane_sum(total)


@inlined
def softmax_in_place(row: Floats) -> None:
    inverse = 1 / _exponentiate(row, _largest(row))
    for i in range(0, len(row), LANES):
        store(row, i, load(row, i) * inverse)


@kernel
def cross_entropy_in_place(logits: Floats, labels: Indices, smoothing: float) -> float:
    """Return the summed loss, and replace `logits`, [N, V], by its gradient."""
    loss, spread = 0.0, smoothing / logits.shape[1]
    for index in range(len(logits)):
        row, label = logits[index], labels[index]
        total = filled(0)
        for i in range(0, len(row), LANES):
            total += load(row, i)
        expected_logit = (1 - smoothing) * row[label] + spread * lane_sum(total)
        largest = _largest(row)
        normalizer = _exponentiate(row, largest)
        loss += largest + np.log(normalizer) - expected_logit
        inverse = 1 / normalizer
        for i in range(0, len(row), LANES):
            store(row, i, load(row, i) * inverse - spread)
        row[label] -= 1 - smoothing
    return loss


@inlined
def _log_sum_exp(row: Floats, largest: np.float32) -> np.float32:
    total = filled(0)
    for i in range(0, len(row), LANES):
        total += rough_exp(load_or(row, i, -np.inf) - largest)
    return largest + np.log(lane_sum(total))


@kernel
def log_probabilities_of(logits: Floats, pieces: Indices, scores: Floats) -> None:
    for index in range(len(logits)):
        row = logits[index]
        scores[index] = row[pieces[index]] - _log_sum_exp(row, _largest(row))


@kernel
def top_log_probabilities(logits: Floats, banned: Indices, scores: Floats, pieces: Indices) -> None:
    """Write the k best of each row's log-softmax to `scores` and `pieces`, [R, k]. It spoils `logits`."""
    for index in range(len(logits)):
        row, best = logits[index], scores[index]
        maxima = _lane_maxima(row)
        normalizer = _log_sum_exp(row, lane_max(maxima))
        for piece in banned:
            row[piece] = -np.inf

        # At least k pieces beat the next best of the lanes' maxima, so nearly all others need no look.
        for _ in range(min(len(best), LANES)):
            maxima = only_below(maxima, lane_max(maxima), -np.inf)
        floor = lane_max(maxima)
        _best_above(row, floor, best, pieces[index])
        if best[-1] == floor:  # some of those were banned
            _best_above(row, np.float32(-np.inf), best, pieces[index])
        for place in range(len(best)):
            best[place] -= normalizer


@inlined
def _best_above(row: Floats, floor: np.float32, best: Floats, pieces: Indices) -> None:
    last = len(best) - 1
    for place in range(len(best)):
        best[place], pieces[place] = floor, 0
    for i in range(0, len(row), LANES):
        if not any_above(load_or(row, i, -np.inf), best[last]):
            continue
        for piece in range(i, min(i + LANES, len(row))):
            if row[piece] > best[last]:
                place = last
                while place and best[place - 1] < row[piece]:
                    best[place], pieces[place] = best[place - 1], pieces[place - 1]
                    place -= 1
                best[place], pieces[place] = row[piece], piece
