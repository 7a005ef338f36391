"""The lexicon, with its pieces as columns of the output layer. Twin: `nmt.model.lexical_bias`."""

import numpy as np

from nmt.ops.lexical import Listed
from nmt.runtime.frozen_linear import FloatLinear
from nmt.runtime.frozen_output import FrozenOutput
from nmt.store.folder import Weights
from nmt.values.arrays import Floats, Indices
from nmt.values.pieces import PAD

Lists = tuple[np.ndarray, Floats]


class FrozenLexicon:
    def __init__(self, weights: Weights, output: FrozenOutput) -> None:
        pieces = weights["lexicon.pieces"].astype(np.int64)
        self.columns = output.columns.take(pieces, mode="clip").astype(np.int32)
        self.probabilities = weights["lexicon.probabilities"] * (output.pieces[self.columns] == pieces)
        self.gate = FloatLinear(weights["lexicon.gate.weight"], weights["lexicon.gate.bias"])

    def lists_of(self, source: Indices) -> Lists:
        pieces = source[source != PAD]
        return self.columns[pieces], self.probabilities[pieces]

    def listed(self, lists: Lists, spans: Indices, weights: Floats, features: Floats) -> Listed:
        return Listed(*lists, spans, weights, 1 + np.tanh(self.gate(features)[:, 0] / 2))  # twice the sigmoid
