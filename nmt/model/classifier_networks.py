"""Whole classifiers: the recurrent encoder over pieces or frames, a pooling, and a dense layer."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.model.base import BaseNetwork
from nmt.model.convolutions import Convolutions
from nmt.model.encoder import Encoder
from nmt.model.memory import Memory
from nmt.model.pooling import pooling_for
from nmt.settings.definition import AudioSettings, ModelSettings, Settings
from nmt.values.pieces import END, PAD


class Classified(NamedTuple):
    logits: Tensor  # [B, C]
    weights: Tensor  # [B, S]; no columns without attention
    mask: Tensor  # [B, S], the positions that were pooled


class ClassifierNetwork(BaseNetwork):
    def __init__(self, settings: ModelSettings, classes: int, vocab_size: int = 0) -> None:
        super().__init__(settings, vocab_size, [settings.embedding_size] if vocab_size else [])
        self.encoder = Encoder(settings, only_summary=settings.pooling == "last")
        self.pooling = pooling_for(settings)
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
