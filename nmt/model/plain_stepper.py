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


class PlainStepper:
    def __init__(self, network: Network, banned: Sequence[int] = ()) -> None:
        """`banned` pieces are never written."""
        self.network = network
        self.ban = torch.zeros_like(network.output_bias)
        self.ban[list(banned)] = -torch.inf

    @torch.inference_mode()
    def start(self, inputs: np.ndarray) -> DecoderState:
        return self.network.decoder.start(self.network.encode(self._on_device(inputs)))

    @torch.inference_mode()
    def step(self, state: DecoderState, previous: Indices) -> Step:
        network = self.network
        embedded = network.embed(self._on_device(previous), network.target_embedding)
        state, output, attended = network.decoder.step(embedded, state)
        logits = network.logits(network.decoder.features(output, attended.context, embedded))
        distribution = DeviceDistribution(logits.float().log_softmax(dim=-1) + self.ban)
        weights, scores = torch.stack([attended.weights, attended.scores]).float().cpu().numpy()
        return Step(state, distribution, weights, scores)

    @torch.inference_mode()
    def reorder(self, state: DecoderState, rows: Indices) -> DecoderState:
        return state.select(self._on_device(rows))

    @torch.inference_mode()
    def narrow(self, state: DecoderState, rows: Indices, positions: Indices) -> DecoderState:
        chosen, memory = self._on_device(rows), state.memory
        only = chosen[:, None], self._on_device(positions)[:, None]
        alone = Memory(memory.states[only], memory.mask[only], memory.summary[chosen])
        return DecoderState(tuple(layer[chosen] for layer in state.layers), alone, state.keys[only])

    def _on_device(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.ban.device)
