"""One sentence pair of a report or an export, and the two measures that bring bad translations first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nmt.plots.weights import Unit, Weights, weights_of
from nmt.values.links import GoldLinks, WordAlignment
from nmt.values.results import Inspection

# A source word that all target words together give less attention than this counts as uncovered.
LEAST_COVERAGE = 0.2


@dataclass(frozen=True)
class Entry:
    """`alignment` and `gold` count the words of the inspection's texts, which `tokenized` defines."""

    inspection: Inspection
    alignment: WordAlignment | None = None
    gold: GoldLinks | None = None
    tokenized: bool = False
    number: int = 1  # of the line or the pair in the user's file

    @cached_property
    def weights(self) -> dict[Unit, Weights]:
        units: list[Unit] = ["words", "pieces"]
        return {unit: weights_of(self.inspection, unit, self.tokenized) for unit in units}

    @property
    def confidence(self) -> float:
        """The geometric mean of the target pieces' probabilities, so length does not count against it."""
        probabilities = self.inspection.probabilities.clip(min=np.finfo(np.float32).tiny)
        return float(np.exp(np.log(probabilities).mean()))

    @property
    def uncovered_words(self) -> list[int]:
        """The source words with no link or, where there is no alignment, with hardly any attention."""
        received = self.weights["words"].attention[:-1, :-1].sum(axis=0)
        if self.alignment is None:
            return np.flatnonzero(received < LEAST_COVERAGE).tolist()
        return sorted(set(range(len(received))) - {link.source for link in self.alignment.links})

    @property
    def uncovered_share(self) -> float:
        words = len(self.weights["words"].source.positions_of_word)
        return len(self.uncovered_words) / max(words, 1)
