"""Sentences without their padding.

They are stored in one of two orders. *By sentence*, they lie end to end. *By step*, all first pieces come
first, then all second pieces, with the longest sentence leading each step, so that the rows of a step are
one block and those that go on to the next step are the start of that block.
"""

import numpy as np

from nmt.values.arrays import Indices


class Packing:
    def __init__(self, lengths: Indices) -> None:
        self.count = len(lengths)
        ends = np.cumsum(lengths)
        self.spans = np.stack([ends - lengths, ends], axis=1)  # [B, 2], by sentence
        self.longest_first = np.argsort(-lengths, kind="stable")

        step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[self.longest_first])
        self.starts = np.searchsorted(step, np.arange(lengths.max() + 1))  # [T + 1], where each step begins
        # [N], for each row by step:
        self.sentence = self.longest_first[rank]
        self.rightward = self.spans[self.sentence, 0] + step  # its row by sentence
        self.leftward = self.spans[self.sentence, 1] - 1 - step  # the same, reading each sentence backwards
        # The row of the state before it, among the B first states followed by the N later ones.
        self.previous = np.where(step == 0, rank, self.count + self.starts[step - 1] + rank)
