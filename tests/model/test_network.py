import numpy as np
import pytest
import torch

from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.model.network import shifted
from nmt.model.penalties import Penalties
from tests.networks import every_shape, random_grids, random_network, random_sentences

SOURCE, TARGET = random_sentences([7, 2, 4]), random_sentences([3, 6, 5], seed=1)


def numpy_weights(module):
    return {name: value.double().numpy() for name, value in module.state_dict().items()}


def gru(weights, prefix, x, h):
    from_x = np.split(weights[f"{prefix}.weight_ih"] @ x + weights[f"{prefix}.bias_ih"], 3)
    from_h = np.split(weights[f"{prefix}.weight_hh"] @ h + weights[f"{prefix}.bias_hh"], 3)
    reset, update = (1 / (1 + np.exp(-from_x[gate] - from_h[gate])) for gate in (0, 1))
    return (1 - update) * np.tanh(from_x[2] + reset * from_h[2]) + update * h


SCORES = {
    "additive": lambda s, h, query, key, score: score[0] @ np.tanh(query @ s + key @ h),
    "dot": lambda s, h: s @ h,
    "general": lambda s, h, key: s @ key @ h,
}


@pytest.mark.parametrize("attention", SCORES)
@pytest.mark.parametrize("wiring", ["bahdanau", "conditional"])
@torch.no_grad()
def test_the_decoder_follows_the_equations(wiring, attention):
    sizes = {"decoder_size": 26} if attention == "dot" else {}
    network = random_network({"decoder": wiring, "attention": attention} | sizes)
    decoded, memory = network(SOURCE, TARGET), network.encode(SOURCE)
    weights = numpy_weights(network.decoder)
    matrices = numpy_weights(network.decoder.attention).values()

    sentence, length = 2, 4
    h = memory.states[sentence, :length].double().numpy()
    s = np.tanh(weights["bridge.weight"] @ memory.summary[sentence].numpy() + weights["bridge.bias"])
    for t, y in enumerate(network.embed(shifted(TARGET), network.target_embedding)[sentence].numpy()):
        if wiring == "conditional":
            s = gru(weights, "first_cell.gates", y, s)
        e = np.array([SCORES[attention](s, h_j, *matrices) for h_j in h])
        a = np.exp(e) / np.exp(e).sum()
        c = a @ h
        s = gru(weights, "cell.gates", c if wiring == "conditional" else np.concatenate([y, c]), s)

        np.testing.assert_allclose(decoded.scores[sentence, t, :length], e, atol=1e-5)
        np.testing.assert_allclose(decoded.weights[sentence, t, :length], a, atol=1e-5)
        np.testing.assert_allclose(decoded.context[sentence, t], c, atol=1e-5)
    assert not decoded.weights[sentence, :, length:].any()


@every_shape
def test_padding_changes_no_result(shape):
    network = random_network(shape)
    alone = [
        network.loss(s[s > 0][None], t[t > 0][None], Penalties(0.1))
        for s, t in zip(SOURCE, TARGET, strict=True)
    ]
    torch.testing.assert_close(network.loss(SOURCE, TARGET, Penalties(0.1)), sum(alone))


@every_shape
def test_stepwise_equals_teacher_forced(shape):
    network = random_network(shape)
    decoded = network(SOURCE, TARGET)
    forced = network.logits(
        decoded.features, decoded.weights, SOURCE, network.contexts(SOURCE, TARGET)
    ).log_softmax(dim=-1)
    stepper = PlainStepper(network)
    state = stepper.start(SOURCE.numpy())
    for t, previous in enumerate(shifted(TARGET).unbind(dim=1)):
        state, distribution, *_ = stepper.step(state, previous.numpy())
        torch.testing.assert_close(distribution.all(), forced[:, t].detach().numpy(), atol=1e-5, rtol=1e-5)


@every_shape
def test_every_trained_parameter_gets_a_gradient(shape):
    """DDP waits for ever on one that does not."""
    network = random_network(shape)
    network.loss(SOURCE, TARGET).backward()
    assert [name for name, p in network.named_parameters() if p.requires_grad and p.grad is None] == []


def test_the_coverage_penalty_is_the_papers_but_for_a_constant():
    network, grids = random_network(for_images=True), random_grids(len(TARGET))
    totals = (network(grids, TARGET).weights * (TARGET > 0)[:, :, None]).sum(dim=1)
    cells = totals.shape[1]
    constant = (cells * (1 - (TARGET > 0).sum(dim=1) / cells) ** 2).sum()
    penalty = network.loss(grids, TARGET, Penalties(coverage=2.0)) - network.loss(grids, TARGET)
    torch.testing.assert_close(penalty, 2 * (((1 - totals) ** 2).sum() - constant), rtol=0, atol=1e-4)
