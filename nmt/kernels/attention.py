"""Additive attention in one pass over each source. Twin: `nmt.model.attention`.

Sources lie end to end without padding: `keys` is [N, A], `values` is [N, M], and row r attends to
positions `spans[r, 0]` up to `spans[r, 1]`. All hypotheses of a sentence thus read one copy of it.
"""

import numpy as np

from nmt.kernels.activations import tanh
from nmt.kernels.compiler import Floats, Indices, inlined, kernel
from nmt.kernels.softmax import softmax_in_place
from nmt.kernels.vectors import LANES, filled, lane_sum, load, store


@kernel
def attend(
    queries: Floats,
    keys: Floats,
    values: Floats,
    v: Floats,
    spans: Indices,
    weights: Floats,
    contexts: Floats,
) -> None:
    """Write `contexts`, [R, M], and the real positions of `weights`, [R, S]."""
    for row in range(len(queries)):
        first, length = spans[row, 0], spans[row, 1] - spans[row, 0]
        query, weight, context = queries[row], weights[row, :length], contexts[row]
        for j in range(length):
            score = filled(0)
            for i in range(0, len(v), LANES):
                score += load(v, i) * tanh(load(query, i) + load(keys[first + j], i))
            weight[j] = lane_sum(score)
        softmax_in_place(weight)
        for i in range(0, len(context), LANES):
            mixed = filled(0)
            for j in range(length):
                mixed += weight[j] * load(values[first + j], i)
            store(context, i, mixed)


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
    d_queries: Floats,
    d_keys: Floats,
    d_values: Floats,
    d_v: Floats,
) -> None:
    """Add to the last four."""
    for row in range(len(queries)):
        query, d_query, d_context = queries[row], d_queries[row], d_contexts[row]
        mean_d_weight = _dot(d_context, contexts[row])
        for position in range(spans[row, 0], spans[row, 1]):
            weight = weights[row, position - spans[row, 0]]
            key, d_key, d_value = keys[position], d_keys[position], d_values[position]
            d_score = weight * (_dot(d_context, values[position]) - mean_d_weight)
            for i in range(0, len(d_value), LANES):
                store(d_value, i, load(d_value, i) + weight * load(d_context, i))
            for i in range(0, len(v), LANES):
                hidden = tanh(load(query, i) + load(key, i))
                d_sum = d_score * load(v, i) * (1 - hidden * hidden)
                store(d_v, i, load(d_v, i) + d_score * hidden)
                store(d_key, i, load(d_key, i) + d_sum)
                store(d_query, i, load(d_query, i) + d_sum)


@inlined
def _dot(left: Floats, right: Floats) -> np.float32:
    total = filled(0)
    for i in range(0, len(left), LANES):
        total += load(left, i) * load(right, i)
    return lane_sum(total)
