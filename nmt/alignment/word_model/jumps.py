"""Which jumps are likely. Each frequent word has weights of its own, and the other words share theirs.

Both ends of a jump have a say: the read word that it leaves, and the word that it writes.
An article, for one, is seldom written from the same word as the word before it.
"""

from typing import NamedTuple

import numpy as np

from nmt.values.arrays import Floats

REACH = 8  # jumps of this many words or more, in one direction, share one weight
JUMPS = 2 * REACH + 1  # from -REACH to REACH
FREQUENT_WORDS = 1000  # the rows before these two
OTHER_WORDS = FREQUENT_WORDS
START = FREQUENT_WORDS + 1
ROWS = FREQUENT_WORDS + 2
POOLED_PRIOR = 50.0  # the jumps of all words together have the say of this many of one word's


class Jumps(NamedTuple):
    departures: Floats  # [ROWS, JUMPS]: the jumps that each origin favours
    arrivals: Floats  # [ROWS, JUMPS]: a factor for the jumps that each written word favours


class JumpCounts(NamedTuple):
    departures: Floats  # [ROWS, JUMPS]: the jumps taken from each origin
    arrivals: Floats  # [ROWS, JUMPS]: the jumps taken to write each word
    expected_arrivals: Floats  # [ROWS, JUMPS]: the same, had only the origin chosen them


UNCOUNTED = JumpCounts(*np.zeros((3, 0, JUMPS), np.float32))  # for a walk that need not count


def plain_jumps() -> Jumps:
    """With nothing learnt: one word ahead is likeliest, and anywhere is possible."""
    distance = np.abs(np.arange(-REACH, REACH + 1) - 1)
    departures = np.tile(0.6**distance + 0.02, (ROWS, 1)).astype(np.float32)
    return Jumps(departures, np.ones_like(departures))


def estimate_jumps(counts: JumpCounts) -> Jumps:
    arrivals = _smooth(counts.arrivals) / _smooth(counts.expected_arrivals)
    return Jumps(_smooth(counts.departures), arrivals)


def _smooth(counts: Floats) -> Floats:
    pooled = counts[:START].sum(axis=0) + 1
    return (counts + POOLED_PRIOR * pooled / pooled.sum()).astype(np.float32)
