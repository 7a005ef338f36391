"""Softmax, and what follows it at the output: the loss, a given piece, or the best few."""

import numpy as np

from nmt.backends.cpu.kernels.activations import exp, rough_exp
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.vectors import (
    LANES,
    Vector,
    at_least,
    dot,
    filled,
    lane_max,
    lane_sum,
    lanes_above,
    load,
    load_or,
    lowest_bit,
    only_below,
    store,
)
from nmt.base.arrays import Floats, Indices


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
def softmax_in_place(row: Floats) -> np.float32:
    """Return the logarithm of the normaliser."""
    largest, total = _largest(row), filled(0)
    for i in range(0, len(row), LANES):
        power = exp(load_or(row, i, -np.inf) - largest)
        store(row, i, power)
        total += power
    normalizer = lane_sum(total)
    inverse = 1 / normalizer
    for i in range(0, len(row), LANES):
        store(row, i, load(row, i) * inverse)
    return largest + np.log(normalizer)


@inlined
def _divergence(first: Floats, second: Floats, gaps: Floats, weight: float) -> float:
    """From two rows of probabilities and the gaps between their logits. Its gradient is added to the rows."""
    first_total, second_total = filled(0), filled(0)
    for i in range(0, len(gaps), LANES):
        first_total += load(first, i) * load(gaps, i)
        second_total += load(second, i) * load(gaps, i)
    first_mean, second_mean = lane_sum(first_total), lane_sum(second_total)
    for i in range(0, len(gaps), LANES):
        p, q, gap = load(first, i), load(second, i), load(gaps, i)
        store(first, i, p + weight * (p - q + p * (gap - first_mean)))
        store(second, i, q + weight * (q - p - q * (gap - second_mean)))
    return weight * (first_mean - second_mean)


@kernel
def cross_entropy_in_place(
    logits: Floats, labels: Indices, smoothing: float, spread: Floats, consistency: float, gaps: Floats
) -> float:
    """Return the summed loss, and replace `logits`, [N, V], by its gradient. `spread` sums to `smoothing`.

    `consistency` weighs the divergence of each even row and the next. `gaps`, [V], is room to work.
    """
    loss, passes = 0.0, 2 if consistency else 1
    for first in range(0, len(logits), passes):
        if consistency:
            for i in range(0, len(gaps), LANES):
                store(gaps, i, load(logits[first], i) - load(logits[first + 1], i))
        for index in range(first, first + passes):
            row = logits[index]
            loss -= (1 - smoothing) * row[labels[index]] + dot(row, spread)
            loss += softmax_in_place(row)
        if consistency:
            loss += _divergence(logits[first], logits[first + 1], gaps, consistency)
        for index in range(first, first + passes):
            row = logits[index]
            for i in range(0, len(row), LANES):
                store(row, i, load(row, i) - load(spread, i))
            row[labels[index]] -= 1 - smoothing
    return loss


@inlined
def _log_sum_exp(row: Floats, largest: np.float32) -> np.float32:
    total = filled(0)
    for i in range(0, len(row), LANES):
        total += rough_exp(load_or(row, i, -np.inf) - largest)
    return largest + np.log(lane_sum(total))


@kernel
def log_softmax_in_place(logits: Floats) -> None:
    for index in range(len(logits)):
        row, total = logits[index], filled(0)
        largest = _largest(row)
        for i in range(0, len(row), LANES):
            total += exp(load_or(row, i, -np.inf) - largest)
        normalizer = largest + np.log(lane_sum(total))
        for i in range(0, len(row), LANES):
            store(row, i, load(row, i) - normalizer)


@kernel
def top_log_probabilities(logits: Floats, offered: int, scores: Floats, columns: Indices) -> None:
    """Write the k best of each row's log-softmax, among its first `offered` columns. Both are [R, k]."""
    for row in range(len(logits)):
        normalizer = best_logits(logits[row], offered, np.inf, scores[row], columns[row])
        for place in range(scores.shape[1]):
            scores[row, place] -= normalizer


@kernel
def best_logits(row: Floats, offered: int, reach: float, best: Floats, columns: Indices) -> np.float32:
    """The same before the softmax, for one row. Returns the logarithm of the normaliser.

    A logit that is `reach` below the best may be left out.
    """
    maxima = _lane_maxima(row[:offered])
    largest = lane_max(maxima)
    floor = np.float32(largest - reach)
    if reach == np.inf:  # at least k columns beat the next best of the lanes' maxima
        for _ in range(min(len(best), LANES)):
            maxima = only_below(maxima, lane_max(maxima), -np.inf)
        floor = lane_max(maxima)
    _best_above(row[:offered], floor, best, columns)
    return _log_sum_exp(row, max(largest, _largest(row[offered:])))


@inlined
def log_sum_exp(row: Floats) -> np.float32:
    return _log_sum_exp(row, _largest(row))


@inlined
def _best_above(row: Floats, floor: np.float32, best: Floats, columns: Indices) -> None:
    last = len(best) - 1
    for place in range(len(best)):
        best[place], columns[place] = -np.inf, 0
    for i in range(0, len(row), LANES):
        lanes = lanes_above(load_or(row, i, -np.inf), floor)
        while lanes:
            column, lanes = i + lowest_bit(lanes), lanes & (lanes - 1)
            if row[column] > best[last]:
                place = last
                while place and best[place - 1] < row[column]:
                    best[place], columns[place] = best[place - 1], columns[place - 1]
                    place -= 1
                best[place], columns[place] = row[column], column
                floor = max(floor, best[last])
