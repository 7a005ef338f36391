"""What a user can choose about a search."""

from dataclasses import dataclass

from nmt.base.errors import NmtError

WIDEST_BEAM = 1000


@dataclass(frozen=True)
class SearchOptions:
    beam: int = 5
    n_best: int = 1
    length_penalty: float | None = None  # in the place of the model's own

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= WIDEST_BEAM:
            raise NmtError(f"The beam cannot be {self.beam}. Give --beam from 1 to {WIDEST_BEAM}.")
        if not 1 <= self.n_best <= self.beam:
            raise NmtError(f"Give --n-best from 1 to the beam's {self.beam}, or widen --beam.")
        if not 0 <= (self.length_penalty or 0) <= 5:
            raise NmtError(f"The length penalty cannot be {self.length_penalty}. Give one from 0 to 5.")

    @property
    def penalty(self) -> float:
        """The power of its length by which a hypothesis's log-probability is divided."""
        return 1.0 if self.length_penalty is None else float(self.length_penalty)
