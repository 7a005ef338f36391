"""A GRU or LSTM layer's recurrence, as autograd sees it. Twins: `nn.GRU` and `nn.LSTM`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.ops.packing import Packing
from nmt.ops.panels import panels_of
from nmt.ops.recurrence import run_steps, run_steps_backward
from nmt.training.tuned.linear import array, bias_gradient, weight_gradient
from nmt.values.arrays import Floats


def state_gradients(states: Floats, d_outputs: Tensor) -> Floats:
    """Like `states`, [B + N, ...], with the gradient of each output h in its place."""
    d_states = np.zeros_like(states)
    d_states[-len(d_outputs) :, : d_outputs.shape[1]] = array(d_outputs)
    return d_states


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
        run_steps_backward(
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
