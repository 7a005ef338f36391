"""The decoder's lowest layer over whole sentences, with its backward pass by hand. Twin: `Decoder.recur`.

One loop serves both wirings. The conditional one runs a first cell to get the state that attends, which
is called `middle` here. In Bahdanau's, `middle` is simply the previous state.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nmt.backends.cpu.backward.linear import array, bias_gradient, weight_gradient
from nmt.backends.cpu.backward.packed_layers import state_gradients
from nmt.backends.cpu.kernels.attend import attend, attend_backward, exponentiate
from nmt.backends.cpu.kernels.compiler import kernel
from nmt.backends.cpu.kernels.gates import update, update_backward
from nmt.backends.cpu.kernels.products import Panels, add_product, panels_of, repeated
from nmt.backends.cpu.kernels.recurrence import Packing, room_for_states, rows_of_step
from nmt.base.arrays import Floats, Indices
from nmt.model import CUES


class Matrices(NamedTuple):
    first_state: Panels
    query: Panels
    context: Panels
    state: Panels


class Values(NamedTuple):
    """All that the loop reads or writes, or the gradients of the same."""

    keys: Floats
    memory: Floats
    v: Floats
    weights: Floats
    first_from_input: Floats  # these three have no rows in Bahdanau's wiring
    first_from_state: Floats
    middle: Floats
    queries: Floats
    contexts: Floats
    from_input: Floats
    from_state: Floats
    states: Floats
    trails: Floats  # these have no gradient


@kernel
def _forward(starts: Indices, spans: Indices, panels: Matrices, x: Values) -> None:
    for step in range(len(starts) - 1):
        now, before, after = rows_of_step(starts, step)
        middle = previous = x.states[before]
        if len(x.middle):
            middle = x.middle[now]
            add_product(previous, panels.first_state, x.first_from_state[now])
            update(x.first_from_input[now], x.first_from_state[now], previous, middle)
        add_product(middle, panels.query, x.queries[now])
        attend(
            x.queries[now], x.keys, x.memory, x.v, spans, x.trails[before], x.trails[after],
            x.weights[now], x.weights[now], x.contexts[now],
        )  # fmt: skip
        add_product(x.contexts[now], panels.context, x.from_input[now])
        add_product(middle, panels.state, x.from_state[now])
        update(x.from_input[now], x.from_state[now], middle, x.states[after])


@kernel
def _backward(starts: Indices, spans: Indices, panels: Matrices, x: Values, d: Values) -> None:
    for step in range(len(starts) - 2, -1, -1):
        now, before, after = rows_of_step(starts, step)
        middle, d_middle = x.states[before], d.states[before]
        if len(x.middle):
            middle, d_middle = x.middle[now], d.middle[now]
        update_backward(
            x.from_input[now], x.from_state[now], middle,
            d.states[after], d.from_input[now], d.from_state[now], d_middle,
        )  # fmt: skip
        add_product(d.from_state[now], panels.state, d_middle)
        add_product(d.from_input[now], panels.context, d.contexts[now])
        attend_backward(
            x.queries[now], x.keys, x.memory, x.v, spans, x.trails[before], x.weights[now], x.contexts[now],
            d.contexts[now], d.weights[now], d.queries[now], d.keys, d.memory, d.v,
        )  # fmt: skip
        add_product(d.queries[now], panels.query, d_middle)
        if len(x.middle):
            update_backward(
                x.first_from_input[now], x.first_from_state[now], x.states[before],
                d_middle, d.first_from_input[now], d.first_from_state[now], d.states[before],
            )  # fmt: skip
            add_product(d.first_from_state[now], panels.first_state, d.states[before])


class AttentiveRecurrence(torch.autograd.Function):
    """Gives each step's output, [N, H], and context, [N, M], and attention, [N, S], by step.

    `from_input`, [N, G], is the second cell's bias, and in Bahdanau's wiring its product with the embedding
    too. `spans` and `first_states` are longest first. The last three are None in Bahdanau's wiring.
    """

    @staticmethod
    def forward(
        ctx: Any,
        bfloat16: bool,
        packing: Packing,
        spans: Indices,
        keys: Tensor,
        memory: Tensor,
        first_states: Tensor,
        from_input: Tensor,
        v: Tensor,
        query_weight: Tensor,
        query_bias: Tensor,
        context_weight: Tensor,
        state_weight: Tensor,
        state_bias: Tensor,
        first_from_input: Tensor | None,
        first_weight: Tensor | None,
        first_bias: Tensor | None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        rows, width, has_trails = len(from_input), np.diff(spans).max(), len(query_weight) >= len(v) + CUES
        if first_from_input is None or first_weight is None or first_bias is None:
            first_from_input, first_weight, first_bias = from_input[:0], state_weight[:1], state_bias
        x = Values(
            keys=array(keys).copy(),
            memory=array(memory),
            v=array(v),
            weights=np.zeros((rows, width), np.float32),
            first_from_input=array(first_from_input),
            first_from_state=repeated(array(first_bias), len(first_from_input)),
            middle=np.empty((len(first_from_input), first_states.shape[1]), np.float32),
            queries=repeated(array(query_bias), rows),
            contexts=np.empty((rows, memory.shape[1]), np.float32),
            from_input=np.array(from_input.detach().numpy(), order="C"),
            from_state=repeated(array(state_bias), rows),
            states=room_for_states(array(first_states), rows),
            trails=np.zeros((packing.count + rows, 2 * width * has_trails), np.float32),
        )
        exponentiate(x.keys, len(x.v))
        matrices = [array(matrix) for matrix in (first_weight, query_weight, context_weight, state_weight)]
        panels = Matrices(*(panels_of(matrix.T, bfloat16, packing.count) for matrix in matrices))
        _forward(packing.starts, spans, panels, x)
        ctx.kept = bfloat16, packing, spans, matrices, x
        outputs = x.states[packing.count :, : state_weight.shape[1]]
        return torch.from_numpy(outputs), torch.from_numpy(x.contexts), torch.from_numpy(x.weights)

    @staticmethod
    def backward(
        ctx: Any, d_outputs: Tensor, d_contexts: Tensor, d_weights: Tensor
    ) -> tuple[Tensor | None, ...]:
        bfloat16, packing, spans, matrices, x = ctx.kept
        d = Values._make(map(np.empty_like, x))._replace(
            weights=array(d_weights),
            contexts=array(d_contexts).copy(),
            states=state_gradients(x.states, d_outputs),
        )
        for total in (
            d.keys,
            d.memory,
            d.v,
            d.middle,
            d.queries,
        ):  # the loop adds to these, and writes the rest
            total.fill(0)
        panels = Matrices(*(panels_of(matrix, bfloat16, packing.count) for matrix in matrices))
        _backward(packing.starts, spans, panels, x, d)

        size = d_outputs.shape[1]
        middle = previous = x.states[packing.previous, :size]
        first_cell: tuple[Tensor | None, ...] = None, None, None
        if len(x.middle):
            middle = x.middle[:, :size]
            first_cell = (
                torch.from_numpy(d.first_from_input),
                weight_gradient(d.first_from_state, previous, bfloat16),
                bias_gradient(d.first_from_state),
            )
        return (
            None,
            None,
            None,
            *map(torch.from_numpy, (d.keys, d.memory, d.states[: packing.count], d.from_input, d.v)),
            weight_gradient(d.queries, middle, bfloat16),
            bias_gradient(d.queries),
            weight_gradient(d.from_input, x.contexts, bfloat16),
            weight_gradient(d.from_state, middle, bfloat16),
            bias_gradient(d.from_state),
            *first_cell,
        )
