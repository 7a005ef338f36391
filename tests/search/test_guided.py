import numpy as np
import pytest
import torch

from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.base.pieces import END, PAD, START, UNKNOWN
from nmt.search.beam import beam_search
from nmt.search.guided import LONGEST_RUN, Guide, GuidedStepper
from nmt.search.search_options import SearchOptions
from tests.networks import random_network, random_sentences


@pytest.mark.parametrize(
    ("pieces", "runs"), [([4, 5, 6, 7, END], [1, 2, 3, 3, 3]), ([9, 5, 6, 4, 5, END], [0, 0, 1, 0, 1, 0])]
)
def test_a_piece_gains_a_nat_for_each_piece_of_the_run_that_it_goes_on_with(pieces, runs):
    guide = Guide([[4, 5, 6, 7, END], [8, END]], np.array([[1, 0], [0.5, 0]], np.float32))
    attention = np.full((len(pieces), 2), 0.5, np.float32)
    assert guide.gain(pieces, attention) == pytest.approx(0.5 * (sum(runs) - LONGEST_RUN * len(pieces)))


@torch.no_grad()
def test_a_guided_total_is_the_log_probability_and_the_gain():
    network, sources = random_network(vocab_size=9), random_sentences([6, 3], 9)
    random = np.random.default_rng(0)
    guides = [
        Guide([[4, 5, 6, 7, END], [8, 4, END]], random.random((2, 6), np.float32)),
        Guide([[7, 7, 8, END]], np.ones((1, 3), np.float32)),
    ]
    stepper = GuidedStepper(PlainStepper(network, [PAD, UNKNOWN, START]), guides)
    found = beam_search(stepper, sources.numpy(), [8, 8], SearchOptions(5, 5, length_penalty=0))
    for source, guide, hypotheses in zip(sources, guides, found, strict=True):
        for one in hypotheses:
            plain = -float(network.loss(source[None], torch.tensor([one.pieces])))
            assert one.score == pytest.approx(plain + guide.gain(one.pieces, one.attention), abs=1e-4)
