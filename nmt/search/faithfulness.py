"""Keeping the search to the source's meaning: no word left out, and none added.

A hypothesis starts in debt for each source word that is nearly always translated, and is repaid when it
writes a counterpart. It pays for a word that has no counterpart in the source.
Each source word has a bit, so a set of them is an integer.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.arrays import Floats, Indices, place_of
from nmt.base.pieces import START
from nmt.search.stepper import SteeredDistribution, Step, Stepper
from nmt.store.counterparts import STEM, Stemmer

SPARE = 3  # candidates that a gain may bring into the beam
BYTES = 4  # of a set
GROUNDED = 1 << 8 * BYTES - 1  # its last bit stands for no word
STATE_SIZE = 5  # numbers, which are 0 before the first piece


class Debts(NamedTuple):
    """All that `repaid` looks up, for one batch. N counts stems."""

    stemmer: Stemmer
    keys: Indices  # [N]
    prices: Floats  # [N], of writing a stem without ground
    matches: NDArray[np.uint32]  # [B, N], the source words that a stem repays, and whether it is GROUNDED
    worth: Floats  # [B, BYTES, 256], of the source words in each byte of a set


def repaid(debts: Debts, sentence: Any, state: Any, piece: Any, hints: Any = None) -> tuple[Any, Any]:
    """What a piece gains, and the state after it. It has no branch, so that it serves arrays and kernels.

    A word is repaid as soon as it is spelt, and owed again if it goes on as another. It pays when it ends.
    """
    key, length, stem, settled, credited = state
    joins, matched = debts.stemmer.joins[piece], debts.matches[sentence, stem]
    gain = -(1 - joins) * (matched < GROUNDED) * debts.prices[stem]
    settled = settled | (1 - joins) * matched

    key = joins * key + debts.stemmer.parts[piece, np.minimum(joins * length, STEM)]
    stem = place_of(debts.keys, key, hints)
    stem = stem * (debts.keys[stem] == key)
    now = settled | debts.matches[sentence, stem] | -1 * (piece == START)  # so the first piece has the debt
    for byte in range(BYTES):
        gain = gain + debts.worth[sentence, byte, now >> 8 * byte & 255]
        gain = gain - debts.worth[sentence, byte, credited >> 8 * byte & 255]
    return gain, (key, joins * length + debts.stemmer.lengths[piece], stem, settled, now)


class DebtState(NamedTuple):
    inner: Any
    sentences: Indices  # [R, 1]
    words: Indices  # [STATE_SIZE, R, 1]


class FaithfulStepper(NamedTuple):
    model: Stepper
    debts: Debts

    def start(self, inputs: np.ndarray) -> DebtState:
        words = np.zeros((STATE_SIZE, len(inputs), 1), np.int64)
        return DebtState(self.model.start(inputs), np.arange(len(inputs))[:, None], words)

    def step(self, state: DebtState, previous: Indices) -> Step:
        step, sentences = self.model.step(state.inner, previous), state.sentences
        words = np.array(repaid(self.debts, sentences, state.words, previous[:, None])[1])
        distribution = SteeredDistribution(
            step.distribution,
            lambda pieces: repaid(self.debts, sentences, words, pieces)[0].astype("f4"),
            SPARE,
        )
        return Step(DebtState(step.state, sentences, words), distribution, *step[2:])

    def reorder(self, state: DebtState, rows: Indices) -> DebtState:
        return DebtState(self.model.reorder(state.inner, rows), state.sentences[rows], state.words[:, rows])
