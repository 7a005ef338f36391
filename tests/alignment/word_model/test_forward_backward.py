import itertools

import numpy as np
import pytest

from nmt.alignment.word_model.blocks import Sentences
from nmt.alignment.word_model.hmm import (
    JUMPS,
    REACH,
    ROWS,
    START,
    JumpCounts,
    Jumps,
    plain_jumps,
    walk,
)


def jump_of(origin, destination):
    return int(np.clip(destination - (origin - 1), -REACH, REACH)) + REACH


def transition_matrix(departure_weights):
    """The destinations of one kind of jump share its weight."""
    size = len(departure_weights)
    jumps = np.array([[jump_of(origin, end) for end in range(size)] for origin in range(size)])
    rows = np.array(
        [weights[row] / np.bincount(row)[row] for weights, row in zip(departure_weights, jumps, strict=True)]
    )
    return rows / rows.sum(axis=1, keepdims=True)


def sentences(*lengths):
    """Each word has the row of jumps of its place."""
    return Sentences(
        np.concatenate([np.arange(length, dtype=np.int32) for length in lengths]), np.cumsum([0, *lengths])
    )


def enumerate_walks(emissions, null, departure_weights, arrival_weights):
    targets, sources = emissions.shape
    transitions = transition_matrix(departure_weights)
    links, departures, arrivals = np.zeros_like(emissions), 0 * departure_weights, 0 * arrival_weights
    total = 0
    for path in itertools.product([None, *range(sources)], repeat=targets):
        weight, origin, steps = 1.0, 0, []
        for t, s in enumerate(path):
            if s is None:
                weight *= null[t]
            else:
                weight *= transitions[origin, s] * arrival_weights[t, jump_of(origin, s)] * emissions[t, s]
                steps.append((t, s, origin))
                origin = s + 1
        weight *= transitions[origin, sources]
        total += weight
        departures[origin, jump_of(origin, sources)] += weight
        for t, s, origin in steps:
            links[t, s] += weight
            departures[origin, jump_of(origin, s)] += weight
            arrivals[t, jump_of(origin, s)] += weight
    return links / total, departures / total, arrivals / total


@pytest.mark.parametrize("writes_target", [True, False])
@pytest.mark.parametrize(("written", "read"), [(1, 1), (4, 3), (5, 1), (3, REACH + 4), (2, 16), (2, 35)])
def test_equals_the_sum_over_every_walk(written, read, writes_target):
    generator = np.random.default_rng(written)
    shapes = [(written, read), written, (ROWS, JUMPS), (ROWS, JUMPS)]
    emissions, null, *weights = (generator.uniform(0.1, 1, shape).astype(np.float32) for shape in shapes)
    jumps, origins = Jumps(*weights), [START, *range(read)]
    links, departures, arrivals = enumerate_walks(
        emissions, null, jumps.departures[origins], jumps.arrivals[:written]
    )

    def as_cells(matrix):
        return (matrix.T if writes_target else matrix).ravel()

    counts = JumpCounts(*np.zeros((3, ROWS, JUMPS), np.float32))
    found = walk(jumps, as_cells(emissions), null, sentences(read), sentences(written), writes_target, counts)
    np.testing.assert_allclose(found, as_cells(links), rtol=1e-4)
    np.testing.assert_allclose(counts.departures[origins], departures, atol=2e-3)
    np.testing.assert_allclose(counts.arrivals[:written], arrivals, atol=2e-3)
    np.testing.assert_allclose(counts.expected_arrivals[:written].sum(1), arrivals.sum(1), atol=0.5)


def test_a_pair_is_not_changed_by_a_longer_one_before_it():
    generator = np.random.default_rng(0)
    emissions, null = (generator.uniform(0.1, 1, size).astype(np.float32) for size in (40 * 30 + 3 * 5, 35))
    both = walk(plain_jumps(), emissions, null, sentences(40, 3), sentences(30, 5), True)
    alone = walk(plain_jumps(), emissions[-15:], null[-5:], sentences(3), sentences(5), True)
    np.testing.assert_array_equal(both[-15:], alone)


def test_a_long_improbable_sentence_does_not_underflow():
    emissions = (np.full((1000, 1000), 1e-15) + 1e-9 * np.eye(1000)).astype(np.float32)
    text = sentences(1000)
    links = walk(plain_jumps(), emissions.ravel(), np.full(1000, 1e-15, np.float32), text, text, True)
    assert links.reshape(1000, 1000).diagonal().min() > 0.99
