import itertools

import numpy as np
import pytest
import torch

from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.base.errors import NmtError
from nmt.base.pieces import END, PAD, START, UNKNOWN
from nmt.search.beam import beam_search
from nmt.search.constraints import NoRepeatsStepper
from nmt.search.search_options import SearchOptions
from tests.networks import every_shape, frozen, random_network, random_sentences

BANNED = [PAD, UNKNOWN, START]


@torch.no_grad()
def log_probability(network, source, pieces):
    return -float(network.loss(source[None], torch.tensor([pieces])))


@pytest.mark.parametrize("penalty", [0, 0.6, 1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_equals_exhaustive_search(penalty, seed):
    network, [source] = random_network(vocab_size=7, seed=seed), random_sentences([4], 7, seed)
    every = [[*words, END] for length in (1, 2, 3) for words in itertools.product([4, 5, 6], repeat=length)]
    scores = [log_probability(network, source, pieces) / len(pieces) ** penalty for pieces in every]
    ranked = np.argsort(scores)[::-1][:5]

    [found] = beam_search(
        PlainStepper(network, BANNED), source[None].numpy(), [4], SearchOptions(60, 5, penalty)
    )
    assert [one.pieces for one in found] == [every[index] for index in ranked]
    assert [one.score for one in found] == pytest.approx([scores[index] for index in ranked], abs=1e-4)


def test_without_repeats_a_wide_beam_finds_every_text_that_has_none():
    network, source = random_network(vocab_size=6), random_sentences([4], 6)
    every = [words for length in range(1, 7) for words in itertools.product([4, 5], repeat=length)]
    allowed = [[*words, END] for words in every if len(set(itertools.pairwise(words))) == len(words) - 1]
    stepper = NoRepeatsStepper(PlainStepper(network, BANNED), 2)
    [found] = beam_search(stepper, source.numpy(), [7], SearchOptions(200, 200))
    assert sorted(one.pieces for one in found) == sorted(allowed)


def ending_network(shape=None):
    network = random_network(shape)
    network.output_bias.data[END] += 2
    return network


@every_shape
@pytest.mark.parametrize("make_stepper", [PlainStepper, frozen])
def test_batched_equals_single(shape, make_stepper):
    stepper, sources = make_stepper(ending_network(shape), BANNED), random_sentences([9, 2, 5]).numpy()
    limits, options = [9, 4, 7], SearchOptions(3, 2)
    for source, limit, together in zip(
        sources, limits, beam_search(stepper, sources, limits, options), strict=True
    ):
        [alone] = beam_search(stepper, source[source > 0][None], [limit], options)
        assert [one.pieces for one in alone] == [one.pieces for one in together]
        assert [one.score for one in alone] == pytest.approx([one.score for one in together], abs=1e-5)
        assert all(2 <= len(one.pieces) <= limit and one.pieces[-1] == END for one in together)


@torch.no_grad()
def test_each_hypothesis_has_its_own_attention():
    network, sources = ending_network(), random_sentences([6, 3, 8])
    found = beam_search(PlainStepper(network, BANNED), sources.numpy(), [12] * 3, SearchOptions(5, 5))
    assert len({len(one.pieces) for hypotheses in found for one in hypotheses}) > 1
    for source, hypotheses in zip(sources, found, strict=True):
        for one in hypotheses:
            forced = network(source[None], torch.tensor([one.pieces])).weights[0]
            np.testing.assert_allclose(one.attention, forced, atol=1e-5)


def test_stopping_early_never_loses_the_best():
    stepper, sources = PlainStepper(ending_network(), BANNED), random_sentences(range(2, 22)).numpy()
    pruned, complete = (beam_search(stepper, sources, [15] * 20, SearchOptions(4, n)) for n in (1, 4))
    assert [found[0].pieces for found in pruned] == [found[0].pieces for found in complete]


@pytest.mark.parametrize("options", [(0, 1, 1), (1001, 1, 1), (2, 3, 1), (2, 0, 1), (2, 1, float("nan"))])
def test_impossible_options_are_refused(options):
    with pytest.raises(NmtError):
        SearchOptions(*options)


def test_with_no_margin_at_all_a_beam_is_greedy():
    stepper, sources = PlainStepper(ending_network(), BANNED), random_sentences(range(2, 12)).numpy()
    greedy, narrow, wide = (
        [found[0].pieces for found in beam_search(stepper, sources, [15] * 10, SearchOptions(beam), margin)]
        for beam, margin in ((1, np.inf), (5, 0.0), (5, np.inf))
    )
    assert greedy == narrow != wide
