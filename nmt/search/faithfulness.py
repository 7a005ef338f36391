"""Keeping the search to the source's meaning: no word left out, and none added.

"Not" is nearly always translated, in French by "ne" or "pas", which are its *counterparts*. A hypothesis
starts with a lower score, a *debt*, for each such source word, and gets that back when it writes a
counterpart. The other way round, a "pas" with no "not" in the source has no *ground*, and costs a price.

Words are compared by their *stems*, their first few letters. Each source word has a bit, so a set of them is
an integer. `nmt.backends.ledger` works out the debts and the prices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.arrays import Floats, Indices, place_of
from nmt.base.pieces import START
from nmt.search.stepper import Stepper
from nmt.search.word_stepper import WordState, WordStepper
from nmt.store.counterparts import STEM, Stemmer

SPARE = 3  # candidates that a gain may bring into the beam
BYTES = 4  # of a set
GROUNDED = 1 << 8 * BYTES - 1  # its last bit, which says that a written word has ground
STATE_SIZE = 5  # numbers


class Debts(NamedTuple):
    """All that `repaid` looks up, for one batch. N counts stems."""

    stemmer: Stemmer
    keys: Indices  # [N], each stem's hash, in rising order
    prices: Floats  # [N], of writing a stem without ground
    matches: NDArray[np.uint32]  # [B, N], the source words that a stem repays, and whether it is GROUNDED
    worth: Floats  # [B, BYTES, 256], the debt for the source words in each byte of a set


def repaid(debts: Debts, sentence: Any, state: Any, piece: Any, hints: Any = None) -> tuple[Any, Any]:
    """What a piece gains, and the state after it.

    It multiplies by 0 or 1 in the place of an `if`, so that it serves both NumPy's arrays and a kernel.
    """
    # The first three are of the word in hand. The source words that ended words have repaid are `settled`,
    # and `credited` has those too that the word in hand would repay.
    key, length, stem, settled, credited = state

    # A piece that does not join the word ends it. The word then pays if it has no ground.
    joins, matched = debts.stemmer.joins[piece], debts.matches[sentence, stem]
    gain = -(1 - joins) * (matched < GROUNDED) * debts.prices[stem]
    settled = settled | (1 - joins) * matched

    # A word repays as soon as it is spelt, and that is taken back if it goes on as another.
    key = joins * key + debts.stemmer.parts[piece, np.minimum(joins * length, STEM)]
    stem = place_of(debts.keys, key, hints)
    stem = stem * (debts.keys[stem] == key)
    now = settled | debts.matches[sentence, stem] | -1 * (piece == START)  # so the first piece has the debt
    for byte in range(BYTES):
        gain = gain + debts.worth[sentence, byte, now >> 8 * byte & 255]
        gain = gain - debts.worth[sentence, byte, credited >> 8 * byte & 255]
    return gain, (key, joins * length + debts.stemmer.lengths[piece], stem, settled, now)


class FaithfulStepper(WordStepper):
    def __init__(self, model: Stepper, debts: Debts) -> None:
        super().__init__(model, STATE_SIZE, SPARE)
        self.debts = debts

    def after(self, state: WordState, pieces: Indices, attention: Floats) -> tuple[Any, Any]:
        return repaid(self.debts, state.sentences, state.words, pieces)
