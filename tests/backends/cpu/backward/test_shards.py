import numpy as np
import pytest
import torch
from torch.distributions import Categorical, kl_divergence
from torch.nn.functional import cross_entropy

from nmt.backends.cpu.backward import output_loss
from nmt.backends.cpu.backward.packed_network import NO_GAINS, PackedNetwork
from nmt.backends.cpu.backward.shards import ShardedLoss
from nmt.model.penalties import Penalties, divergence
from nmt.store.phrase_table import PIECE_BITS, PIECE_MASK
from tests.networks import (
    DECODERS,
    every_shape,
    random_grids,
    random_network,
    random_sentences,
    skip_if_added,
)

SOURCE = random_sentences([5, 1, 19, 7, 7, 3, 2, 9, 11])
TARGET = random_sentences([4, 6, 1, 12, 7, 7, 3, 2, 5], seed=1)


def loss_and_gradients(network, loss_function, source=SOURCE, coverage=0.0):
    network.zero_grad()
    loss = loss_function(source, TARGET, Penalties(0.1, coverage))
    (0.5 * loss).backward()
    return loss.detach(), {name: parameter.grad for name, parameter in network.named_parameters()}


@every_shape
@pytest.mark.parametrize("shards", [1, 2])
def test_loss_and_gradients_equal_the_plain_ones(shape, shards):
    network = random_network(shape)
    skip_if_added(network)
    tuned = loss_and_gradients(network, ShardedLoss(network, shards))
    torch.testing.assert_close(tuned, loss_and_gradients(network, network.loss), rtol=1e-4, atol=1e-4)


