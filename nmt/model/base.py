"""What the networks of all tasks have: tables of embeddings, and dropout that training can scale."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.settings.definition import ModelSettings


class BaseNetwork(nn.Module):
    def __init__(self, settings: ModelSettings, vocab_size: int, widths: Sequence[int]) -> None:
        """There is a table of embeddings for each of `widths`."""
        super().__init__()
        self.settings = settings
        # Small rows suit the output layer. As inputs they are scaled up to a variance of one.
        self.input_scale = settings.embedding_size**0.5
        self.embeddings = nn.ParameterList(torch.randn(vocab_size, width) / width**0.5 for width in widths)
        self.dropout = nn.Dropout(settings.dropout or 0.0)
        self.word_dropout = settings.word_dropout or 0.0

    def use_dropout(self, share: float) -> None:
        """Set every rate to a share of the settings' own."""
        self.word_dropout = share * (self.settings.word_dropout or 0.0)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = share * (self.settings.dropout or 0.0)

    def embed(self, pieces: Tensor, embedding: Tensor) -> Tensor:
        """[...] to [..., E]."""
        embedded = functional.embedding(pieces, embedding) * self.input_scale
        if self.training and self.word_dropout:
            kept = torch.rand(pieces.shape, device=pieces.device) >= self.word_dropout
            embedded = embedded * kept[..., None]
        return self.dropout(embedded)
