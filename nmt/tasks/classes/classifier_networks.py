"""Whole classifiers: the recurrent encoder over pieces or frames, a pooling, and a dense layer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.base.pieces import END, PAD
from nmt.model.attention import Memory
from nmt.model.encoder import Encoder
from nmt.model.network import BaseNetwork
from nmt.settings.definition import PLANES, AudioSettings, ModelSettings, Settings

STRETCH = 2000  # frames; a longer clip is convolved in parts, which bounds the memory


class Convolutions(nn.Module):
    """Those of the 3-D ACRNN (Chen, He, Yang and Zhang 2018): 5 frames x 3 bands, and one 2 x 2 pooling."""

    def __init__(self, channels: Sequence[int], bands: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, outputs, (5, 3), padding=(2, 1))
            for inputs, outputs in pairwise([PLANES, *channels])
        )
        self.size = channels[-1] * -(-bands // 2)

    def forward(self, frames: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S, F], with zeros for padding, to [B, S / 2, size] and its mask."""
        parts = zip(frames.split(STRETCH, dim=1), mask.split(STRETCH, dim=1), strict=True)
        return torch.cat([self._convolve(*part) for part in parts], dim=1), mask[:, ::2]

    def _convolve(self, frames: Tensor, mask: Tensor) -> Tensor:
        # Each layer sees zeros past a clip's end, and whole pairs are pooled, so padding changes nothing.
        planes = functional.pad(frames, (0, 0, 0, frames.shape[1] % 2)).unflatten(-1, (PLANES, -1))
        maps = planes.transpose(1, 2).contiguous(memory_format=torch.channels_last)  # [B, 3, S, bands]
        maps = functional.max_pool2d(self.layers[0](maps), 2, ceil_mode=True).relu()
        for layer in self.layers[1:]:
            maps = layer(maps * mask[:, None, ::2, None]).relu()
        return maps.permute(0, 2, 3, 1).flatten(start_dim=2)


class Pooled(NamedTuple):
    """A memory, turned into one vector."""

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


class Classified(NamedTuple):
    logits: Tensor  # [B, C]
    weights: Tensor  # [B, S]; no columns without attention
    mask: Tensor  # [B, S], the positions that were pooled


class ClassifierNetwork(BaseNetwork):
    def __init__(self, settings: ModelSettings, classes: int, vocab_size: int = 0) -> None:
        super().__init__(settings, vocab_size, [settings.embedding_size] if vocab_size else [])
        self.encoder = Encoder(settings, only_summary=settings.pooling == "last")
        self.pooling: nn.Module
        if settings.pooling == "attention":
            self.pooling = AttentionPooling(self.encoder.memory_size)
        else:
            self.pooling = LastPooling() if settings.pooling == "last" else MeanPooling()
        self.dense = nn.Linear(self.encoder.memory_size, settings.dense_size)
        self.output = nn.Linear(settings.dense_size, classes)

    def encode(self, source: Tensor) -> Memory:
        raise NotImplementedError

    def forward(self, source: Tensor) -> Classified:
        memory = self.encode(source)
        weights, context = self.pooling(memory)
        hidden = functional.leaky_relu(self.dense(self.dropout(context)))
        return Classified(self.output(hidden).float(), weights, memory.mask)


class TextClassifierNetwork(ClassifierNetwork):
    """Its embedding and encoder have the names and shapes of a translation network's."""

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S]."""
        memory = self.encoder(self.embed(source, self.embeddings[0]), source != PAD)
        # A weight on the end marker would point at no word.
        return memory._replace(mask=memory.mask & (source != END))


class SpeechClassifierNetwork(ClassifierNetwork):
    mean: Tensor  # [F], of the training frames
    deviation: Tensor  # [F]

    def __init__(self, settings: ModelSettings, classes: int, audio: AudioSettings) -> None:
        super().__init__(settings, classes)
        if audio.feature_size is None:
            raise ValueError("audio.feature_size is unset")
        self.register_buffer("mean", torch.zeros(audio.feature_size))
        self.register_buffer("deviation", torch.ones(audio.feature_size))
        self.convolutions = Convolutions(audio.channels, audio.bands) if audio.features == "log-mel" else None
        size = self.convolutions.size if self.convolutions else audio.feature_size
        self.projection = nn.Linear(size, settings.embedding_size)
        self.norm = nn.LayerNorm(settings.embedding_size)

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S, F], filled up with NaN."""
        mask = ~source[..., 0].isnan()
        frames = ((source.float() - self.mean) / self.deviation).nan_to_num_()
        if self.convolutions:
            frames, mask = self.convolutions(frames, mask)
        return self.encoder(self.dropout(self.norm(self.projection(frames))), mask)


def classifier_for(settings: Settings, vocab_size: int) -> ClassifierNetwork:
    if not settings.data.classes:
        raise ValueError("data.classes is unset")
    if settings.audio.features:
        return SpeechClassifierNetwork(settings.model, len(settings.data.classes), settings.audio)
    return TextClassifierNetwork(settings.model, len(settings.data.classes), vocab_size)
