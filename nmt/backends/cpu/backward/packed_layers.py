"""Whole recurrent layers with no work on padding. Twins: `nn.GRU` and `nn.LSTM`, whose weights they use."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nmt.backends.cpu.backward.linear import Linear, array, bias_gradient, weight_gradient
from nmt.backends.cpu.kernels.products import panels_of, repeated
from nmt.backends.cpu.kernels.recurrence import Packing, room_for_states, run_steps, run_steps_backward
from nmt.base.arrays import Floats, Indices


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
        states, from_state = (
            room_for_states(array(first_states), len(inputs)),
            repeated(array(bias), len(inputs)),
        )
        run_steps(packing.starts, panels, inputs, from_state, states)
        ctx.kept = packing, weight, inputs, from_state, states, bfloat16
        return torch.from_numpy(states[packing.count :, : weight.shape[1]])

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        packing, weight, from_input, from_state, states, bfloat16 = ctx.kept
        d_from_input, d_from_state = np.empty_like(from_input), np.empty_like(from_state)
        d_states = state_gradients(states, d_outputs)
        panels = panels_of(array(weight), bfloat16, packing.count)
        run_steps_backward(
            packing.starts, panels, from_input, from_state, states, d_from_input, d_from_state, d_states
        )
        return (
            None,
            torch.from_numpy(d_from_input),
            torch.from_numpy(d_states[: packing.count]),
            weight_gradient(d_from_state, states[packing.previous, : weight.shape[1]], bfloat16),
            bias_gradient(d_from_state),
            None,
        )


class CellWeights(NamedTuple):
    """Of a decoder's cell, or of one direction of an encoder's layer."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor
    bias_hh: Tensor

    @classmethod
    def of(cls, module: nn.Module, suffix: str = "") -> "CellWeights":
        return cls._make(module.get_parameter(name + suffix) for name in cls._fields)


def one_way(
    weights: CellWeights, packing: Packing, inputs: Tensor, first_states: Tensor, bfloat16: bool
) -> Tensor:
    """`inputs` and the result are by step."""
    from_input = Linear.apply(inputs, weights.weight_ih, weights.bias_ih, bfloat16)
    return Recurrence.apply(packing, from_input, first_states, weights.weight_hh, weights.bias_hh, bfloat16)


def both_ways(layer: nn.Module, inputs: Tensor, packing: Packing, bfloat16: bool) -> Tensor:
    """`inputs` and the result are by sentence."""
    outputs = []
    for order, suffix in (packing.rightward, "_l0"), (packing.leftward, "_l0_reverse"):
        weights = CellWeights.of(layer, suffix)
        width = weights.weight_hh.shape[1] * (2 if isinstance(layer, nn.LSTM) else 1)
        by_step = one_way(
            weights, packing, rows_of(inputs, order), torch.zeros(packing.count, width), bfloat16
        )
        outputs.append(rows_of(by_step, np.argsort(order)))
    return torch.cat(outputs, dim=-1)


def read_layer(layer: nn.Module, inputs: Tensor, lengths: Tensor) -> Tensor:
    """Twin: `nmt.model.encoder.read_layer`."""
    count, positions, _ = inputs.shape
    real = np.flatnonzero(np.arange(positions) < lengths.numpy()[:, None])
    rows = rows_of(inputs.flatten(end_dim=1), real).float()
    states = both_ways(layer, rows, Packing(lengths.numpy()), torch.is_autocast_enabled("cpu"))
    spread = torch.zeros(count * positions, states.shape[1]).index_copy(0, torch.from_numpy(real), states)
    return spread.view(count, positions, -1)


def rows_of(values: Tensor, rows: Indices) -> Tensor:
    return values.index_select(0, torch.from_numpy(np.ascontiguousarray(rows)))
