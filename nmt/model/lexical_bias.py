"""A lexicon's say in the next piece (Arthur, Neubig and Nakamura 2016).

Each source piece lists a few target pieces with their probabilities, from the word links of the corpus.
Attention mixes those lists, and the logarithm of the mixture is added to the logits. A rare word is then
right after one sighting, and a piece that lists itself is copied.
"""

import torch
from torch import Tensor, nn

from nmt.model import FLOOR, GLANCE
from nmt.settings.definition import LEXICON_CHOICES


class LexicalBias(nn.Module):
    pieces: Tensor  # [V, K]
    probabilities: Tensor  # [V, K]

    def __init__(self, vocab_size: int, feature_size: int) -> None:
        super().__init__()
        self.register_buffer("pieces", torch.zeros(vocab_size, LEXICON_CHOICES, dtype=torch.int32))
        self.register_buffer("probabilities", torch.zeros(vocab_size, LEXICON_CHOICES))
        self.gate = nn.Linear(feature_size, 1)
        nn.init.zeros_(self.gate.weight)

    def trust(self, features: Tensor) -> Tensor:
        """[..., 1], from 0 to 2: a noun should follow the lexicon, and an article should not."""
        return 2 * torch.sigmoid(self.gate(features).float())

    def forward(self, features: Tensor, weights: Tensor, source: Tensor) -> Tensor:
        """[B, T, V], from [B, T, E], the attention, [B, T, S], and the source's pieces, [B, S]."""
        amounts = (weights.float() - GLANCE).relu()[..., None] * self.probabilities[source][:, None]
        places = self.pieces[source][:, None].long().expand_as(amounts)
        mixture = amounts.new_zeros(*weights.shape[:2], len(self.pieces)).scatter_add(
            2, places.flatten(2), amounts.flatten(2)
        )
        return self.trust(features) * torch.log1p(mixture / FLOOR)
