"""Sentences without their padding.

They are stored in one of two orders. *By sentence*, they lie end to end. *By step*, all first pieces come
first, then all second pieces, with the longest sentence leading each step, so that the rows of a step are
one block and those that go on to the next step are the start of that block.
"""

import numpy as np

from nmt.values.arrays import Indices


def spans_of(lengths: Indices) -> Indices:
    """[B, 2], where each sentence starts and ends when they lie end to end."""
    spans = np.empty((len(lengths), 2), np.int64)
    spans[:, 1] = lengths.cumsum()
    spans[:, 0] = spans[:, 1] - lengths
    return spans


class Packing:
    def __init__(self, lengths: Indices) -> None:
        self.count, self.spans = len(lengths), spans_of(lengths)
        self.longest_first = np.argsort(-lengths, kind="stable")

        step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[self.longest_first])
        self.starts = np.searchsorted(step, np.arange(lengths.max() + 1))  # [T + 1], where each step begins
        # [N], for each row by step:
        self.sentence = self.longest_first[rank]
        self.rightward = self.spans[self.sentence, 0] + step  # its row by sentence
        self.leftward = self.spans[self.sentence, 1] - 1 - step  # the same, reading each sentence backwards
        # The row of the state before it, among the B first states followed by the N later ones.
        self.previous = np.where(step == 0, rank, self.count + self.starts[step - 1] + rank)
