"""Additive attention (Bahdanau, Cho and Bengio 2015).

e_tj = v . tanh(W s + U h_j)     how well source position j suits the decoder's state s
a_t  = softmax(e_t)              where to look
c_t  = sum_j a_tj h_j            what is seen there
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Memory(NamedTuple):
    """What any encoder hands to a decoder."""

    states: Tensor  # [B, S, M], h_1 .. h_S
    mask: Tensor  # [B, S]
    summary: Tensor  # [B, M], the whole input in one vector

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.states[rows], self.mask[rows], self.summary[rows])


class Attended(NamedTuple):
    scores: Tensor  # [B, S], e_t
    weights: Tensor  # [B, S], a_t
    context: Tensor  # [B, M], c_t


class AdditiveAttention(nn.Module):
    def __init__(self, state_size: int, memory_size: int, attention_size: int, gated: bool = False) -> None:
        super().__init__()
        self.query = nn.Linear(state_size, attention_size, bias=False)  # W
        self.key = nn.Linear(memory_size, attention_size, bias=False)  # U
        self.score = nn.Linear(attention_size, 1, bias=False)  # v
        self.gate = nn.Linear(state_size, 1) if gated else None

    def forward(self, state: Tensor, keys: Tensor, memory: Memory) -> Attended:
        """`state` is [B, H]. `keys` is `self.key(memory.states)`, [B, S, A], the same at every step."""
        scores = self.score(torch.tanh(self.query(state)[:, None] + keys)).squeeze(-1)
        scores = scores.masked_fill(~memory.mask, -torch.inf)
        weights = scores.softmax(dim=-1)
        context = (weights[:, None] @ memory.states).squeeze(1)
        if self.gate is not None:  # how much to look at all (Xu et al. 2015)
            context = torch.sigmoid(self.gate(state)) * context
        return Attended(scores, weights, context)
