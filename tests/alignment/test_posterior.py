from functools import partial

import numpy as np
import pytest
import torch

from nmt.alignment import posterior
from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.model.network import shifted
from tests.networks import frozen, random_network, random_sentences


def sentences(lengths, seed):
    rows = random_sentences(lengths, seed=seed).tolist()
    return [row[:length] for row, length in zip(rows, lengths, strict=True)]


@torch.inference_mode()
def by_bayes_rule(network, source, target):
    """Every source piece in turn is the only one that the mask lets through."""
    written = torch.tensor([target])
    state = network.decoder.start(network.encode(torch.tensor([source])))
    joint = np.empty((len(target), len(source)))
    for t, previous in enumerate(network.embed(shifted(written), network.target_embedding).unbind(dim=1)):
        step = network.decoder.step(previous, state)
        for s, mask in enumerate(torch.eye(len(source), dtype=torch.bool)):
            alone = network.decoder.step(
                previous, state._replace(memory=state.memory._replace(mask=mask[None]))
            )
            features = network.decoder.features(alone.output, alone.attended.context, previous)
            read = torch.tensor([source])
            contexts = network.contexts(read, torch.tensor([target]))
            contexts = contexts and contexts.select([t])
            logits = network.logits(features[None], alone.attended.weights[None], read, contexts)[0]
            joint[t, s] = step.attended.weights[0, s] * logits.softmax(dim=-1)[0, target[t]]
        state = step.state
    return joint / joint.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "shape",
    [
        {"lexicon": True, "phrases": True},
        {"decoder": "bahdanau", "decoder_cell": "lstm", "decoder_layers": 2, "tie_embeddings": False},
    ],
)
@pytest.mark.parametrize("make_stepper", [PlainStepper, partial(frozen, int8=False)])
def test_a_batch_equals_bayes_rule_on_each_pair(shape, make_stepper, monkeypatch):
    monkeypatch.setattr(posterior, "MIN_WEIGHT", 1e-9)
    network, sources, targets = random_network(shape), sentences([6, 1, 3], 0), sentences([2, 5, 7], 1)
    found = posterior.posteriors(make_stepper(network), sources, targets, candidates=10)
    for weights, source, target in zip(found, sources, targets, strict=True):
        np.testing.assert_allclose(weights, by_bayes_rule(network, source, target), atol=1e-5)


def test_thinly_spread_attention_still_has_a_candidate():
    [weights] = posterior.posteriors(frozen(random_network()), sentences([300], 0), sentences([4], 1))
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)
