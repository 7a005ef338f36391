"""The output layer. Twin: the log-softmax of `Network.logits`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.ops.lexical import Listed, add_lexical_bias
from nmt.ops.products import BLOCK_ROWS
from nmt.ops.softmax import log_softmax_in_place, top_log_probabilities
from nmt.runtime.frozen_linear import FloatLinear
from nmt.values.arrays import Floats, Indices
from nmt.values.pieces import PAD
from nmt.values.stepper import Candidates, DenseDistribution

FEW = 32  # the kernel sorts by insertion, which is slow for more candidates than this


class FrozenOutput:
    """Both languages share the vocabulary, so many pieces are `unwritten`: no target ever held them.

    They keep only what label smoothing gave them, so one average piece stands in for them all.
    """

    def __init__(
        self,
        weight: Floats,
        bias: Floats,
        banned: Sequence[int],
        unwritten: Sequence[int],
        linear: type[FloatLinear],
    ) -> None:
        is_listed = np.ones(len(bias), bool)
        is_listed[list(unwritten)] = False
        self.pieces = np.flatnonzero(is_listed)  # of each column
        self.columns = np.where(is_listed, is_listed.cumsum() - 1, len(self.pieces))  # of each piece
        if len(unwritten):
            weight = np.vstack([weight[is_listed], weight[~is_listed].mean(axis=0)])
            bias = np.append(bias[is_listed], np.logaddexp.reduce(bias[~is_listed]))
            self.pieces, banned = np.append(self.pieces, PAD), [*banned, PAD]
        self.logits = linear(weight, bias)
        self.banned = np.flatnonzero(np.isin(self.pieces, np.array(banned, int), kind="table"))  # columns


class FrozenDistribution(NamedTuple):
    """The output layer runs when it is asked a question, on few enough rows to stay in the cache."""

    features: Floats  # [R, E]
    output: FrozenOutput
    listed: Listed | None  # with a lexicon

    def top(self, k: int) -> Candidates:
        output = self.output
        shape = len(self.features), min(k, len(output.pieces))
        scores, columns = np.empty(shape, np.float32), np.empty(shape, np.int64)
        for block in self._blocks():
            if k <= FEW:
                top_log_probabilities(self._logits(block), output.banned, scores[block], columns[block])
            else:
                scores[block], columns[block] = DenseDistribution(self._by_column(block)).top(k)
        return Candidates(scores, output.pieces[columns])

    def of(self, pieces: Indices) -> Floats:
        columns = self.output.columns[pieces]
        return np.vstack(
            [DenseDistribution(self._by_column(block)).of(columns[block]) for block in self._blocks()]
        )

    def all(self) -> Floats:
        return self._by_column(slice(None))[:, self.output.columns]

    def _blocks(self) -> list[slice]:
        return [slice(first, first + BLOCK_ROWS) for first in range(0, len(self.features), BLOCK_ROWS)]

    def _logits(self, block: slice) -> Floats:
        logits = self.output.logits(self.features[block])
        if self.listed:
            add_lexical_bias(self.listed.of_rows(block), np.zeros(logits.shape[1], np.float32), logits)
        return logits

    def _by_column(self, block: slice) -> Floats:
        scores = self._logits(block)
        log_softmax_in_place(scores)
        scores[:, self.output.banned] = -np.inf
        return scores
