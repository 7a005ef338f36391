"""The output layer for translating. Twin: `DenseDistribution` over `Network.logits`."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nmt.model.network import Network
from nmt.ops.compiler import Floats
from nmt.ops.products import BLOCK_ROWS
from nmt.ops.softmax import log_probabilities_of, top_log_probabilities
from nmt.runtime.frozen_linear import FloatLinear, Int8Linear
from nmt.values.pieces import PAD
from nmt.values.stepper import Candidates


class FrozenOutput:
    """Both languages share the vocabulary, so many pieces are `unwritten`: no target ever held them.

    They keep only what label smoothing gave them, so one average piece stands in for them all.
    """

    def __init__(
        self, network: Network, banned: Sequence[int], unwritten: Sequence[int], linear: type[FloatLinear]
    ) -> None:
        weight, bias = network.output_embedding, network.output_bias
        self.vocab_size, is_listed = len(bias), np.ones(len(bias), bool)
        is_listed[list(unwritten)] = False
        self.pieces = np.flatnonzero(is_listed)  # of each column
        weights, biases = weight[self.pieces], bias[self.pieces]
        if len(unwritten):
            weights = torch.cat([weights, weight[~is_listed].mean(dim=0, keepdim=True)])
            biases = torch.cat([biases, bias[~is_listed].logsumexp(dim=0, keepdim=True)])
            self.pieces, banned = np.append(self.pieces, PAD), [*banned, PAD]
        self.logits = linear(weights, biases)
        self.banned = np.flatnonzero(np.isin(self.pieces, banned, kind="table"))  # columns

    @cached_property
    def columns(self) -> Tensor:
        """Of each piece. An unwritten one has the last, which is banned."""
        columns = torch.full((self.vocab_size,), len(self.pieces) - 1)
        columns[self.pieces[:-1]] = torch.arange(len(self.pieces) - 1)
        return columns


class TunedDistribution(NamedTuple):
    """The output layer runs when it is asked a question, on few enough rows to stay in the cache."""

    features: Floats  # [R, E]
    output: FrozenOutput

    def top(self, k: int) -> Candidates:
        output = self.output
        shape = len(self.features), min(k, len(output.pieces))
        scores, columns = np.empty(shape, np.float32), np.empty(shape, np.int64)
        for first in range(0, len(self.features), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            top_log_probabilities(
                output.logits(self.features[block]), output.banned, scores[block], columns[block]
            )
        return Candidates(torch.from_numpy(scores), torch.from_numpy(output.pieces[columns]))

    def of(self, pieces: Tensor) -> Tensor:
        return self._scores().gather(1, self.output.columns[pieces])

    def all(self) -> Tensor:
        return self._scores()[:, self.output.columns]

    def _scores(self) -> Tensor:
        scores = torch.from_numpy(self.output.logits(self.features)).log_softmax(dim=-1)
        return scores.index_fill_(1, torch.from_numpy(self.output.banned), -torch.inf)


class Int8LogProbability:
    """Twin: `nmt.alignment.posterior.log_probability`."""

    def __init__(self, network: Network) -> None:
        self.logits = Int8Linear(network.output_embedding, network.output_bias)

    def __call__(self, features: Tensor, pieces: Tensor) -> Tensor:
        scores = torch.empty(len(pieces))
        for rows, named, found in zip(
            *(t.split(BLOCK_ROWS) for t in (features, pieces, scores)), strict=True
        ):
            log_probabilities_of(self.logits(rows.numpy()), named.numpy(), found.numpy())
        return scores
