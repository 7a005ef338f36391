"""A sentence pair's numbers under readable labels, by word or by piece. Every picture starts here."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from nmt.text.by_word import Matrix, pool_probabilities, pool_scores, pool_weights, word_shares
from nmt.text.words import word_spans
from nmt.values.links import WordPair
from nmt.values.pieces import END_LABEL, Pieces
from nmt.values.results import Inspection

Unit = Literal["words", "pieces"]
Cell = tuple[int, int]  # (source position, target position)


@dataclass(frozen=True)
class Side:
    """The columns or the rows of a picture. The last is the end marker."""

    labels: list[str]
    positions_of_word: list[list[int]]


@dataclass(frozen=True)
class Weights:
    source: Side
    target: Side
    attention: Matrix  # [T, S], each row sums to 1
    scores: Matrix  # [T, S]
    probabilities: Matrix  # [T]

    def cells(self, link: WordPair) -> list[Cell]:
        """Where a link between two words lies: one cell by word, a block of them by piece."""
        source_word, target_word = link
        columns, rows = self.source.positions_of_word[source_word], self.target.positions_of_word[target_word]
        return list(product(columns, rows))


def weights_of(inspection: Inspection, unit: Unit = "words", tokenized: bool = False) -> Weights:
    """With `tokenized`, words are what the spaces give."""
    source, source_shares = _side(inspection.source, unit, tokenized)
    target, target_shares = _side(inspection.target, unit, tokenized)
    return Weights(
        source,
        target,
        pool_weights(inspection.attention, target_shares, source_shares),
        pool_scores(inspection.scores, target_shares, source_shares),
        pool_probabilities(inspection.probabilities, target_shares),
    )


def _side(pieces: Pieces, unit: Unit, tokenized: bool) -> tuple[Side, Matrix]:
    """A side, and [labels, pieces]: the share of each piece that goes to each label."""
    words = word_spans(pieces.text, tokenized) if pieces.words is None else pieces.words
    shares = word_shares(pieces.spans, words)
    if unit == "pieces":
        pieces_of_word = [np.flatnonzero(row).tolist() for row in shares]
        return Side(pieces.labels, pieces_of_word), np.eye(len(pieces.labels), dtype=np.float32)
    # The end marker stays in the picture, or the attention that it draws would seem to vanish.
    # It also takes the rare piece that is in no word, such as an invisible direction mark.
    labels = [pieces.text[start:end] for start, end in words] + [END_LABEL]
    end_shares = (shares.sum(axis=0) == 0).astype(np.float32)
    return Side(labels, [[word] for word in range(len(words))]), np.vstack([shares, end_shares])
