"""Additive attention in one pass over each source. Twin: `nmt.model.attention`.

Sources lie end to end without padding: `keys` is [N, A], `values` is [N, M], and row r attends to
positions `spans[r, 0]` up to `spans[r, 1]`. All hypotheses of a sentence thus read one copy of it.
With a context gate, the queries have one more column, which is the gate before its sigmoid.

Keys and queries are kept as e^(2x), because tanh(k + q) = 1 - 2 / (e^(2k) e^(2q) + 1) is then one division.
"""

import numpy as np

from nmt.backends.cpu.kernels.activations import exp, sigmoid
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.softmax import softmax_in_place
from nmt.backends.cpu.kernels.vectors import LANES, Vector, dot, filled, lane_max, lane_sum, load, store
from nmt.base.arrays import Floats, Indices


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
    scores: Floats,
    weights: Floats,
    contexts: Floats,
) -> None:
    """Write `contexts`, [R, M], and the real positions of `scores` and `weights`, [R, S]."""
    exponentiate(queries, len(v))
    for row in range(len(queries)):
        first, length = spans[row, 0], spans[row, 1] - spans[row, 0]
        query, weight, context = queries[row], weights[row, :length], contexts[row]
        for j in range(length):
            score = filled(0)
            for i in range(0, len(v), LANES):
                score += load(v, i) * _tanh_of_sum(load(query, i), load(keys[first + j], i))
            scores[row, j] = weight[j] = lane_sum(score)
        softmax_in_place(weight)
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
        if len(query) > len(v):
            d_query[len(v)] += (1 - gate) * through_context
        mean_d_weight = through_context + dot(weights[row, : last - first], d_weights[row, : last - first])
        for position in range(first, last):
            weight = weights[row, position - first]
            key, d_key, d_value = keys[position], d_keys[position], d_values[position]
            d_weight = gate * dot(d_context, values[position]) + d_weights[row, position - first]
            d_score = weight * (d_weight - mean_d_weight)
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
def _gate(query: Floats, v: Floats) -> np.float32:
    return lane_max(sigmoid(filled(query[len(v)]))) if len(query) > len(v) else np.float32(1)
