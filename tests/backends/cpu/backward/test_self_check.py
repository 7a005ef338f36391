import pytest
import torch

import nmt
from nmt.backends.cpu.backward import self_check
from nmt.backends.cpu.backward.self_check import CheckedLoss
from nmt.model import encoder, lexical_bias
from nmt.model import network as definition
from nmt.model.penalties import Penalties
from tests.networks import every_shape, random_grids, random_network, random_sentences, skip_if_added
from tests.toy import tiny_settings

SOURCE, TARGET = random_sentences([4, 7, 9]), random_sentences([6, 5, 3], seed=1)
LINKS = torch.eye(6, 9, dtype=torch.bool) & (TARGET > 0)[..., None] & (SOURCE > 0)[:, None]
ALL_PENALTIES = Penalties(0.1, coverage=0.1, consistency=0.5, guidance=0.1)


def doubled(patch, name):
    original = getattr(definition, name)
    patch.setattr(definition, name, lambda *given: 2 * original(*given))


@every_shape
def test_an_unchanged_network_is_tuned(shape):
    network = random_network(shape | {"dropout": 0.3}).train()
    skip_if_added(network)
    attends, loss = shape["decoder"] != "no-attention", CheckedLoss(network, 1)
    loss(SOURCE, TARGET, ALL_PENALTIES if attends else Penalties(0.1, consistency=0.5), LINKS)
    assert loss.is_tuned


def test_an_unchanged_caption_network_is_tuned():
    loss = CheckedLoss(random_network(for_images=True), 1)
    loss(random_grids(3), TARGET, ALL_PENALTIES)
    assert loss.is_tuned


@pytest.mark.parametrize("name", ["divergence", "unevenness", "guided_alignment_loss"])
def test_a_changed_penalty_is_noticed_as_it_sets_in(monkeypatch, capsys, name):
    doubled(monkeypatch, name)
    network = random_network()
    loss = CheckedLoss(network, 1)
    loss(SOURCE, TARGET, Penalties(0.1))
    assert loss.is_tuned
    assert loss(SOURCE, TARGET, ALL_PENALTIES, LINKS) == network.loss(SOURCE, TARGET, ALL_PENALTIES, LINKS)
    assert not loss.is_tuned and capsys.readouterr().err.count("plain PyTorch") == 1


@pytest.mark.parametrize(("module", "name"), [(encoder, "SHORTCUT"), (lexical_bias, "FLOOR")])
def test_a_changed_layer_is_noticed(monkeypatch, module, name):
    monkeypatch.setattr(module, name, 0.1)
    loss = CheckedLoss(random_network({"lexicon": True}), 1)
    loss(SOURCE, TARGET, Penalties())
    assert not loss.is_tuned


@pytest.mark.parametrize("name", [None, "divergence", "guided_alignment_loss"])
@pytest.mark.usefixtures("no_pictures")
def test_a_run_checks_its_own_penalties_and_links(toy_corpus, tmp_path, monkeypatch, capsys, name):
    if name:
        doubled(monkeypatch, name)
    overrides = {"training.steps": 2, "training.consistency": 0.5, "training.dropout_warmup_epochs": 0}
    nmt.train(tiny_settings(toy_corpus, overrides | {"alignment.hmm": True}), tmp_path / "model")
    assert capsys.readouterr().err.count("trains in plain PyTorch") == bool(name)


@pytest.mark.parametrize(("bias", "tolerance"), [(11, 1e-5), (12.5, self_check.TOLERANCE)])
def test_a_confident_network_with_a_large_vocabulary_is_tuned(monkeypatch, bias, tolerance):
    monkeypatch.setattr(self_check, "TOLERANCE", tolerance)
    network, target = random_network(vocab_size=30_000), torch.full((2, 9), 7)
    with torch.no_grad():
        network.output_embedding.mul_(0.01)
        network.output_bias.zero_()[7] = bias  # the smoothed loss is lowest at 12.5
    loss = CheckedLoss(network, 1)
    loss(SOURCE[:2], target, Penalties(0.1))
    assert loss.is_tuned


def test_a_difference_as_small_as_a_large_models_rounding_is_let_pass(monkeypatch):
    own = definition.Network.loss
    monkeypatch.setattr(definition.Network, "loss", lambda *given: 1.0003 * own(*given))
    loss = CheckedLoss(random_network(), 1)
    loss(SOURCE, TARGET, Penalties())
    assert loss.is_tuned
