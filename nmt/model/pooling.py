"""Three ways to turn a memory into one vector, for a classifier."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nmt.model.memory import Memory
from nmt.settings.definition import ModelSettings


class Pooled(NamedTuple):
    weights: Tensor  # [B, S], a; no columns without attention
    context: Tensor  # [B, M], c


class AttentionPooling(nn.Module):
    def __init__(self, memory_size: int) -> None:
        super().__init__()
        self.score = nn.Linear(memory_size, 1, bias=False)  # w
        nn.init.zeros_(self.score.weight)  # it starts as the mean

    def forward(self, memory: Memory) -> Pooled:
        scores = self.score(memory.states).squeeze(-1)
        weights = scores.masked_fill(~memory.mask, -torch.inf).softmax(dim=-1)
        return Pooled(weights, (weights[:, None] @ memory.states).squeeze(1))


class LastPooling(nn.Module):
    """The state in which each direction ends."""

    def forward(self, memory: Memory) -> Pooled:
        return Pooled(memory.summary[:, :0], memory.summary)


class MeanPooling(nn.Module):
    def forward(self, memory: Memory) -> Pooled:
        total = (memory.states * memory.mask[..., None]).sum(dim=1)
        return Pooled(total[:, :0], total / memory.mask.sum(dim=1, keepdim=True))


def pooling_for(settings: ModelSettings) -> nn.Module:
    if settings.pooling == "attention":
        return AttentionPooling(2 * settings.encoder_size)
    return LastPooling() if settings.pooling == "last" else MeanPooling()
