"""Which jumps are likely. Each frequent word has weights of its own, and the other words share theirs.

Both ends of a jump have a say: the source word that it leaves, and the target word that it writes.
An article, for one, is seldom written from the same source word as the word before it.
"""

from typing import NamedTuple

import numpy as np

from nmt.alignment.word_model.forward_backward import JUMPS, REACH, Floats, Posterior, forward_backward
from nmt.alignment.word_model.lexicon import Words
from nmt.ops.compiler import allocating, inlined_allocating

FREQUENT_WORDS = 1000  # the rows before these two
OTHER_WORDS = FREQUENT_WORDS
START = FREQUENT_WORDS + 1
POOLED_PRIOR = 50.0  # the jumps of all words together have the say of this many of one word's


class Jumps(NamedTuple):
    departures: Floats  # [FREQUENT_WORDS + 2, JUMPS]
    arrivals: Floats  # [FREQUENT_WORDS + 2, JUMPS]


class JumpCounts(NamedTuple):
    """The fields of `Posterior`, summed by word: each is [FREQUENT_WORDS + 2, JUMPS]."""

    departures: Floats
    arrivals: Floats
    expected_arrivals: Floats


def plain_departures(origins: int) -> Floats:
    """[origins, JUMPS], with nothing learnt: one word ahead is likeliest, and anywhere is possible."""
    distance = np.abs(np.arange(-REACH, REACH + 1) - 1)
    return np.tile(0.6**distance + 0.02, (origins, 1))


def plain_jumps() -> Jumps:
    return Jumps(plain_departures(START + 1), np.ones((START + 1, JUMPS)))


def no_jump_counts() -> JumpCounts:
    return JumpCounts(*np.zeros((3, START + 1, JUMPS)))


def estimate_jumps(counts: JumpCounts) -> Jumps:
    arrivals = _smooth(counts.arrivals) / _smooth(counts.expected_arrivals)
    return Jumps(_smooth(counts.departures), arrivals)


def _smooth(counts: Floats) -> Floats:
    pooled = counts[:START].sum(axis=0) + 1
    return counts + POOLED_PRIOR * pooled / pooled.sum()


@inlined_allocating
def _row(word: np.void) -> int:
    return min(word["id"], OTHER_WORDS)


@allocating
def walk(jumps: Jumps, emissions: Floats, null: Floats, source: Words, target: Words) -> Posterior:
    """Forward-backward with the jump weights of these words."""
    departures = np.empty((len(source) + 1, JUMPS))
    arrivals = np.empty((len(target), JUMPS))
    for jump in range(JUMPS):
        departures[0, jump] = jumps.departures[START, jump]
        for s in range(len(source)):
            departures[s + 1, jump] = jumps.departures[_row(source[s]), jump]
        for t in range(len(target)):
            arrivals[t, jump] = jumps.arrivals[_row(target[t]), jump]
    return forward_backward(emissions, null, departures, arrivals)


@allocating
def count_jumps(counts: JumpCounts, posterior: Posterior, source: Words, target: Words) -> None:
    for jump in range(JUMPS):
        counts.departures[START, jump] += posterior.departures[0, jump]
        for s in range(len(source)):
            counts.departures[_row(source[s]), jump] += posterior.departures[s + 1, jump]
        for t in range(len(target)):
            counts.arrivals[_row(target[t]), jump] += posterior.arrivals[t, jump]
            counts.expected_arrivals[_row(target[t]), jump] += posterior.expected_arrivals[t, jump]
