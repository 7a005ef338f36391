"""A corpus that is ready for training: its texts, its pieces, and the rows of them that are used."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nmt.base.direction import Direction
from nmt.corpora.corpus_cache import EncodedPairs, Texts
from nmt.corpora.mixture import Component, digest_of
from nmt.text.tokenizer import Tokenizer

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Subset:
    """The rows of a corpus that are used, and why the others are not."""

    texts: Texts  # as the model reads them
    rows: Rows
    dropped: Counter[str]
    given: Texts  # as the user wrote them
    origins: Rows  # for each of `texts`, its row in `given`
    encoded: EncodedPairs = field(default_factory=EncodedPairs)  # empty until there is a tokenizer

    @classmethod
    def whole(cls, texts: Texts) -> "Subset":
        return cls(texts, np.arange(len(texts)), texts.skipped, texts, np.arange(len(texts)))

    def __len__(self) -> int:
        return len(self.rows)

    def lengths(self, side: str) -> NDArray[np.int32]:
        return self.encoded.lengths[side][self.rows]

    @cached_property
    def given_rows(self) -> Rows:
        return np.unique(self.origins[self.rows])

    def rows_from(self, given_rows: Rows) -> Rows:
        return self.rows[np.isin(self.origins[self.rows], given_rows)]

    def keeping(self, rows: Rows, why_not: str) -> "Subset":
        """Only these of its rows. A given pair that loses all its sentences is counted as dropped."""
        lost = len(self.given_rows) - len(np.unique(self.origins[rows]))
        return replace(self, rows=rows, dropped=self.dropped + Counter({why_not: lost}))


@dataclass(frozen=True)
class TrainingText:
    """The pairs before they have pieces."""

    train: Subset
    valid: Subset
    mixture: list[Component]  # `train.given` is these, end to end

    @cached_property
    def directions(self) -> list[Direction]:
        return list(dict.fromkeys(component.direction for component in self.mixture))

    @cached_property
    def component_numbers(self) -> Rows:
        """For each of `train.texts`."""
        ends = np.cumsum([len(one.texts) for one in self.mixture])
        return np.searchsorted(ends, self.train.origins, "right")

    def where(self, is_wanted: Callable[[Component], bool]) -> Subset:
        wanted, rows = np.array(list(map(is_wanted, self.mixture))), self.train.rows
        return replace(self.train, rows=rows[wanted[self.component_numbers[rows]]])

    def pairs_in(self, direction: Direction) -> Subset:
        return self.where(lambda one: one.direction == direction and one.kind != "words")

    @cached_property
    def size(self) -> int:
        """The one that the defaults follow."""
        return len(self.where(lambda one: one.is_original))

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """For each of `train.rows`, how often an epoch shows it."""
        weights = np.array([one.weight for one in self.mixture], np.float32)
        return weights[self.component_numbers[self.train.rows]]


@dataclass(frozen=True)
class Prepared(TrainingText):
    tokenizer: Tokenizer | None  # speech has none
    mono: Subset | None = None

    @cached_property
    def digests(self) -> dict[str, str]:
        digests = {"training": digest_of(self.mixture), "validation": self.valid.given.digest}
        return digests | ({"monolingual": self.mono.given.digest} if self.mono else {})


@dataclass(frozen=True)
class PreparedData(Prepared):
    """With text on at least one side."""

    tokenizer: Tokenizer
