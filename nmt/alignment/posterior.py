"""The network's evidence for links: its attention, corrected by the piece that was really written.

Attention is chosen before the piece is known. Bayes' rule brings that piece in:

    p(j | y_t)  is proportional to  a_tj * p(y_t | the context is h_j alone)
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from nmt.model.decoder import DecoderState
from nmt.model.memory import Memory
from nmt.model.network import Network, shifted
from nmt.text.by_word import Matrix
from nmt.values.pieces import PAD, Pieces

CANDIDATES = 4  # source pieces tried for each target piece; each costs a decoder step
CANDIDATES_WITH_HMM = 3  # beside an HMM, the fourth gains nothing
MIN_WEIGHT = 0.02  # a source piece with less attention is not tried

Score = Callable[[Tensor, Tensor], Tensor]


class Evidence(NamedTuple):
    source: Pieces
    target: Pieces
    weights: Matrix  # [T, S], each row sums to 1


@torch.inference_mode()
def posteriors(
    network: Network,
    sources: Sequence[Pieces],
    targets: Sequence[Pieces],
    score: Score | None = None,
    candidates: int = CANDIDATES,
) -> list[Evidence]:
    """One batch of pairs. `score` may be a quicker stand-in for `log_probability`."""
    score = score or partial(log_probability, network)
    source, target = (_padded(side, network.output_bias.device) for side in (sources, targets))
    embedded = network.embed(shifted(target), network.target_embedding)
    state = network.decoder.start(network.encode(source))
    rows = []
    for previous, written in zip(embedded.unbind(dim=1), target.unbind(dim=1), strict=True):
        step = network.decoder.step(previous, state)
        rows.append(_reweigh(network, score, candidates, state, previous, written, step.attended.weights))
        state = step.state
    weights = torch.stack(rows, dim=1).cpu().numpy()
    return [
        Evidence(source, target, matrix[: len(target.ids), : len(source.ids)])
        for source, target, matrix in zip(sources, targets, weights, strict=True)
    ]


def log_probability(network: Network, features: Tensor, pieces: Tensor) -> Tensor:
    """[R], from [R, E] and [R]."""
    return network.logits(features).log_softmax(dim=-1).gather(1, pieces[:, None]).squeeze(1)


def _reweigh(
    network: Network,
    score: Score,
    candidates: int,
    state: DecoderState,
    previous: Tensor,
    written: Tensor,
    attention: Tensor,
) -> Tensor:
    """[B, S], from y_(t-1) embedded, [B, E], y_t, [B], and a_t, [B, S]."""
    highest, places = attention.topk(min(candidates, attention.shape[1]))
    tried = (highest >= highest[:, :1].clamp(max=MIN_WEIGHT)) & (written != PAD)[:, None]
    pairs, ranks = tried.nonzero(as_tuple=True)
    places = places[pairs, ranks]

    # Take the step again with a memory of one state, which then gets all the attention.
    memory, only = state.memory, (pairs[:, None], places[:, None])
    alone = Memory(memory.states[only], memory.mask[only], memory.summary[pairs])
    layers = tuple(layer[pairs] for layer in state.layers)
    step = network.decoder.step(previous[pairs], DecoderState(layers, alone, state.keys[only]))
    features = network.decoder.features(step.output, step.attended.context, previous[pairs])
    likelihood = score(features, written[pairs])

    joint = torch.full_like(attention, -torch.inf)
    joint[pairs, places] = attention[pairs, places].log() + likelihood
    return joint.softmax(dim=-1)


def _padded(texts: Sequence[Pieces], device: torch.device) -> Tensor:
    rows = [torch.tensor(text.ids) for text in texts]
    return pad_sequence(rows, batch_first=True, padding_value=PAD).to(device)
