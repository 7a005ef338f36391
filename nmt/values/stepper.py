"""All that the search knows of a model. Tuned kernels and constraints fit behind the same three methods."""

from typing import Any, NamedTuple, Protocol

from torch import Tensor


class Candidates(NamedTuple):
    scores: Tensor  # [R, k], best first
    pieces: Tensor  # [R, k]


class Distribution(Protocol):
    """The log-probability of the next piece, for each of R hypotheses."""

    def top(self, k: int) -> Candidates: ...

    def of(self, pieces: Tensor) -> Tensor:
        """The scores of the named pieces. Both are [R, k]."""

    def all(self) -> Tensor:
        """[R, V]"""


class Step(NamedTuple):
    state: Any
    distribution: Distribution
    attention: Tensor  # [R, S], or [R, 0] from a model without attention


class Stepper(Protocol):
    def start(self, inputs: Tensor) -> Any:
        """A state with one row for each input. For text, `inputs` is [B, S]."""

    def step(self, state: Any, previous: Tensor) -> Step:
        """Extend each row by its piece in `previous`, [R]."""

    def reorder(self, state: Any, rows: Tensor) -> Any:
        """The state that holds the given rows, [R]. A row may be repeated or left out."""


class DenseDistribution(NamedTuple):
    scores: Tensor  # [R, V]

    def top(self, k: int) -> Candidates:
        return Candidates(*self.scores.topk(min(k, self.scores.shape[1])))

    def of(self, pieces: Tensor) -> Tensor:
        return self.scores.gather(1, pieces)

    def all(self) -> Tensor:
        return self.scores
