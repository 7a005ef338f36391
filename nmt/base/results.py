"""Plain results that tasks return and plots draw. They hold text and NumPy arrays, never tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.notebook import Shown
from nmt.base.pieces import Pieces, Span


@dataclass(frozen=True)
class Inspection(Shown):
    """What the model does as it writes `target` for `source`, piece by piece."""

    source: Pieces
    target: Pieces
    attention: NDArray[np.float32]  # [T, S], each row sums to 1
    scores: NDArray[np.float32]  # [T, S], before the softmax; minus infinity between two sentences
    probabilities: NDArray[np.float32]  # [T], of each target piece
    guided: bool = False  # whether word links guided the attention in training
    # Only for a line of several. Each has its own end markers, and its text and spans are the line's.
    sentences: tuple["Inspection", ...] = ()


@dataclass(frozen=True, eq=False)
class Caption:
    """What a model wrote for one image, and where it looked."""

    text: str
    score: float  # log-probability / length ** length_penalty
    words: list[str]
    attention: NDArray[np.float32]  # [words, rows, columns] over the whole image; empty without attention


@dataclass(frozen=True, eq=False)
class Classification:
    """The class of one text or clip, and what decided it."""

    label: str
    probabilities: dict[str, float]  # of each class
    weights: NDArray[np.float32]  # for each word or moment; they sum to 1, and are empty without attention
    spans: list[Span] | list[tuple[float, float]]  # each weight's start and end, in characters or seconds


@dataclass(frozen=True)
class PairScore:
    """How probable a model finds a given translation."""

    log_probability: float  # natural, of the whole target
    pieces: int  # in the target, with the end marker

    @property
    def per_piece(self) -> float:
        """The mean log-probability of a piece, by which targets of different lengths compare."""
        return self.log_probability / self.pieces


@dataclass
class FileReport:
    """What came of translating a file or a folder.

    A unit is a paragraph, a message or a subtitle. Each warning and failure begins with its address.
    """

    translated: int = 0  # units
    kept: int = 0  # units that had a translation already, or must not get one
    flagged: int = 0  # translated units with a warning, and people's whose source has changed
    gone: int = 0  # entries of a catalogue that its source no longer has
    outdated: list[str] = field(default_factory=list, repr=False)  # what a check finds missing or stale
    warnings: list[str] = field(default_factory=list, repr=False)
    written: list[Path] = field(default_factory=list, repr=False)
    copied: list[Path] = field(default_factory=list, repr=False)  # a site's pictures and other files
    left_out: list[Path] = field(default_factory=list, repr=False)  # of other kinds, or for other languages
    failures: list[str] = field(default_factory=list)  # one for each file of a folder that was not written
    withheld: int = 0  # units that were left untranslated, since the confidence was too low


class Confusion:
    """A confusion matrix, with its accuracy and its recall by class in per cent."""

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


class LengthRange(NamedTuple):
    shortest: int  # words
    longest: int
    lines: int
    bleu: list[float]  # of each system

    def __str__(self) -> str:
        return f"{self.shortest}-{self.longest}"


@dataclass(frozen=True)
class Evaluation:
    """Scores on a test set. `scores` and `outputs` are the first system's. `nmt evaluate` prints `str()`."""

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
