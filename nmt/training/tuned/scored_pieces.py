"""The pieces that a batch scores: its own, and a sample that stands for the rest (Jean et al. 2015)."""

from typing import NamedTuple

import numpy as np

from nmt.values.arrays import Floats, Indices

FEWEST_LEFT_OUT = 1000  # pieces; fewer do not save what choosing costs


class ScoredPieces(NamedTuple):
    pieces: Indices  # [C]
    shares: Floats  # [C], how many of the vocabulary's pieces each stands for
    columns: Indices  # [V], of each piece, or -1

    @classmethod
    def drawn(
        cls, certain: np.ndarray, sample: int, vocab_size: int, random: np.random.Generator
    ) -> "ScoredPieces":
        """With no `sample`, every piece is scored."""
        shares = np.zeros(vocab_size, np.float32)
        shares[certain] = 1
        rest = np.flatnonzero(shares == 0)
        if sample and len(rest) >= sample + FEWEST_LEFT_OUT:
            shares[random.choice(rest, sample, replace=False)] = len(rest) / sample
        else:
            shares[rest] = 1
        pieces, columns = np.flatnonzero(shares), np.full(vocab_size, -1)
        columns[pieces] = np.arange(len(pieces))
        return cls(pieces, shares[pieces], columns)

    def lists(self, pieces: np.ndarray, probabilities: Floats) -> tuple[Indices, Floats]:
        """A lexicon's lists, as columns. A piece that is not scored gains nothing."""
        columns = self.columns[pieces]
        return columns.clip(min=0), probabilities * (columns >= 0)
