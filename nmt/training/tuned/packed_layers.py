"""Whole recurrent layers with no work on padding. Twins: `nn.GRU` and `nn.LSTM`, whose weights they use."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nmt.ops.packing import Packing
from nmt.training.tuned.layer_recurrence import Recurrence
from nmt.training.tuned.linear import Linear
from nmt.values.arrays import Indices


class Direction(NamedTuple):
    """The weights of one direction of an encoder layer."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor
    bias_hh: Tensor


def directions_of(layer: nn.Module) -> list[Direction]:
    """Rightward, then leftward."""
    return [
        Direction(*(layer.get_parameter(f"{name}_l0{suffix}") for name in Direction._fields))
        for suffix in ("", "_reverse")
    ]


def one_way(
    weights: Direction, packing: Packing, inputs: Tensor, first_states: Tensor, bfloat16: bool
) -> Tensor:
    """`inputs` and the result are by step."""
    from_input = Linear.apply(inputs, weights.weight_ih, weights.bias_ih, bfloat16)
    return Recurrence.apply(packing, from_input, first_states, weights.weight_hh, weights.bias_hh, bfloat16)


def both_ways(layer: nn.Module, inputs: Tensor, packing: Packing, bfloat16: bool) -> Tensor:
    """`inputs` and the result are by sentence."""
    outputs = []
    for order, weights in zip((packing.rightward, packing.leftward), directions_of(layer), strict=True):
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
