"""Accuracy and recall by class, in per cent."""

from collections.abc import Sequence

import numpy as np


class Confusion:
    def __init__(self, classes: Sequence[str], labels: Sequence[str], guesses: Sequence[str]) -> None:
        """A guess that is no class, as for an unreadable clip, counts as wrong and is in no column."""
        self.classes, numbers = list(classes), {name: number for number, name in enumerate(classes)}
        self.sizes = np.bincount([numbers[label] for label in labels], minlength=len(classes))
        self.counts = np.zeros((len(classes), len(classes)), np.int64)  # [label, guess]
        for label, guess in zip(labels, guesses, strict=True):
            if guess in numbers:
                self.counts[numbers[label], numbers[guess]] += 1

    @property
    def accuracy(self) -> float:
        return float(100 * self.counts.trace() / self.sizes.sum())

    @property
    def recalls(self) -> dict[str, float]:
        """Of the classes that have examples."""
        return {
            name: float(100 * right / size)
            for name, right, size in zip(self.classes, self.counts.diagonal(), self.sizes, strict=True)
            if size
        }

    @property
    def average_recall(self) -> float:
        """Unweighted, so a rare class counts as much as a common one."""
        return float(np.mean(list(self.recalls.values())))
