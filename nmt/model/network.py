"""The whole translation network: embeddings, encoder, decoder and output layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.config import ModelSettings
from nmt.model.decoder import DECODERS, Decoded
from nmt.model.encoder import Encoder
from nmt.model.memory import Memory
from nmt.special_pieces import PAD, START


class TranslationNetwork(nn.Module):
    """Sentences are rows of piece numbers that close with END, and are filled up with PAD."""

    def __init__(self, settings: ModelSettings, vocab_size: int) -> None:
        super().__init__()
        self.settings = settings
        # Small rows suit the output layer. As inputs they are scaled up to a variance of one.
        self.input_scale = settings.embedding_size**0.5
        self.embeddings = nn.ParameterList(
            torch.randn(vocab_size, settings.embedding_size) / self.input_scale
            for _ in range(1 if settings.tie_embeddings else 3)
        )
        self.output_bias = nn.Parameter(torch.zeros(vocab_size))
        self.encoder = Encoder(settings)
        self.decoder = DECODERS[settings.decoder](settings, self.encoder.memory_size)
        self.dropout = nn.Dropout(settings.dropout or 0.0)
        if settings.decoder == "no-attention":  # it reads only the summary, so these get no gradient
            self.encoder.shortcut.requires_grad_(False)
            self.encoder.norm.requires_grad_(False)

    @property
    def source_embedding(self) -> Tensor:
        return self.embeddings[0]

    @property
    def target_embedding(self) -> Tensor:
        return self.embeddings[0 if self.settings.tie_embeddings else 1]

    @property
    def output_embedding(self) -> Tensor:
        return self.embeddings[-1]

    def embed(self, pieces: Tensor, embedding: Tensor) -> Tensor:
        """[...] to [..., E]."""
        embedded = functional.embedding(pieces, embedding) * self.input_scale
        if self.training and self.settings.word_dropout:
            kept = torch.rand(pieces.shape, device=pieces.device) >= self.settings.word_dropout
            embedded = embedded * kept[..., None]
        return self.dropout(embedded)

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S]."""
        return self.encoder(self.embed(source, self.source_embedding), source != PAD)

    def logits(self, features: Tensor) -> Tensor:
        """[..., E] to [..., V]."""
        return functional.linear(features, self.output_embedding, self.output_bias)

    def forward(self, source: Tensor, target: Tensor) -> Decoded:
        """Predict each piece of `target`, [B, T], from `source`, [B, S], and the pieces before it."""
        return self.decoder(self.embed(shifted(target), self.target_embedding), self.encode(source))

    def loss(self, source: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
        """The cross-entropy, summed over the target's pieces."""
        logits = self.logits(self(source, target).features).flatten(end_dim=1)
        return functional.cross_entropy(
            logits.float(),
            target.flatten(),
            ignore_index=PAD,
            label_smoothing=label_smoothing,
            reduction="sum",
        )


def shifted(target: Tensor) -> Tensor:
    """The piece before each of `target`'s, [B, T]."""
    return functional.pad(target[:, :-1], (1, 0), value=START)
