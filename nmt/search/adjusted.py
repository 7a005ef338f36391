"""A distribution in which a few pieces of each row gain or lose."""

from typing import NamedTuple

import numpy as np

from nmt.values.arrays import Floats, Indices
from nmt.values.stepper import Candidates, Distribution, best_of

NO_PIECE = -1


class Adjusted(NamedTuple):
    plain: Distribution
    pieces: Indices  # [R, C], filled up with NO_PIECE
    gains: Floats  # [R, C]
    spare: int  # how many more candidates to look at than are asked for
    shift: Floats | float = 0.0  # [R, 1], for every piece of the row

    def top(self, k: int) -> Candidates:
        scores, pieces = self.plain.top(k + self.spare)
        return best_of(self._adjusted(scores, pieces), pieces, k)

    def of(self, pieces: Indices) -> Floats:
        return self._adjusted(self.plain.of(pieces), pieces)

    def all(self) -> Floats:
        scores = self.plain.all()
        return self._adjusted(scores, np.arange(scores.shape[1])[None])

    def _adjusted(self, scores: Floats, pieces: Indices) -> Floats:
        is_named = pieces[:, :, None] == self.pieces[:, None, :]  # [R, k, C]
        return scores + (np.where(is_named, self.gains[:, None, :], 0).sum(axis=2) + self.shift)
