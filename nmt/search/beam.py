"""Batched beam search.

Each sentence has room for K hypotheses. One that ends keeps its room, so the beam narrows, and a sentence
is done when every hypothesis has ended or can no longer win. Only live ones have a row in the model's state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END
from nmt.search.history import Endings, History, Hypothesis, hypotheses_of
from nmt.search.search_options import SearchOptions
from nmt.search.stepper import Candidates, Stepper

DEAD = -np.inf


class Beam(NamedTuple):
    """All that the search of one batch knows."""

    history: History
    endings: Endings
    limits: Indices  # [B], the most pieces, END included
    room: Indices  # [B], for hypotheses that have not ended
    taken: Indices  # [R], how many of a row's candidates are used up
    penalty: float
    margin: float

    @classmethod
    def at_start(
        cls, limits: Sequence[int], source_width: int, options: SearchOptions, margin: float
    ) -> "Beam":
        count = len(limits)
        return cls(
            History.at_start(count, options.beam * sum(limits), source_width),
            Endings.none_yet(count, options.n_best),
            np.array(limits, np.int64),
            np.full(count, options.beam, np.int64),
            np.empty(count * options.beam, np.int64),
            float(1 if options.length_penalty is None else options.length_penalty),
            float(margin),
        )


def beam_search(
    model: Stepper, inputs: np.ndarray, limits: Sequence[int], options: SearchOptions, margin: float = np.inf
) -> list[list[Hypothesis]]:
    """The best hypotheses for each input, best first. `limits` are the most pieces, END included.

    A hypothesis scores log-probability / length ** penalty. One is given up if its log-probability
    falls `margin` below another's, which saves much work and seldom changes the best.
    """
    beam, state = Beam.at_start(limits, inputs.shape[1], options, margin), model.start(inputs)
    history, first, last, ends = beam.history, 0, len(limits), np.empty(0, np.float32)
    for length in range(1, max(limits) + 1):
        state, distribution, attention, _ = model.step(state, history.piece[first:last])
        width = attention.shape[1]
        history.attention[first:last, :width] = attention
        best = distribution.top(options.beam + (length == 1))  # one of the first pieces may be END
        if length in limits:
            ends = np.array(distribution.of(np.full((last - first, 1), END))[:, 0], np.float32)
        before, first, last = first, last, advance(beam, first, last, best, ends, length)
        if first == last:
            break
        state = model.reorder(state, history.parent[first:last] - before)
    return hypotheses_of(history, beam.endings, width)


@kernel
def advance(beam: Beam, first: int, last: int, best: Candidates, ends: Floats, length: int) -> int:
    """Extend the history's rows from `first` to `last`, and return where the new ones end.

    Each sentence takes as many of its rows' candidates as it has room for. `ends`, [R], is each row's
    log-probability of END, which is read only at a sentence's limit.
    """
    history, totals, divisor = beam.history, beam.history.total[first:last], length**beam.penalty
    newest, stop = last, 0
    while stop < len(totals):
        start, sentence, earlier = stop, history.sentence[first + stop], newest
        while stop < len(totals) and history.sentence[first + stop] == sentence:
            beam.taken[stop] = 0
            if length == beam.limits[sentence]:
                _leave_only_end(best, stop, ends[stop])
            stop += 1

        wanted, lowest = beam.room[sentence], -np.inf
        while wanted:
            row, total = _next_best(totals, best.scores, beam.taken, start, stop)
            if row < 0 or total < lowest:
                break
            piece = best.pieces[row, beam.taken[row]]
            beam.taken[row] += 1
            if piece == END and length == 1:  # an empty translation is often probable, and never right
                continue
            lowest = max(lowest, total - beam.margin)
            if piece == END:
                _note_ending(beam.endings, sentence, total / divisor, length, first + row)
                beam.room[sentence] -= 1
            else:
                history.sentence[newest], history.parent[newest] = sentence, first + row
                history.piece[newest], history.total[newest] = piece, total
                newest += 1
            wanted -= 1

        # A total only falls, so a hypothesis can at best keep it up to the length limit. The margin
        # counts from one that has ended as if that went on at its own score.
        to_beat = beam.endings.score[sentence, -1]
        lowest = max(to_beat * beam.limits[sentence] ** beam.penalty, to_beat * divisor - beam.margin)
        while newest > earlier and history.total[newest - 1] <= lowest:
            newest -= 1
    return newest


@inlined
def _leave_only_end(best: Candidates, row: int, score: np.float32) -> None:
    for place in range(best.scores.shape[1]):
        best.scores[row, place], best.pieces[row, place] = DEAD if place else score, END


@inlined
def _next_best(
    totals: Floats, scores: Floats, taken: Indices, first: int, last: int
) -> tuple[int, np.float32]:
    """The row whose first untaken candidate gives the highest total, or -1 if none is left."""
    parent, highest = -1, np.float32(DEAD)
    for row in range(first, last):
        if taken[row] < scores.shape[1] and totals[row] + scores[row, taken[row]] > highest:
            parent, highest = row, totals[row] + scores[row, taken[row]]
    return parent, highest


@inlined
def _note_ending(endings: Endings, sentence: int, score: float, length: int, row: int) -> None:
    scores, lengths, rows = endings.score[sentence], endings.length[sentence], endings.row[sentence]
    place = len(scores) - 1
    if score > scores[place]:
        while place and score > scores[place - 1]:
            scores[place], lengths[place], rows[place] = (
                scores[place - 1],
                lengths[place - 1],
                rows[place - 1],
            )
            place -= 1
        scores[place], lengths[place], rows[place] = score, length, row
