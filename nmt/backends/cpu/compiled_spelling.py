"""What invented and repeated words cost, inside the quick search. Twin: `SpellingStepper`."""

from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.compiled_beam import Beam, rescore
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.hints import HINTS
from nmt.backends.cpu.kernels.vectors import dot
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END
from nmt.search.spelling import BONUS, STATE_SIZE, Spelling, extended
from nmt.search.stepper import Candidates

_extended = inlined(extended)
# It has the types of a real one, so that the search is compiled only once.
NO_SPELLING = Spelling._make([*np.empty((7, 0), np.int64), np.empty((0, 0), np.float32), 0, 0, 0.0])


class Words(NamedTuple):
    spelling: Spelling
    states: Indices  # [rows, STATE_SIZE], for each of a `Beam`'s rows
    hints: Indices = HINTS

    @classmethod
    def at_start(cls, spelling: Spelling | None, beam: Beam) -> "Words":
        states = np.empty((len(beam.piece), STATE_SIZE), np.int64)
        states[: len(beam.limit)] = 0
        return cls(spelling or NO_SPELLING, states)


@kernel
def charge(
    words: Words, beam: Beam, first: int, last: int, best: Candidates, ends: Floats, length: int
) -> None:
    """The candidates of the rows from `first` to `last` pay, and are sorted again."""
    spelling, states, hints = words
    for row in range(first, last if len(spelling.keys) else first):
        sentence, scores, pieces = beam.sentence[row], best.scores[row - first], best.pieces[row - first]
        single = np.float64(dot(spelling.is_single[sentence], beam.attention[row]))
        if length > 1:
            _, state = _extended(spelling, sentence, states[beam.parent[row]], beam.piece[row], single, hints)
            for n in range(STATE_SIZE):
                states[row, n] = state[n]
        if length == beam.limit[sentence]:
            ends[row - first] -= _extended(spelling, sentence, states[row], END, single, hints)[0]
        for place in range(len(scores)):
            score, piece = scores[place], pieces[place]
            if length > 1 and score + BONUS < scores[0] - beam.margin:  # it and the rest are given up anyway
                break
            score -= _extended(spelling, sentence, states[row], piece, single, hints)[0]
            rescore(scores, pieces, place, score)
