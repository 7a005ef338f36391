"""The usual search, for the one best translation by one frozen network, as one kernel. Twin: `beam_search`.

It holds no lock and makes no Python object until the batch is done, and it scores a shortlist.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.frozen_decoder import FrozenDecoder, StepValues, take_step
from nmt.backends.cpu.frozen_stepper import FrozenState, FrozenStepper
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.lexical import Listed
from nmt.backends.cpu.kernels.vectors import LANES, copy, filled, store
from nmt.backends.cpu.shortlist import Scratch, Shortlist, best_pieces
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END, START
from nmt.search.beam import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.search.stepper import Candidates


class History(NamedTuple):
    """A row for every hypothesis that was ever live, step after step, from which the winners are traced."""

    sentence: Indices
    parent: Indices  # its row at the step before
    piece: Indices  # its latest
    total: Floats  # the log-probability of all its pieces
    attention: Floats  # [rows, S], where it looked for the next piece

    @classmethod
    def at_start(cls, count: int, most_rows: int, source_width: int) -> "History":
        """With one empty hypothesis for each sentence. Rows that stay unused take no memory."""
        (sentence, parent, piece), total = np.empty((3, most_rows), np.int64), np.empty(most_rows, np.float32)
        sentence[:count], piece[:count], total[:count] = np.arange(count), START, 0
        return cls(sentence, parent, piece, total, np.empty((most_rows, source_width), np.float32))


class Beams(NamedTuple):
    """Each sentence's beam, and the best hypothesis that has ended in it. The arrays are [B]."""

    limit: Indices
    room: Indices
    score: Floats
    length: Indices  # 0 until one has ended
    row: Indices  # of the history, that wrote END
    penalty: float
    margin: float


class QuickSearch:
    def __init__(self, model: FrozenStepper, label_smoothing: float) -> None:
        self.model, self.shortlist = model, Shortlist.of(model.output, label_smoothing)

    def __call__(
        self, inputs: np.ndarray, limits: Sequence[int], options: SearchOptions, margin: float
    ) -> list[list[Hypothesis]]:
        model, rows, state = self.model, len(limits) * options.beam, self.model.start(inputs)
        depth, count, width = state.layers.shape
        history = History.at_start(count, options.beam * sum(limits), state.source_width)
        beams = Beams(
            np.array(limits, np.int64),
            np.full(count, options.beam),
            np.full(count, -np.inf, np.float32),
            np.zeros(count, np.int64),
            np.zeros(count, np.int64),
            float(1 if options.length_penalty is None else options.length_penalty),
            float(margin),
        )
        layers = np.empty((2, depth, rows, width), np.float32)
        layers[0, :, :count] = state.layers
        shape = rows, options.beam + 1  # one of the first pieces may be END
        best = Candidates(np.empty(shape, np.float32), np.empty(shape, np.int64))
        x, scratch = StepValues.room(model.decoder, rows), Scratch.room(self.shortlist, rows)
        room = np.empty((rows, 2), np.int64), np.empty(rows, np.int64), np.empty(rows, np.float32)
        _search(model.decoder, self.shortlist, state, history, beams, layers, x, scratch, best, *room)
        return _hypotheses_of(history, beams, state.source_width * model.attends)


@kernel
def _search(
    decoder: FrozenDecoder,
    shortlist: Shortlist,
    start: FrozenState,
    history: History,
    beams: Beams,
    layers: Floats,
    x: StepValues,
    scratch: Scratch,
    best: Candidates,
    spans: Indices,
    taken: Indices,
    ends: Floats,
) -> None:
    """`layers` has two sets of states, which take turns, and the first begins. The rest is room to work."""
    sources, first, last, length = start.sources, 0, len(start.spans), 0
    while first < last:
        now, following, length = layers[length % 2], layers[1 - length % 2], length + 1
        weights = history.attention[first:last]
        for row in range(last - first):
            spans[row, 0], spans[row, 1] = start.spans[history.sentence[first + row]]
            for i in range(0, weights.shape[1], LANES):
                store(weights[row], i, filled(0))
        take_step(decoder, sources, spans, history.piece[first:last], now, weights, weights, x)
        listed = Listed(sources.columns, sources.probabilities, spans, weights, x.trust)
        reach = np.inf if length == 1 else beams.margin
        best_pieces(shortlist, x.features[: last - first], listed, reach, x.rounded, scratch, best, ends)
        before, first, last = first, last, _advance(history, beams, first, last, best, taken, ends, length)
        for depth in range(len(now)):
            for row in range(first, last):
                copy(now[depth, history.parent[row] - before], following[depth, row - first])


@kernel
def _advance(
    history: History,
    beams: Beams,
    first: int,
    last: int,
    best: Candidates,
    taken: Indices,
    ends: Floats,
    length: int,
) -> int:
    """Extend the history's rows from `first` to `last`, and return where the new ones end.

    `taken`, [R], counts the candidates that are used up, and `ends`, [R], is the log-probability of END.
    """
    totals, divisor, newest, stop = history.total[first:last], length**beams.penalty, last, 0
    while stop < len(totals):
        start, sentence, earlier = stop, history.sentence[first + stop], newest
        while stop < len(totals) and history.sentence[first + stop] == sentence:
            taken[stop] = 0
            if length == beams.limit[sentence]:
                for place in range(best.scores.shape[1]):
                    best.scores[stop, place], best.pieces[stop, place] = -np.inf if place else ends[stop], END
            stop += 1

        wanted, lowest = beams.room[sentence], -np.inf
        while wanted:
            row, total = _next_best(totals, best.scores, taken, start, stop)
            if row < 0 or total < lowest:
                break
            piece = best.pieces[row, taken[row]]
            taken[row] += 1
            if piece == END and length == 1:
                continue
            wanted, lowest = wanted - 1, max(lowest, total - beams.margin)
            if piece == END:
                beams.room[sentence] -= 1
                if total / divisor > beams.score[sentence]:
                    beams.score[sentence] = total / divisor
                    beams.length[sentence], beams.row[sentence] = length, first + row
            else:
                history.sentence[newest], history.parent[newest] = sentence, first + row
                history.piece[newest], history.total[newest] = piece, total
                newest += 1

        to_beat = beams.score[sentence]
        hopeless = max(to_beat * beams.limit[sentence] ** beams.penalty, to_beat * divisor - beams.margin)
        while newest > earlier and history.total[newest - 1] <= hopeless:
            newest -= 1
    return newest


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


def _hypotheses_of(history: History, beams: Beams, source_width: int) -> list[list[Hypothesis]]:
    ends = beams.length.cumsum()
    rows, pieces = np.empty((2, ends[-1]), np.int64)
    _trace(history, beams, ends, rows, pieces)
    attention, written = history.attention[rows, :source_width], pieces.tolist()
    return [
        [Hypothesis(written[end - length : end], score, attention[end - length : end])] if length else []
        for score, length, end in zip(beams.score.tolist(), beams.length.tolist(), ends.tolist(), strict=True)
    ]


@kernel
def _trace(history: History, beams: Beams, ends: Indices, rows: Indices, pieces: Indices) -> None:
    """Write each winner's rows, and the pieces that they wrote, end to end."""
    for sentence, end in enumerate(ends):
        row, piece = beams.row[sentence], END
        for place in range(end - 1, end - 1 - beams.length[sentence], -1):
            rows[place], pieces[place] = row, piece
            row, piece = history.parent[row], history.piece[row]
