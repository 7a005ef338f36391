"""A model's scores on a test set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nmt.values.confusion import Confusion


class LengthRange(NamedTuple):
    shortest: int  # words
    longest: int
    lines: int
    bleu: list[float]  # of each system

    def __str__(self) -> str:
        return f"{self.shortest}-{self.longest}"


@dataclass(frozen=True)
class Evaluation:
    """`scores` and `outputs` are the first system's. `str()` of it is what `nmt evaluate` prints."""

    scores: dict[str, float]  # from 0 to 100
    outputs: list[str] = field(repr=False)  # one for each input
    text: str = field(repr=False)
    fields: dict[str, Any] = field(repr=False)
    failed: int = 0  # inputs that could not be read, and were scored as wrong
    by_length: Sequence[LengthRange] = field(default=(), repr=False)
    confusion: Confusion | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.fields
