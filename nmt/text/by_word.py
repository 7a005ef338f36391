"""From numbers about pieces to numbers about words.

T and S count target and source pieces, and TW and SW count words.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nmt.values.pieces import Span

Matrix = NDArray[np.float32]


def word_shares(pieces: Sequence[Span], words: Sequence[Span]) -> Matrix:
    """[words, pieces]: the share of each piece that belongs to each word.

    A piece that reaches over several words, as Chinese ones do, is divided by its characters. One that
    is only a space belongs to the next word. The end marker, an empty last piece, belongs to none.
    """
    piece_starts, piece_ends = np.array(pieces, dtype=np.int64).reshape(-1, 2).T
    word_starts, word_ends = np.array(words, dtype=np.int64).reshape(-1, 2).T
    overlap = np.minimum(word_ends[:, None], piece_ends) - np.maximum(word_starts[:, None], piece_starts)
    characters = overlap.clip(min=0).astype(np.float32)

    spaces = np.flatnonzero(piece_starts[:-1] == piece_ends[:-1])
    next_words = np.searchsorted(word_ends, piece_starts[spaces], side="right")
    followed = next_words < len(words)
    characters[next_words[followed], spaces[followed]] = 1
    return characters / characters.sum(axis=0).clip(min=1)


def pool_weights(weights: Matrix, target_shares: Matrix, source_shares: Matrix) -> Matrix:
    """[T, S] -> [TW, SW]: the sum over a source word's pieces, the mean over a target word's.

    A row that summed to 1 still does, less what it gave to pieces that belong to no word.
    """
    return _mean_over_pieces(weights @ source_shares.T, target_shares)


def pool_scores(scores: Matrix, target_shares: Matrix, source_shares: Matrix) -> Matrix:
    """[T, S] -> [TW, SW], for scores before the softmax.

    A source word's score is the log-sum-exp of its pieces', the one score that would win it the same
    attention as they do together.
    """
    highest = scores.max(axis=1, keepdims=True)
    totals = np.exp(scores - highest, dtype=np.float64) @ source_shares.T
    pooled = np.log(totals.clip(min=np.finfo(np.float64).tiny)) + highest
    return _mean_over_pieces(pooled.astype(np.float32), target_shares)


def pool_probabilities(probabilities: Matrix, target_shares: Matrix) -> Matrix:
    """[T] -> [TW]: a word is as probable as the product of its pieces."""
    return np.prod(probabilities**target_shares, axis=1).astype(np.float32)


def _mean_over_pieces(rows: Matrix, target_shares: Matrix) -> Matrix:
    totals = target_shares.sum(axis=1, keepdims=True)
    return (target_shares / np.where(totals > 0, totals, 1)).astype(np.float32) @ rows
