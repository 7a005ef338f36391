import numpy as np
import pytest

from nmt.backends.cpu.compiled_beam import compiled_beam_search
from nmt.base.pieces import END, PAD, START, UNKNOWN
from nmt.search.beam import beam_search
from nmt.search.constraints import Constraint, Steering
from nmt.search.search_options import SearchOptions
from tests.networks import frozen, random_network, random_sentences

LENGTHS = range(2, 14)
STEERINGS = Steering(), Steering([[Constraint(range(1), [7, 8])]] * len(LENGTHS), no_repeats=2)


@pytest.mark.parametrize("steering", STEERINGS, ids=["free", "steered"])
@pytest.mark.parametrize("margin", [1.5, np.inf])
@pytest.mark.parametrize("options", [(1, 1, 1), (5, 1, 0), (5, 3, 0.6), (70, 70, 2)])
def test_it_finds_what_the_plain_search_finds(options, margin, steering):
    network = random_network()
    network.output_bias.data[END] += 2
    model = steering.applied_to(frozen(network, [PAD, UNKNOWN, START]))
    arguments = model, random_sentences(LENGTHS).numpy(), list(LENGTHS), SearchOptions(*options), margin
    for found, wanted in zip(compiled_beam_search(*arguments), beam_search(*arguments), strict=True):
        assert [one.pieces for one in found] == [one.pieces for one in wanted]
        for ours, theirs in zip(found, wanted, strict=True):
            assert ours.score == pytest.approx(theirs.score, abs=1e-5)
            np.testing.assert_array_equal(ours.attention, theirs.attention)
