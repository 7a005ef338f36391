import itertools

import numpy as np
import pytest

from nmt.alignment.word_model.forward_backward import JUMPS, REACH, forward_backward, transition_matrix


def jump_of(origin, destination):
    return int(np.clip(destination - (origin - 1), -REACH, REACH)) + REACH


def enumerate_walks(emissions, null, departure_weights, arrival_weights):
    targets, sources = emissions.shape
    transitions = transition_matrix(departure_weights)
    links, departures, arrivals = np.zeros_like(emissions), 0 * departure_weights, 0 * arrival_weights
    total = 0
    for walk in itertools.product([None, *range(sources)], repeat=targets):
        weight, origin, steps = 1.0, 0, []
        for t, s in enumerate(walk):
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


@pytest.mark.parametrize(("targets", "sources"), [(1, 1), (4, 3), (5, 1), (3, REACH + 4)])
def test_equals_the_sum_over_every_walk(targets, sources):
    generator = np.random.default_rng(targets)
    shapes = [(targets, sources), targets, (sources + 1, JUMPS), (targets, JUMPS)]
    inputs = [generator.uniform(0.1, 1, shape) for shape in shapes]
    links, departures, arrivals = enumerate_walks(*inputs)
    posterior = forward_backward(*inputs)
    np.testing.assert_allclose(posterior.links, links, rtol=1e-9)
    np.testing.assert_allclose(posterior.departures, departures, atol=2e-3)
    np.testing.assert_allclose(posterior.arrivals, arrivals, atol=2e-3)
    np.testing.assert_allclose(posterior.expected_arrivals.sum(1), arrivals.sum(1), atol=0.5)


def test_far_jumps_share_one_weight():
    transitions = transition_matrix(np.ones((41, JUMPS)))
    by_jump = np.bincount([jump_of(20, destination) for destination in range(41)], transitions[20])
    np.testing.assert_allclose(by_jump, 1 / JUMPS)


def test_a_long_improbable_sentence_does_not_underflow():
    emissions = np.full((200, 200), 1e-15) + 1e-9 * np.eye(200)
    links = forward_backward(
        emissions, np.full(200, 1e-15), np.ones((201, JUMPS)), np.ones((200, JUMPS))
    ).links
    assert links.diagonal().min() > 0.99
