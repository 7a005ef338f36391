"""Precision, recall and the alignment error rate (Och and Ney 2000)."""

from collections.abc import Set
from dataclasses import dataclass

from nmt.values.links import GoldLinks, WordPair


@dataclass
class AlignmentScore:
    """Counts over a whole corpus. The measures are percentages."""

    pairs: int = 0
    predicted: int = 0
    sure: int = 0
    sure_found: int = 0
    possible_found: int = 0

    def add(self, predicted: Set[WordPair], gold: GoldLinks) -> None:
        self.pairs += 1
        self.predicted += len(predicted)
        self.sure += len(gold.sure)
        self.sure_found += len(predicted & gold.sure)
        self.possible_found += len(predicted & gold.possible)

    @property
    def precision(self) -> float:
        """The share of predicted links that are at least possible."""
        return 100 * self.possible_found / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        """The share of sure links that were predicted."""
        return 100 * self.sure_found / max(self.sure, 1)

    @property
    def error_rate(self) -> float:
        total = self.predicted + self.sure
        return 100 * (total - self.sure_found - self.possible_found) / max(total, 1)
