"""The plain network as the search sees it, on any device. Only answers travel to the host."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nmt.model.decoder import DecoderState
from nmt.model.memory import Memory
from nmt.model.network import Network
from nmt.values.arrays import Floats, Indices
from nmt.values.stepper import Candidates, Step


class DeviceDistribution(NamedTuple):
    scores: Tensor  # [R, V]

    def top(self, k: int) -> Candidates:
        scores, pieces = self.scores.topk(min(k, self.scores.shape[1]))
        return Candidates(scores.cpu().numpy(), pieces.cpu().numpy())

    def of(self, pieces: Indices) -> Floats:
        return self.scores.gather(1, torch.as_tensor(pieces, device=self.scores.device)).cpu().numpy()

    def all(self) -> Floats:
        return self.scores.cpu().numpy()


def mean_on_device(distributions: Sequence[DeviceDistribution]) -> DeviceDistribution:
    total = torch.stack([distribution.scores for distribution in distributions]).logsumexp(dim=0)
    return DeviceDistribution(total - math.log(len(distributions)))


class PlainState(NamedTuple):
    decoder: DecoderState
    source: Tensor  # [R, S]


class PlainStepper:
    def __init__(self, network: Network, banned: Sequence[int] = ()) -> None:
        """`banned` pieces are never written."""
        self.network = network
        self.ban = torch.zeros_like(network.output_bias)
        self.ban[list(banned)] = -torch.inf

    @torch.inference_mode()
    def start(self, inputs: np.ndarray) -> PlainState:
        source = self._on_device(inputs)
        pieces = source if source.dim() == 2 else source[..., 0]  # an image has none, and no lexicon either
        return PlainState(self.network.decoder.start(self.network.encode(source)), pieces)

    @torch.inference_mode()
    def step(self, state: PlainState, previous: Indices) -> Step:
        network = self.network
        embedded = network.embed(self._on_device(previous), network.target_embedding)
        decoder, output, attended = network.decoder.step(embedded, state.decoder)
        features = network.decoder.features(output, attended.context, embedded)
        logits = network.logits(features[:, None], attended.weights[:, None], state.source)[:, 0]
        weights, scores = torch.stack([attended.weights, attended.scores]).float().cpu().numpy()
        distribution = DeviceDistribution(logits.log_softmax(dim=-1) + self.ban)
        return Step(PlainState(decoder, state.source), distribution, weights, scores)

    @torch.inference_mode()
    def reorder(self, state: PlainState, rows: Indices) -> PlainState:
        chosen = self._on_device(rows)
        return PlainState(state.decoder.select(chosen), state.source[chosen])

    @torch.inference_mode()
    def narrow(self, state: PlainState, rows: Indices, positions: Indices) -> PlainState:
        chosen, (layers, memory, keys) = self._on_device(rows), state.decoder
        only = chosen[:, None], self._on_device(positions)[:, None]
        alone = Memory(memory.states[only], memory.mask[only], memory.summary[chosen])
        return PlainState(
            DecoderState(tuple(layer[chosen] for layer in layers), alone, keys[only]), state.source[only]
        )

    def _on_device(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.ban.device)
