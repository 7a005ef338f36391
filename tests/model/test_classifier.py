import numpy as np
import pytest
import torch

import nmt
from nmt.backends.cpu.backward.packed_layers import read_layer
from nmt.base.arrays import padded
from nmt.base.pieces import END
from nmt.tasks.classes import classifier_networks as convolutions
from nmt.tasks.classes.classifier_networks import classifier_for

LENGTHS = [2, 23, 7, 12]


def batch_of(inputs):
    return torch.from_numpy(padded(inputs))


def network_and_inputs(features, pooling="attention", cell="lstm"):
    overrides = {"task": "classify", "data.classes": ["a", "b", "c"], "model.pooling": pooling}
    overrides |= {"model.embedding_size": 6, "model.encoder_size": 4, "model.encoder_cell": cell}
    overrides |= {"audio.features": features, "audio.bands": 5, "audio.feature_size": 15}
    overrides |= {"audio.channels": [3, 4, 4], "model.encoder_layers": 2}
    torch.manual_seed(0)
    network, random = classifier_for(nmt.load_settings(None, overrides), 20).eval(), np.random.default_rng(0)
    for tensor in (*network.pooling.parameters(), *network.buffers()):
        tensor.data.uniform_(0.5, 1.5)
    if features:
        return network, [random.normal(size=(length, 15)).astype(np.float16) for length in [1, *LENGTHS]]
    return network, [[*random.integers(4, 20, length - 1), END] for length in LENGTHS]


@pytest.mark.parametrize("pooling", ["attention", "last", "mean"])
@pytest.mark.parametrize("features", [None, "log-mel", "pretrained"])
def test_padding_changes_no_result_and_every_weight_learns(features, pooling, monkeypatch):
    monkeypatch.setattr(convolutions, "STRETCH", 10)
    network, inputs = network_and_inputs(features, pooling)
    together = network(batch_of(inputs))
    for row, source in enumerate(inputs):
        alone = network(batch_of([source]))
        torch.testing.assert_close(together.logits[row], alone.logits[0])
        torch.testing.assert_close(together.weights[row, : alone.weights.shape[1]], alone.weights[0])
        assert not together.weights[row, alone.weights.shape[1] :].any()
    together.logits.sum().backward()
    assert all(one.grad.isfinite().all() for one in network.parameters() if one.requires_grad)


def test_attention_pooling_is_its_three_equations():
    network, inputs = network_and_inputs("pretrained")
    memory = network.encode(batch_of(inputs[2:3]))
    h, w = memory.states[0], network.pooling.score.weight[0]
    a = (h @ w).exp() / (h @ w).exp().sum()
    torch.testing.assert_close(tuple(network.pooling(memory)), (a[None], (a @ h)[None]))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_the_tuned_layer_gives_the_plain_gradient(cell):
    network, inputs = network_and_inputs("log-mel", cell=cell)

    def gradients():
        return torch.autograd.grad(
            network(batch_of(inputs)).logits.square().sum(), list(network.parameters())
        )

    plain = gradients()
    network.encoder.read_layer = read_layer
    torch.testing.assert_close(gradients(), plain, atol=1e-4, rtol=1e-3)
