"""A GRU or an LSTM cell behind one interface."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nmt.settings.definition import CellKind


class Recurrent(NamedTuple):
    step: type[nn.GRUCell | nn.LSTMCell | nn.RNNCell]  # for the decoder, which attends between steps
    sequence: type[nn.GRU | nn.LSTM | nn.RNN]  # for the encoder


CELLS: dict[str, Recurrent] = {"gru": Recurrent(nn.GRUCell, nn.GRU), "lstm": Recurrent(nn.LSTMCell, nn.LSTM)}


class Cell(nn.Module):
    """The state is one tensor: a GRU's h, [B, H], or an LSTM's h and c side by side, [B, 2 H]."""

    def __init__(self, kind: CellKind, input_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.is_lstm = kind == "lstm"
        self.gates = CELLS[kind].step(input_size, size)

    def forward(self, inputs: Tensor, state: Tensor) -> Tensor:
        if self.is_lstm:
            return torch.cat(self.gates(inputs, state.chunk(2, dim=-1)), dim=-1)
        return self.gates(inputs, state)

    def first_state(self, output: Tensor) -> Tensor:
        """The state whose h is `output`, [B, H]."""
        return torch.cat([output, torch.zeros_like(output)], dim=-1) if self.is_lstm else output

    def output(self, state: Tensor) -> Tensor:
        """The state's h, [B, H]."""
        return state[:, : self.size]
