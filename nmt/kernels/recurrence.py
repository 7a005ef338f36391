"""A GRU or LSTM over whole sentences, with its backward pass by hand. Twins: `nn.GRU` and `nn.LSTM`.

Only the product with the previous state has to wait for the previous step. The product with the input is
made beforehand, and each weight's gradient afterwards, as one large product over all steps.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.kernels.cells import update, update_backward
from nmt.kernels.compiler import Floats, Indices, inlined, kernel
from nmt.kernels.linear import array, bias_gradient, repeated, weight_gradient
from nmt.kernels.packing import Packing
from nmt.kernels.panels import Panels, panels_of
from nmt.kernels.products import add_product


@inlined
def rows_of_step(starts: Indices, step: int) -> tuple[slice, slice, slice]:
    """The step's rows among the N, and its states before and after among the B + N."""
    count, first, last = starts[1], starts[step], starts[step + 1]
    before = count + starts[step - 1] if step else 0
    return slice(first, last), slice(before, before + last - first), slice(count + first, count + last)


@kernel
def _forward(starts: Indices, panels: Panels, from_input: Floats, from_state: Floats, states: Floats) -> None:
    for step in range(len(starts) - 1):
        now, before, after = rows_of_step(starts, step)
        add_product(states[before], panels, from_state[now])
        update(from_input[now], from_state[now], states[before], states[after])


@kernel
def _backward(
    starts: Indices,
    panels: Panels,
    from_input: Floats,
    from_state: Floats,
    states: Floats,
    d_from_input: Floats,
    d_from_state: Floats,
    d_states: Floats,
) -> None:
    for step in range(len(starts) - 2, -1, -1):
        now, before, after = rows_of_step(starts, step)
        update_backward(
            from_input[now],
            from_state[now],
            states[before],
            d_states[after],
            d_from_input[now],
            d_from_state[now],
            d_states[before],
        )
        add_product(d_from_state[now], panels, d_states[before])


def room_for_states(first_states: Floats, rows: int) -> Floats:
    states = np.empty((len(first_states) + rows, first_states.shape[1]), np.float32)
    states[: len(first_states)] = first_states
    return states


def state_gradients(states: Floats, d_outputs: Tensor) -> Floats:
    """Like `states`, [B + N, ...], with the gradient of each output h in its place."""
    d_states = np.zeros_like(states)
    d_states[-len(d_outputs) :, : d_outputs.shape[1]] = array(d_outputs)
    return d_states


def run_steps(
    packing: Packing, from_input: Floats, first_states: Floats, panels: Panels, bias: Floats
) -> tuple[Floats, Floats]:
    """The first states and then all later ones, [B + N, ...], and each step's product with its state."""
    states, from_state = room_for_states(first_states, len(from_input)), repeated(bias, len(from_input))
    _forward(packing.starts, panels, from_input, from_state, states)
    return states, from_state


class Recurrence(torch.autograd.Function):
    """`from_input`, [N, G], and the outputs, [N, H], are by step. `first_states` are longest first."""

    @staticmethod
    def forward(
        ctx: Any,
        packing: Packing,
        from_input: Tensor,
        first_states: Tensor,
        weight: Tensor,
        bias: Tensor,
        bfloat16: bool,
    ) -> Tensor:
        inputs, panels = array(from_input), panels_of(array(weight).T, bfloat16, packing.count)
        states, from_state = run_steps(packing, inputs, array(first_states), panels, array(bias))
        ctx.kept = packing, weight, inputs, from_state, states, bfloat16
        return torch.from_numpy(states[packing.count :, : weight.shape[1]])

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        packing, weight, from_input, from_state, states, bfloat16 = ctx.kept
        d_from_input, d_from_state = np.empty_like(from_input), np.empty_like(from_state)
        d_states = state_gradients(states, d_outputs)
        _backward(
            packing.starts,
            panels_of(array(weight), bfloat16, packing.count),
            from_input,
            from_state,
            states,
            d_from_input,
            d_from_state,
            d_states,
        )
        return (
            None,
            torch.from_numpy(d_from_input),
            torch.from_numpy(d_states[: packing.count]),
            weight_gradient(d_from_state, states[packing.previous, : weight.shape[1]], bfloat16),
            bias_gradient(d_from_state),
            None,
        )
