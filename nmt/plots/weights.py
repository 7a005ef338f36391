"""A sentence pair's numbers under readable labels, by word or by piece. Every picture starts here."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from nmt.plots.sides import Side, Unit, extents_of, side_of, words_of
from nmt.text.by_word import Matrix, pool_probabilities, pool_scores, pool_weights
from nmt.values.links import WordPair
from nmt.values.results import Inspection

Cell = tuple[int, int]  # (source position, target position)


@dataclass(frozen=True)
class Weights:
    source: Side
    target: Side
    attention: Matrix  # [T, S]; each row that the model wrote sums to 1
    scores: Matrix  # [T, S]; minus infinity where none was computed
    probabilities: Matrix  # [T]; not a number for what the model did not write

    def cells(self, link: WordPair) -> list[Cell]:
        """Where a link lies: one cell by word, a block of them by piece, and none in another sentence."""
        columns, rows = self.source.positions_of_word, self.target.positions_of_word
        return list(product(columns.get(link[0], []), rows.get(link[1], [])))


def weights_of(inspection: Inspection, unit: Unit = "words", tokenized: bool = False) -> Weights:
    """Of the whole line."""
    source, target = (
        side_of(side, words_of(side, tokenized), (0, len(side.text)), unit)
        for side in (inspection.source, inspection.target)
    )
    return _pooled(inspection, source, target)


def weights_by_sentence(inspection: Inspection, unit: Unit, tokenized: bool = False) -> list[Weights]:
    runs = inspection.sentences or [inspection]
    sources, targets = (
        [side_of(part, words, extent, unit) for part, extent in zip(parts, extents_of(parts), strict=True)]
        for words, parts in [
            (words_of(inspection.source, tokenized), [run.source for run in runs]),
            (words_of(inspection.target, tokenized), [run.target for run in runs]),
        ]
    )
    return list(map(_pooled, runs, sources, targets))


def describe_training(guided: bool) -> str:
    """Guided attention was taught to look like word links, so it is no evidence of what attention finds."""
    if guided:
        return "Attention guided by word links in training."
    return "Attention learnt alone, without word links."


def _pooled(inspection: Inspection, source: Side, target: Side) -> Weights:
    scores = pool_scores(inspection.scores, target.shares, source.shares)
    never_met = np.isfinite(inspection.scores) @ source.shares.T == 0  # [target pieces, source labels]
    scores[target.shares @ never_met > 0] = scores[target.unseen] = -np.inf
    probabilities = pool_probabilities(inspection.probabilities, target.shares)
    probabilities[target.unseen] = np.nan
    attention = pool_weights(inspection.attention, target.shares, source.shares)
    return Weights(source, target, attention, scores, probabilities)
