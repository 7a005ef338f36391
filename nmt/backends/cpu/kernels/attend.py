"""Additive attention in one pass over each source. Twin: `nmt.model.attention`.

Sources lie end to end without padding: `keys` is [N, A], `values` is [N, M], and row r attends to
positions `spans[r, 0]` up to `spans[r, 1]`. All hypotheses of a sentence thus read one copy of it.
With coverage, the queries go on with a weight for each of the CUES, and each row has a *trail*, [2 S]: its
latest attention, and then the sum of all. With a context gate, they end with the gate before its sigmoid.

Keys and queries are kept as e^(2x), because tanh(k + q) = 1 - 2 / (e^(2k) e^(2q) + 1) is then one division.
"""

import numpy as np

from nmt.backends.cpu.kernels.activations import exp, sigmoid
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.softmax import softmax_in_place
from nmt.backends.cpu.kernels.vectors import LANES, Vector, dot, filled, lane_max, lane_sum, load, store
from nmt.base.arrays import Floats, Indices
from nmt.model import CUES

ZERO, ONE, QUARTER = np.float32(0), np.float32(1), np.float32(0.25)


@kernel
def exponentiate(rows: Floats, width: int) -> None:
    """Replace each x in the first `width` columns by e^(2x). `attend` does so to its queries."""
    for index in range(len(rows)):
        row = rows[index, :width]
        for i in range(0, width, LANES):
            store(row, i, exp(2 * load(row, i)))


@kernel
def attend(
    queries: Floats,
    keys: Floats,
    values: Floats,
    v: Floats,
    spans: Indices,
    trails: Floats,
    new_trails: Floats,
    scores: Floats,
    weights: Floats,
    contexts: Floats,
) -> None:
    """Write `contexts`, [R, M], and the real positions of `scores` and `weights`, [R, S]."""
    exponentiate(queries, len(v))
    for row in range(len(queries)):
        first, length = spans[row, 0], spans[row, 1] - spans[row, 0]
        query, weight, context = queries[row], weights[row, :length], contexts[row]
        trail, half = trails[row], trails.shape[1] // 2
        centre, skipped = _centre(trail, length), ZERO
        for j in range(length):
            score = filled(0)
            for i in range(0, len(v), LANES):
                score += load(v, i) * _tanh_of_sum(load(query, i), load(keys[first + j], i))
            total = lane_sum(score)
            if half:
                skipped, cues = _cues(trail, j, length, centre, skipped)
                for n, cue in enumerate(cues):
                    total += query[len(v) + n] * cue
            scores[row, j] = weight[j] = total
        softmax_in_place(weight)
        for j in range(min(half, length)):
            new_trails[row, j], new_trails[row, half + j] = weight[j], trail[half + j] + weight[j]
        gate = _gate(query, v)
        for i in range(0, len(context), 2 * LANES):  # two at a time, since each sum waits for the one before
            left, right = filled(0), filled(0)
            for j in range(length):
                left += weight[j] * load(values[first + j], i)
                right += weight[j] * load(values[first + j], i + LANES)
            store(context, i, gate * left)
            store(context, i + LANES, gate * right)


@kernel
def attend_backward(
    queries: Floats,
    keys: Floats,
    values: Floats,
    v: Floats,
    spans: Indices,
    trails: Floats,
    weights: Floats,
    contexts: Floats,
    d_contexts: Floats,
    d_weights: Floats,
    d_queries: Floats,
    d_keys: Floats,
    d_values: Floats,
    d_v: Floats,
) -> None:
    """Add to the last four. `d_weights` is what the weights get other than through the contexts."""
    for row in range(len(queries)):
        query, d_query, d_context = queries[row], d_queries[row], d_contexts[row]
        first, last, gate = spans[row, 0], spans[row, 1], _gate(query, v)
        through_context = dot(d_context, contexts[row])
        if _is_gated(query, v):
            d_query[-1] += (1 - gate) * through_context
        centre, skipped = _centre(trails[row], last - first), ZERO
        mean_d_weight = through_context + dot(weights[row, : last - first], d_weights[row, : last - first])
        for position in range(first, last):
            weight = weights[row, position - first]
            key, d_key, d_value = keys[position], d_keys[position], d_values[position]
            d_weight = gate * dot(d_context, values[position]) + d_weights[row, position - first]
            d_score = weight * (d_weight - mean_d_weight)
            if trails.shape[1]:
                skipped, cues = _cues(trails[row], position - first, last - first, centre, skipped)
                for n, cue in enumerate(cues):
                    d_query[len(v) + n] += d_score * cue
            for i in range(0, len(d_value), LANES):
                store(d_value, i, load(d_value, i) + gate * weight * load(d_context, i))
            for i in range(0, len(v), LANES):
                hidden = _tanh_of_sum(load(query, i), load(key, i))
                d_sum = d_score * load(v, i) * (1 - hidden * hidden)
                store(d_v, i, load(d_v, i) + d_score * hidden)
                store(d_key, i, load(d_key, i) + d_sum)
                store(d_query, i, load(d_query, i) + d_sum)


@inlined
def _tanh_of_sum(query: Vector, key: Vector) -> Vector:
    return 1 - 2 / (query * key + 1)


@inlined
def _centre(trail: Floats, length: int) -> np.float32:
    centre = ZERO
    for j in range(min(len(trail), length)):
        centre += np.float32(j) * trail[j]
    return centre


@inlined
def _cues(trail: Floats, j: int, length: int, centre: np.float32, skipped: np.float32) -> tuple:
    """What is skipped before the next position, and this one's cues."""
    half, distance = len(trail) // 2, QUARTER * (np.float32(j) - centre)
    covered = min(trail[half + j], ONE)
    return skipped + QUARTER * (ONE - covered), (
        trail[j],
        trail[j - 1] if j else ZERO,
        trail[j + 1] if j + 1 < length else ZERO,
        covered,
        min(trail[half + j - 1], ONE) if j else ONE,
        max(distance, ZERO),
        max(-distance, ZERO),
        skipped,
    )


@inlined
def _is_gated(query: Floats, v: Floats) -> bool:
    return (len(query) - len(v)) % CUES > 0


@inlined
def _gate(query: Floats, v: Floats) -> np.float32:
    return lane_max(sigmoid(filled(query[-1]))) if _is_gated(query, v) else ONE
