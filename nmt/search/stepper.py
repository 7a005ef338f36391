"""All that the search knows of a model. It speaks in arrays on the host, whatever the model runs on."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from nmt.base.arrays import Floats, Indices

NO_PIECE = -1


class Candidates(NamedTuple):
    scores: Floats  # [R, k], best first
    pieces: Indices  # [R, k]


class Distribution(Protocol):
    """The log-probability of the next piece, for each of R hypotheses."""

    def top(self, k: int) -> Candidates: ...

    def of(self, pieces: Indices) -> Floats:
        """The scores of the named pieces. Both are [R, k]."""

    def all(self) -> Floats:
        """[R, V]"""


class Step(NamedTuple):
    state: Any
    distribution: Distribution
    attention: Floats  # [R, S], or [R, 0] from a model without attention
    scores: Floats  # the same before the softmax


class Stepper(Protocol):
    def start(self, inputs: np.ndarray) -> Any:
        """A state with one row for each input. For text, `inputs` is [B, S]."""

    def step(self, state: Any, previous: Indices) -> Step:
        """Extend each row by its piece in `previous`, [R]."""

    def reorder(self, state: Any, rows: Indices) -> Any:
        """The state that holds the given rows, [R]. A row may be repeated or left out."""


class NetworkStepper(Stepper, Protocol):
    """One network, of which word links ask one more thing."""

    def narrow(self, state: Any, rows: Indices, positions: Indices) -> Any:
        """Like `reorder`, but each row can attend only to its own source position."""


class DenseDistribution(NamedTuple):
    scores: Floats  # [R, V]

    def top(self, k: int) -> Candidates:
        k = min(k, self.scores.shape[1])
        pieces = np.argpartition(self.scores, -k, axis=1)[:, -k:]
        return _best_of(self.of(pieces), pieces, k)

    def of(self, pieces: Indices) -> Floats:
        return self.scores[np.arange(len(pieces))[:, None], pieces]

    def all(self) -> Floats:
        return self.scores


class SteeredDistribution(NamedTuple):
    """One in which a few pieces gain or lose."""

    plain: Distribution
    gains: Callable[[Indices], Floats]  # of the named pieces; both are [R, k]
    spare: int  # how many more candidates to look at than are asked for

    def top(self, k: int) -> Candidates:
        scores, pieces = self.plain.top(k + self.spare)
        return _best_of(scores + self.gains(pieces), pieces, k)

    def of(self, pieces: Indices) -> Floats:
        return self.plain.of(pieces) + self.gains(pieces)

    def all(self) -> Floats:
        scores = self.plain.all()
        return scores + self.gains(np.indices(scores.shape)[1])


def _best_of(scores: Floats, pieces: Indices, k: int) -> Candidates:
    best = np.arange(len(scores))[:, None], (-scores).argsort(axis=1, kind="stable")[:, :k]
    return Candidates(scores[best], pieces[best])