def test_a_large_batch_is_taken_in_turns_with_the_same_result(monkeypatch):
    monkeypatch.setattr("nmt.backends.cpu.backward.shards.SHARD_PIECES", TARGET.numel() // 6)
    network, sizes = random_network(), []
    loss = ShardedLoss(network, 2)
    in_workers = loss.workers.map
    monkeypatch.setattr(loss.workers, "map", lambda *given: sizes.append(len(given[1])) or in_workers(*given))
    tuned = loss_and_gradients(network, loss)
    assert sizes[0] == 6
    torch.testing.assert_close(tuned, loss_and_gradients(network, network.loss), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_saturated_gates_scores_and_logits_equal_the_plain_ones(cell):
    network = random_network({"encoder_cell": cell, "decoder_cell": cell})
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if "bias" in name or "attention.key" in name:
                parameter.mul_(500)
    tuned = loss_and_gradients(network, ShardedLoss(network, 1))
    torch.testing.assert_close(tuned, loss_and_gradients(network, network.loss), rtol=1e-3, atol=2e-3)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("source", [SOURCE, random_grids(len(TARGET))], ids=["text", "images"])
def test_the_gate_and_the_coverage_penalty_equal_the_plain_ones(decoder, source):
    attends = decoder != "no-attention"
    shape = {"decoder": decoder, "context_gate": attends, "tie_embeddings": False}
    network = random_network(shape, for_images=source is not SOURCE)
    skip_if_added(network)
    tuned, plain = (
        loss_and_gradients(network, function, source, 0.7 * attends)
        for function in (ShardedLoss(network, 2), network.loss)
    )
    torch.testing.assert_close(tuned, plain, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("consistency", [0, 0.5])
def test_guidance_equals_the_plain_one_and_is_minus_the_log_of_the_attention_on_the_links(consistency):
    network, penalties = random_network({"lexicon": True}), Penalties(0.1, 0, consistency, guidance=0.7)
    links = torch.rand(*TARGET.shape, SOURCE.shape[1], generator=torch.manual_seed(0)) < 0.1
    links &= (TARGET > 0)[..., None] & (SOURCE > 0)[:, None]
    tuned, plain = (
        loss_and_gradients(network, lambda *_, loss=loss: loss(SOURCE, TARGET, penalties, links))
        for loss in (ShardedLoss(network, 2), network.loss)
    )
    torch.testing.assert_close(tuned, plain, rtol=1e-4, atol=1e-4)
    on_links = (network(SOURCE, TARGET).weights * links).sum(dim=2)[links.any(dim=2)]
    expected = network.loss(SOURCE, TARGET, penalties) - 0.7 * on_links.log().sum()
    torch.testing.assert_close(plain[0], expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("consistency", [0, 0.5])
def test_each_pair_leaves_out_its_own_sightings_as_in_the_plain_loss(consistency):
    network, penalties = random_network({"lexicon": True, "phrases": True}), Penalties(0.1, 0, consistency)
    table = network.phrases.table
    sightings = torch.from_numpy(table.keys.astype(int) << PIECE_BITS | table.values & PIECE_MASK)
    own = sightings * (torch.rand(len(TARGET), len(sightings), generator=torch.manual_seed(0)) < 0.5)
    own = own.sort().values
    tuned, plain = (
        loss_and_gradients(network, lambda *_, loss=loss: loss(SOURCE, TARGET, penalties, own=own))
        for loss in (ShardedLoss(network, 2), network.loss)
    )
    torch.testing.assert_close(tuned, plain, rtol=1e-4, atol=1e-4)
    assert not torch.isclose(plain[0], network.loss(SOURCE, TARGET, penalties), rtol=1e-3)


def test_consistency_equals_the_plain_one_when_the_passes_differ():
    logits = (3 * torch.randn(6, 53, generator=torch.manual_seed(0))).requires_grad_()
    labels = torch.tensor([4, 4, 52, 52, 9, 9])
    first, second = Categorical(logits=logits[::2]), Categorical(logits=logits[1::2])
    both_ways = kl_divergence(first, second) + kl_divergence(second, first)
    torch.testing.assert_close(divergence(logits[::2], logits[1::2]), both_ways)
    plain = cross_entropy(logits, labels, label_smoothing=0.1, reduction="sum") + 0.7 * both_ways.sum()
    penalties = Penalties(0.1, consistency=0.7)
    tuned = output_loss.OutputLoss.apply(
        labels.numpy(),
        np.ones(53, np.float32),
        penalties,
        False,
        None,
        (NO_GAINS.rows.numpy(), NO_GAINS.pieces.numpy()),
        logits,
        torch.eye(53),
        torch.zeros(53),
        NO_GAINS.amounts,
    )
    tuned, plain = ((loss, torch.autograd.grad(loss, logits)) for loss in (tuned, plain))
    torch.testing.assert_close(tuned, plain, rtol=1e-4, atol=1e-4)


def test_consistency_costs_nothing_without_dropout(monkeypatch):
    monkeypatch.setattr(output_loss, "CHUNK_LOGITS", 53 * 7)  # an odd chunk would part two passes
    network = random_network()
    once = network.loss(SOURCE, TARGET, Penalties(0.1, 0.5))
    for loss in network.loss, ShardedLoss(network, 2):
        torch.testing.assert_close(loss(SOURCE, TARGET, Penalties(0.1, 0.5, 9.0)), once, rtol=1e-4, atol=1e-4)


def test_chunks_of_the_output_layer_add_up(monkeypatch):
    monkeypatch.setattr(output_loss, "CHUNK_LOGITS", 53 * 10)
    network = random_network({"lexicon": True, "phrases": True})
    tuned = loss_and_gradients(network, ShardedLoss(network, 1))
    torch.testing.assert_close(tuned, loss_and_gradients(network, network.loss), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("consistency", [0, 0.5])
def test_samples_of_a_large_output_layer_average_to_the_whole(consistency):
    network = random_network({"lexicon": True, "phrases": True}, vocab_size=2 * output_loss.FEWEST_LEFT_OUT)
    network.output_embedding.data /= 4  # so that no piece holds most of the probability
    batch = SOURCE[1:2], TARGET[1:2], Penalties(0.1, 0, consistency)
    torch.manual_seed(0)
    whole, draws = network.loss(*batch), [ShardedLoss(network, 1)(*batch, sample=256) for _ in range(40)]
    assert len({float(loss.detach()) for loss in draws}) > 30
    mean = torch.stack(draws).mean()
    torch.testing.assert_close(mean, whole, rtol=0.002, atol=0)
    sampled, plain = (torch.autograd.grad(loss, network.output_embedding)[0] for loss in (mean, whole))
    assert (sampled - plain).norm() < 0.05 * plain.norm()


def test_bfloat16_stays_near_float32():
    network = random_network()
    with torch.autocast("cpu"):
        loss, gradients = loss_and_gradients(network, ShardedLoss(network, 2))
    plain_loss, plain_gradients = loss_and_gradients(network, network.loss)
    assert loss != plain_loss
    assert float(loss) == pytest.approx(float(plain_loss), rel=0.01)
    for name, plain in plain_gradients.items():
        assert (gradients[name] - plain).norm() < 0.05 * plain.norm(), name


@pytest.mark.parametrize(
    "name", ["encoder.layers.0.weight_hh_l0", "decoder.attention.score.weight", "output_bias"]
)
def test_a_nan_weight_reaches_the_loss(name):
    network = random_network()
    network.get_parameter(name).data.view(-1)[3] = torch.nan
    assert ShardedLoss(network, 1)(SOURCE, TARGET).isnan()


def test_dropout_follows_torchs_seed():
    network = random_network({"dropout": 0.3, "word_dropout": 0.1}).train()
    losses = []
    for seed in 1, 1, 2:
        torch.manual_seed(seed)
        losses.append(ShardedLoss(network, 2)(SOURCE, TARGET).item())
    assert losses[0] == losses[1] != losses[2]


def test_dropout_has_the_asked_rate_and_keeps_the_mean():
    dropped = PackedNetwork(random_network({"dropout": 0.3}).train())._dropout(torch.ones(999, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
