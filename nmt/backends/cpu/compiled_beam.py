"""Beam search with its bookkeeping compiled, for models whose step is short: the kernels, or a GPU.

Twin: `nmt.search.beam`, which gives the reasons.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END, START
from nmt.search.beam import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.search.stepper import Candidates, Stepper


class Beam(NamedTuple):
    """A row for every hypothesis that was ever live, step after step, from which the winners are traced."""

    sentence: Indices
    parent: Indices  # its row at the step before
    piece: Indices  # its latest
    total: Floats  # the log-probability of all its pieces
    attention: Floats  # [rows, S], where it looked for the next piece
    taken: Indices  # [R], how many of a live row's candidates are used up
    limit: Indices  # [B]
    room: Indices  # [B]
    end_score: Floats  # [B, n], of each sentence's best finished hypotheses, best first
    end_row: Indices  # [B, n], that wrote END
    end_length: Indices  # [B, n], or 0 where there is none
    penalty: float
    margin: float

    @classmethod
    def at_start(cls, limits: Sequence[int], width: int, options: SearchOptions, margin: float) -> "Beam":
        """With one empty hypothesis for each sentence. Rows that stay unused take no memory."""
        count, rows, endings = len(limits), options.beam * sum(limits), (len(limits), options.n_best)
        (sentence, parent, piece, taken), total = np.empty((4, rows), np.int64), np.empty(rows, np.float32)
        sentence[:count], piece[:count], total[:count] = np.arange(count), START, 0
        attention, room = np.empty((rows, width), np.float32), np.full(count, options.beam)
        end_row, end_length = np.zeros((2, *endings), np.int64)
        history = sentence, parent, piece, total, attention, taken
        beams = np.array(limits, np.int64), room, np.full(endings, -np.inf, np.float32), end_row, end_length
        return cls._make([*history, *beams, options.penalty, float(margin)])


def compiled_beam_search(
    model: Stepper, inputs: np.ndarray, limits: Sequence[int], options: SearchOptions, margin: float = np.inf
) -> list[list[Hypothesis]]:
    beam, state = Beam.at_start(limits, inputs.shape[1], options, margin), model.start(inputs)
    first, last, ends = 0, len(limits), np.empty(0, np.float32)
    for length in range(1, max(limits) + 1):
        state, distribution, attention, _ = model.step(state, beam.piece[first:last])
        beam.attention[first:last, : attention.shape[1]] = attention
        best = distribution.top(options.beam + (length == 1))  # one of the first pieces may be END
        if length in limits:
            ends = np.array(distribution.of(np.full((last - first, 1), END))[:, 0], np.float32)
        before, first, last = first, last, advance(beam, first, last, best, ends, length)
        if first == last:
            break
        state = model.reorder(state, beam.parent[first:last] - before)
    return hypotheses_of(beam, attention.shape[1])


@kernel
def advance(beam: Beam, first: int, last: int, best: Candidates, ends: Floats, length: int) -> int:
    """Extend the rows from `first` to `last`, and return where the new ones end.

    `ends`, [R], is each row's log-probability of END, which is read only at a sentence's limit.
    """
    totals, divisor, newest, stop = beam.total[first:last], length**beam.penalty, last, 0
    while stop < len(totals):
        start, sentence, earlier = stop, beam.sentence[first + stop], newest
        while stop < len(totals) and beam.sentence[first + stop] == sentence:
            beam.taken[stop] = 0
            if length == beam.limit[sentence]:
                for place in range(best.scores.shape[1]):
                    best.scores[stop, place], best.pieces[stop, place] = -np.inf if place else ends[stop], END
            stop += 1

        wanted, lowest = beam.room[sentence], -np.inf
        while wanted:
            row, total = _next_best(totals, best.scores, beam.taken, start, stop)
            if row < 0 or total < lowest:
                break
            piece = best.pieces[row, beam.taken[row]]
            beam.taken[row] += 1
            if piece == END and length == 1:
                continue
            wanted, lowest = wanted - 1, max(lowest, total - beam.margin)
            if piece == END:
                _note_ending(beam, sentence, total / divisor, first + row, length)
                beam.room[sentence] -= 1
            else:
                beam.sentence[newest], beam.parent[newest] = sentence, first + row
                beam.piece[newest], beam.total[newest] = piece, total
                newest += 1

        to_beat = beam.end_score[sentence, -1]
        hopeless = max(to_beat * beam.limit[sentence] ** beam.penalty, to_beat * divisor - beam.margin)
        while newest > earlier and beam.total[newest - 1] <= hopeless:
            newest -= 1
    return newest


@inlined
def rescore(scores: Floats, pieces: Indices, place: int, score: float) -> None:
    """Give one of a row's candidates a new score, and move it up among those before it, which are sorted."""
    piece = pieces[place]
    while place and scores[place - 1] < score:
        scores[place], pieces[place] = scores[place - 1], pieces[place - 1]
        place -= 1
    scores[place], pieces[place] = score, piece


@inlined
def _next_best(
    totals: Floats, scores: Floats, taken: Indices, first: int, last: int
) -> tuple[int, np.float32]:
    """The row whose first untaken candidate gives the highest total, or -1 if none is left."""
    parent, highest = -1, np.float32(-np.inf)
    for row in range(first, last):
        if taken[row] < scores.shape[1] and totals[row] + scores[row, taken[row]] > highest:
            parent, highest = row, totals[row] + scores[row, taken[row]]
    return parent, highest


@inlined
def _note_ending(beam: Beam, sentence: int, score: float, row: int, length: int) -> None:
    scores, rows, lengths = beam.end_score[sentence], beam.end_row[sentence], beam.end_length[sentence]
    for place in range(len(scores) - 1, -1, -1):
        if score > scores[place]:
            if place + 1 < len(scores):
                scores[place + 1], rows[place + 1] = scores[place], rows[place]
                lengths[place + 1] = lengths[place]
            scores[place], rows[place], lengths[place] = score, row, length


def hypotheses_of(beam: Beam, source_width: int) -> list[list[Hypothesis]]:
    rows, pieces = np.empty((2, beam.end_length.sum()), np.int64)
    _trace(beam, rows, pieces)
    attention, written = beam.attention[rows, :source_width], pieces.tolist()
    results, end = list[list[Hypothesis]](), 0
    for scores, lengths in zip(beam.end_score.tolist(), beam.end_length.tolist(), strict=True):
        results.append([])
        for score, length in zip(scores, lengths, strict=True):
            if length:
                start, end = end, end + length
                results[-1].append(Hypothesis(written[start:end], score, attention[start:end]))
    return results


@kernel
def _trace(beam: Beam, rows: Indices, pieces: Indices) -> None:
    """Write each winner's rows, and the pieces that they wrote, end to end."""
    end = 0
    for sentence in range(len(beam.end_row)):
        for rank in range(beam.end_row.shape[1]):
            start, end = end, end + beam.end_length[sentence, rank]
            row, piece = beam.end_row[sentence, rank], END
            for place in range(end - 1, start - 1, -1):
                rows[place], pieces[place] = row, piece
                row, piece = beam.parent[row], beam.piece[row]
