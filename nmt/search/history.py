"""The search's back-pointers, and the hypotheses that they spell."""

from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import END, START


class Hypothesis(NamedTuple):
    pieces: list[int]  # the last is END
    score: float
    attention: Floats  # [T, S], with the batch's padding in S
    after_loop: bool = False  # whether a first search found one that repeated itself
    log_probability: float | None = None  # of all its pieces, unless a guide has blurred it


class Endings(NamedTuple):
    """Each sentence's best finished hypotheses, best first. All are [B, n]."""

    score: Floats
    length: Indices  # 0 where there is none
    row: Indices  # of the history, that wrote END

    @classmethod
    def none_yet(cls, count: int, n_best: int) -> "Endings":
        shape = count, n_best
        return cls(np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int64), np.zeros(shape, np.int64))


class History(NamedTuple):
    """A row for every hypothesis that was ever live, step after step. Those of a sentence are neighbours.

    Nothing is copied as hypotheses branch. The few that win are traced back at the end.
    """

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


def hypotheses_of(history: History, endings: Endings, source_width: int) -> list[list[Hypothesis]]:
    rows, pieces = np.empty((2, endings.length.sum()), np.int64)
    _trace(history, endings, rows, pieces)
    attention, written = history.attention[rows, :source_width], pieces.tolist()
    results, end = list[list[Hypothesis]](), 0
    for scores, lengths in zip(endings.score.tolist(), endings.length.tolist(), strict=True):
        results.append([])
        for score, length in zip(scores, lengths, strict=True):
            if length:
                start, end = end, end + length
                results[-1].append(Hypothesis(written[start:end], score, attention[start:end]))
    return results


@kernel
def _trace(history: History, endings: Endings, rows: Indices, pieces: Indices) -> None:
    """Write each ending's rows, and the pieces that they wrote, end to end."""
    end = 0
    for sentence in range(len(endings.row)):
        for rank in range(endings.row.shape[1]):
            start, end = end, end + endings.length[sentence, rank]
            row, piece = endings.row[sentence, rank], END
            for place in range(end - 1, start - 1, -1):
                rows[place], pieces[place] = row, piece
                row, piece = history.parent[row], history.piece[row]
