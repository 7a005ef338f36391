"""A corpus that is ready for training: its texts, its pieces, and the rows of them that are used."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nmt.base.direction import Direction
from nmt.corpora.corpus_cache import EncodedPairs, Texts
from nmt.corpora.mixture import Component
from nmt.text.tokenizer import Tokenizer

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Subset:
    """The rows of a corpus that are used, and why the others are not."""

    texts: Texts  # as the model reads them
    encoded: EncodedPairs
    rows: Rows
    dropped: Counter[str]
    given: Texts  # as the user wrote them
    origins: Rows  # for each of `texts`, its row in `given`

    def __len__(self) -> int:
        return len(self.rows)

    def lengths(self, side: str) -> NDArray[np.int32]:
        return self.encoded.lengths[side][self.rows]

    @cached_property
    def given_rows(self) -> Rows:
        return np.unique(self.origins[self.rows])

    def rows_from(self, given_rows: Rows) -> Rows:
        return self.rows[np.isin(self.origins[self.rows], given_rows)]


@dataclass(frozen=True)
class Prepared:
    tokenizer: Tokenizer | None  # speech has none
    train: Subset
    valid: Subset
    weights: NDArray[np.float32]  # for each of `train.rows`, how often an epoch shows it

    @property
    def size(self) -> int:
        """The one that the defaults follow."""
        return len(self.train)

    @property
    def digests(self) -> dict[str, str]:
        return {"training": self.train.given.digest, "validation": self.valid.given.digest}


@dataclass(frozen=True)
class PreparedData(Prepared):
    tokenizer: Tokenizer
    mixture: list[Component]  # `train.given` is these, end to end
    mono: Subset | None = None

    @cached_property
    def directions(self) -> list[Direction]:
        return list(dict.fromkeys(component.direction for component in self.mixture))

    @cached_property
    def component_numbers(self) -> Rows:
        """For each of `train.texts`."""
        return np.searchsorted(
            np.cumsum([len(one.texts) for one in self.mixture]), self.train.origins, "right"
        )

    def where(self, is_wanted: Callable[[Component], bool]) -> Subset:
        wanted, rows = np.array(list(map(is_wanted, self.mixture))), self.train.rows
        return replace(self.train, rows=rows[wanted[self.component_numbers[rows]]])

    def pairs_in(self, direction: Direction) -> Subset:
        return self.where(lambda one: one.direction == direction and one.kind != "words")

    @cached_property
    def size(self) -> int:
        return len(self.where(is_original))

    @property
    def digests(self) -> dict[str, str]:
        return super().digests | ({"monolingual": self.mono.given.digest} if self.mono else {})


def is_original(component: Component) -> bool:
    """Reverses and word lists add no sentences."""
    return not component.is_reverse and component.kind != "words"
