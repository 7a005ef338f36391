"""The search's back-pointers, and the hypotheses that they spell."""

from typing import NamedTuple

import numpy as np

from nmt.values.arrays import Floats, Indices
from nmt.values.pieces import END


class Hypothesis(NamedTuple):
    pieces: list[int]  # the last is END
    score: float
    attention: Floats  # [T, S], with the batch's padding in S
    after_loop: bool = False  # whether a first search found one that repeated itself
    log_probability: float | None = None  # of all its pieces, unless a guide has blurred it


class Endings(NamedTuple):
    """Each sentence's best finished hypotheses, best first. All are [B, n]."""

    score: Floats
    length: Indices  # 0 where there is none
    row: Indices  # that wrote END

    @classmethod
    def none_yet(cls, count: int, n_best: int) -> "Endings":
        shape = count, n_best
        return cls(np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int64), np.zeros(shape, np.int64))


class History:
    """Nothing is copied as hypotheses branch. The few that win are traced back at the end."""

    def __init__(self) -> None:
        self._steps: list[tuple[Indices, Indices, Floats]] = []

    def record(self, parents: Indices, pieces: Indices, attention: Floats) -> None:
        """For each row of a step: its row at the step before, the piece that it read, and where it looked."""
        self._steps.append((parents, pieces, attention))

    def hypotheses(self, endings: Endings) -> list[list[Hypothesis]]:
        owners, ranks = np.nonzero(endings.length)
        scores, lengths, rows = (
            endings.score[owners, ranks],
            endings.length[owners, ranks],
            endings.row[owners, ranks],
        )
        longest = lengths.max(initial=0)
        read = np.full((len(rows), longest + 1), END)
        attention = np.empty((len(rows), longest, self._steps[0][2].shape[1]), np.float32)
        for step in reversed(range(longest)):
            parents, pieces, weights = self._steps[step]
            begun = np.flatnonzero(lengths > step)
            own = rows[begun]
            read[begun, step], attention[begun, step], rows[begun] = pieces[own], weights[own], parents[own]

        results: list[list[Hypothesis]] = [[] for _ in endings.score]
        traced = zip(
            owners.tolist(), lengths.tolist(), read.tolist(), scores.tolist(), attention, strict=True
        )
        for owner, length, path, score, matrix in traced:
            results[owner].append(Hypothesis(path[1 : length + 1], score, matrix[:length]))
        return results
