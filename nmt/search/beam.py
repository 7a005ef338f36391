"""Batched beam search.

Each sentence has room for K hypotheses. One that ends keeps its room, so the beam narrows, and a sentence
is done when every hypothesis has ended or can no longer win. Only live ones have a row in the model's state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.ops.compiler import inlined, kernel
from nmt.search.history import Endings, History, Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.values.arrays import Floats, Indices
from nmt.values.pieces import END, START
from nmt.values.stepper import Candidates, Distribution, Stepper

DEAD = -np.inf


class Rows(NamedTuple):
    """The live hypotheses, each [R]. Those of a sentence are neighbours."""

    sentence: Indices
    parent: Indices  # its row at the step before
    piece: Indices  # its latest
    total: Floats  # the log-probability of all its pieces


class Sentences(NamedTuple):
    room: Indices  # [B], for hypotheses that have not ended
    largest_divisor: Floats  # [B], which a hypothesis reaches at the length limit
    endings: Endings
    highest_ended: Floats  # [B], a total
    margin: float


def beam_search(
    model: Stepper, inputs: np.ndarray, limits: Sequence[int], options: SearchOptions, margin: float = np.inf
) -> list[list[Hypothesis]]:
    """The best hypotheses for each input, best first. `limits` are the most pieces, END included.

    A hypothesis scores log-probability / length ** penalty. One is given up if its log-probability
    falls `margin` below that of another, ended or not, which saves much work and seldom changes the best.
    """
    penalty = float(1 if options.length_penalty is None else options.length_penalty)
    count, beam, limit = len(limits), options.beam, np.array(limits)
    endings, history = Endings.none_yet(count, options.n_best), History()
    sentences = Sentences(
        np.full(count, beam),
        limit.astype(np.float32) ** penalty,
        endings,
        np.full(count, DEAD, np.float32),
        margin,
    )
    rows = Rows(np.arange(count), np.arange(count), np.full(count, START), np.zeros(count, np.float32))
    state = model.start(inputs)

    for length in range(1, max(limits) + 1):
        state, distribution, attention, _ = model.step(state, rows.piece)
        history.record(rows.parent, rows.piece, attention)
        best = distribution.top(beam + (length == 1))  # one of the first pieces may be END
        if length in limits:
            _end_where(limit[rows.sentence] == length, distribution, best)
        chosen = np.empty((4, count * beam), np.int64)
        totals = np.empty(count * beam, np.float32)
        alive = _advance(rows, best, length, length**penalty, sentences, chosen, totals)
        if not alive:
            break
        rows = Rows(chosen[0, :alive], chosen[1, :alive], chosen[2, :alive], totals[:alive])
        state = model.reorder(state, rows.parent)

    return history.hypotheses(endings)


def _end_where(at_limit: np.ndarray, distribution: Distribution, best: Candidates) -> None:
    """Leave END as the only way on for the rows `at_limit`, [R]."""
    best.scores[at_limit], best.pieces[at_limit] = DEAD, END
    best.scores[at_limit, 0] = distribution.of(np.full((len(at_limit), 1), END))[at_limit, 0]


@kernel
def _advance(
    rows: Rows,
    best: Candidates,
    length: int,
    divisor: float,
    sentences: Sentences,
    chosen: Indices,
    totals: Floats,
) -> int:
    """Each sentence takes as many of its rows' candidates as it has room for. Returns how many live on."""
    sentence_of, parent_of, piece_of, taken = chosen[0], chosen[1], chosen[2], chosen[3]
    alive = last = 0
    while last < len(rows.sentence):
        first, sentence, earlier = last, rows.sentence[last], alive
        while last < len(rows.sentence) and rows.sentence[last] == sentence:
            taken[last] = 0
            last += 1

        wanted, highest = sentences.room[sentence], sentences.highest_ended[sentence]
        while wanted:
            parent, total = _next_best(rows.total, best.scores, taken, first, last)
            if parent < 0 or total < highest - sentences.margin:
                break
            piece = best.pieces[parent, taken[parent]]
            taken[parent] += 1
            if piece != END:
                sentence_of[alive], parent_of[alive], piece_of[alive], totals[alive] = (
                    sentence,
                    parent,
                    piece,
                    total,
                )
                alive, wanted, highest = alive + 1, wanted - 1, max(highest, total)
            elif length > 1:  # an empty translation is often probable, and never right
                _note_ending(sentences.endings, sentence, total / divisor, length, parent)
                sentences.room[sentence] -= 1
                sentences.highest_ended[sentence] = max(sentences.highest_ended[sentence], total)
                wanted, highest = wanted - 1, max(highest, total)

        # A total only falls, so a hypothesis can at best keep it up to the length limit.
        to_beat = sentences.endings.score[sentence, -1]
        while alive > earlier and totals[alive - 1] / sentences.largest_divisor[sentence] <= to_beat:
            alive -= 1
    return alive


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
