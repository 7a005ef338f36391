import numpy as np
import pytest
import torch

from nmt.backends.cpu.kernels.softmax import top_log_probabilities
from nmt.backends.cpu.kernels.tiles import HAS_INT8
from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.search.beam import beam_search
from nmt.search.search_options import SearchOptions
from tests.networks import every_shape, frozen, random_grids, random_network, random_sentences

LENGTHS = [5, 1, 19, 7, 7, 3]
SOURCE = random_sentences(LENGTHS).numpy()
BANNED = [0, 1, 2, 17]
needs_int8 = pytest.mark.skipif(not HAS_INT8, reason="this processor has no int8 kernel")


def three_steps(stepper, source=SOURCE):
    state, results = stepper.start(source), []
    for rows in map(np.array, ([0, 1, 2, 3, 4, 5], [5, 5, 2, 0, 1, 1, 3], [6, 2])):
        state, distribution, attention, scores = stepper.step(stepper.reorder(state, rows), rows + 4)
        named = distribution.of(np.array([[3, 17]] * len(rows)))
        best = distribution.top(7).scores, distribution.top(40).scores
        results.append((distribution.all(), *best, named, attention, scores))
    return results


@every_shape
def test_float_steps_equal_the_plain_ones(shape):
    network = random_network(shape)
    tuned, plain = frozen(network, BANNED, int8=False), PlainStepper(network, BANNED)
    torch.testing.assert_close(three_steps(tuned), three_steps(plain), rtol=1e-4, atol=1e-4)


def test_gated_steps_over_images_equal_the_plain_ones():
    network, grids = random_network({"context_gate": True}, for_images=True), random_grids(6).numpy()
    tuned, plain = frozen(network, BANNED, int8=False), PlainStepper(network, BANNED)
    torch.testing.assert_close(three_steps(tuned, grids), three_steps(plain, grids), rtol=1e-4, atol=1e-4)


@needs_int8
@every_shape
def test_int8_steps_are_near_the_plain_ones(shape):
    network = random_network(shape | {"phrase_floor": 0.01})  # a lower one is steep where attention is faint
    tuned, plain = frozen(network, BANNED), PlainStepper(network, BANNED)
    torch.testing.assert_close(three_steps(tuned), three_steps(plain), rtol=0, atol=0.15)


@every_shape
def test_a_sentence_is_the_same_alone_and_in_a_batch(shape):
    stepper, options = frozen(random_network(shape), BANNED), SearchOptions(beam=4, n_best=3)
    together = beam_search(stepper, SOURCE, [length + 4 for length in LENGTHS], options)
    for row, length in enumerate(LENGTHS):
        [alone] = beam_search(stepper, SOURCE[row : row + 1, :length], [length + 4], options)
        assert [hypothesis.pieces for hypothesis in alone] == [
            hypothesis.pieces for hypothesis in together[row]
        ]
        np.testing.assert_allclose([h.score for h in alone], [h.score for h in together[row]], rtol=1e-6)
        np.testing.assert_array_equal(alone[0].attention, together[row][0].attention[:, :length])


@pytest.mark.parametrize("k", [1, 5, 16, 40])
@pytest.mark.parametrize("kind", ["spread", "tied", "extreme", "banned first"])
def test_the_best_pieces_are_those_of_log_softmax(kind, k):
    logits = torch.randn(6, 203, generator=torch.Generator().manual_seed(0))
    logits = {"tied": logits.round(), "extreme": 1e4 * logits}.get(kind, logits)
    logits[:, 199:] += 9 * (kind == "banned first")
    wanted = logits.log_softmax(dim=1)[:, :199]
    scores, pieces = torch.empty(6, k), torch.empty(6, k, dtype=torch.int64)
    top_log_probabilities(logits.numpy(), 199, scores.numpy(), pieces.numpy())
    torch.testing.assert_close(scores, wanted.topk(k).values, rtol=1e-6, atol=2e-4)
    torch.testing.assert_close(scores, wanted.gather(1, pieces), rtol=1e-6, atol=2e-4)
    assert all(len(set(row)) == k for row in pieces.tolist())


@torch.no_grad()
def test_unwritten_pieces_are_never_offered_and_keep_their_share():
    network, unwritten = random_network({}), [0, 5, 9, 10]
    network.output_embedding[unwritten] = network.output_embedding[5].clone()  # so their average is exact
    tuned = frozen(network, BANNED, unwritten, int8=False)
    plain = PlainStepper(network, BANNED + unwritten)
    torch.testing.assert_close(three_steps(tuned), three_steps(plain), rtol=1e-4, atol=2e-4)
    best = [one.step(one.start(SOURCE), np.full(6, 2)).distribution.top(5) for one in (tuned, plain)]
    assert best[0].pieces.tolist() == best[1].pieces.tolist()
