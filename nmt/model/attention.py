"""Attention. Its kinds differ only in the score.

e_tj = score(s, h_j)             how well source position j suits the decoder's state s
a_t  = softmax(e_t)              where to look
c_t  = sum_j a_tj h_j            what is seen there
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nmt.model.coverage import Coverage
from nmt.model.own_classes import class_named
from nmt.settings.definition import ModelSettings


class Memory(NamedTuple):
    """What any encoder hands to a decoder."""

    states: Tensor  # [B, S, M], h_1 .. h_S
    mask: Tensor  # [B, S]
    summary: Tensor  # [B, M], the whole input in one vector
    trail: Tensor | None = None  # [B, 2, S], which a decoder with coverage adds

    def select(self, rows: Tensor) -> "Memory":
        trail = None if self.trail is None else self.trail[rows]
        return Memory(self.states[rows], self.mask[rows], self.summary[rows], trail)


class Attended(NamedTuple):
    scores: Tensor  # [B, S], e_t
    weights: Tensor  # [B, S], a_t
    context: Tensor  # [B, M], c_t


class Attention(nn.Module):
    def __init__(self, state_size: int, memory_size: int, attention_size: int) -> None:
        super().__init__()
        self.gate: nn.Linear | None = None
        self.coverage: Coverage | None = None

    def keys_of(self, states: Tensor) -> Tensor:
        """The part of the score that is the same at every step, [B, S, A], from h_j, [B, S, M]."""
        return states

    def scores(self, state: Tensor, keys: Tensor) -> Tensor:
        """e_t, [B, S], from s, [B, H], and the keys."""
        raise NotImplementedError

    def forward(self, state: Tensor, keys: Tensor, memory: Memory) -> Attended:
        scores = self.scores(state, keys)
        if self.coverage and memory.trail is not None:
            scores = scores + self.coverage(state, memory.trail)
        scores = scores.masked_fill(~memory.mask, -torch.inf)
        weights = scores.softmax(dim=-1)
        context = (weights[:, None] @ memory.states).squeeze(1)
        if self.gate is not None:  # how much to look at all (Xu et al. 2015)
            context = torch.sigmoid(self.gate(state)) * context
        return Attended(scores, weights, context)


class AdditiveAttention(Attention):
    """e_tj = v . tanh(W s + U h_j)    (Bahdanau, Cho and Bengio 2015)"""

    def __init__(self, state_size: int, memory_size: int, attention_size: int) -> None:
        super().__init__(state_size, memory_size, attention_size)
        self.query = nn.Linear(state_size, attention_size, bias=False)  # W
        self.key = nn.Linear(memory_size, attention_size, bias=False)  # U
        self.score = nn.Linear(attention_size, 1, bias=False)  # v

    def keys_of(self, states: Tensor) -> Tensor:
        return self.key(states)

    def scores(self, state: Tensor, keys: Tensor) -> Tensor:
        return self.score(torch.tanh(self.query(state)[:, None] + keys)).squeeze(-1)


class DotAttention(Attention):
    """e_tj = s . h_j    (Luong, Pham and Manning 2015)"""

    def scores(self, state: Tensor, keys: Tensor) -> Tensor:
        return (keys @ state[:, :, None]).squeeze(-1)


class GeneralAttention(DotAttention):
    """e_tj = s . W h_j    (the same paper)"""

    def __init__(self, state_size: int, memory_size: int, attention_size: int) -> None:
        super().__init__(state_size, memory_size, attention_size)
        self.key = nn.Linear(memory_size, state_size, bias=False)  # W

    def keys_of(self, states: Tensor) -> Tensor:
        return self.key(states)


ATTENTIONS: dict[str, type[Attention]] = {
    "additive": AdditiveAttention,
    "dot": DotAttention,
    "general": GeneralAttention,
}


def attention_for(settings: ModelSettings, memory_size: int) -> Attention:
    kind = class_named(settings.attention, ATTENTIONS)
    attention = kind(settings.decoder_size, memory_size, settings.attention_size)
    if settings.context_gate:
        attention.gate = nn.Linear(settings.decoder_size, 1)
    if settings.coverage:
        attention.coverage = Coverage(settings.decoder_size)
    return attention
