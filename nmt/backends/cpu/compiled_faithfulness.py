"""What lost and added words cost, inside the quick search. Twin: `FaithfulStepper`."""

from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.compiled_beam import Beam, rescore
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.hints import HINTS
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END
from nmt.search.faithfulness import STATE_SIZE, Debts, repaid
from nmt.search.stepper import Candidates
from nmt.store.counterparts import Stemmer

_repaid = inlined(repaid)
# It has the types of a real one, so that the search is compiled only once.
NO_DEBTS = Debts(
    Stemmer.of([], []),
    np.empty(0, np.int64),
    np.empty(0, "f4"),
    np.empty((0, 0), "u4"),
    np.empty((0, 0, 0), "f4"),
)


class Owing(NamedTuple):
    debts: Debts
    states: Indices  # [rows, STATE_SIZE], for each of a `Beam`'s rows, whose first ones begin with 0
    hints: Indices = HINTS

    @classmethod
    def at_start(cls, debts: Debts | None, beam: Beam) -> "Owing":
        return cls(debts or NO_DEBTS, np.zeros((len(beam.piece), STATE_SIZE), np.int64))


@kernel
def repay(
    owing: Owing, beam: Beam, first: int, last: int, best: Candidates, ends: Floats, length: int
) -> None:
    """The candidates of the rows from `first` to `last` gain or lose, and are sorted again."""
    debts, states, hints = owing
    for row in range(first, last if len(debts.keys) else first):
        sentence, scores, pieces = beam.sentence[row], best.scores[row - first], best.pieces[row - first]
        _, state = _repaid(
            debts, sentence, states[beam.parent[row] if length > 1 else row], beam.piece[row], hints
        )
        for n in range(STATE_SIZE):
            states[row, n] = state[n]
        if length == beam.limit[sentence]:
            ends[row - first] += _repaid(debts, sentence, states[row], END, hints)[0]
        for place in range(len(scores)):
            if scores[place] == -np.inf:
                break
            piece = pieces[place]
            score = scores[place] + _repaid(debts, sentence, states[row], piece, hints)[0]
            rescore(scores, pieces, place, score)
