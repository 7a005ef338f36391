"""The plain network as the search sees it, on any device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from nmt.model.decoder import DecoderState
from nmt.model.network import Network
from nmt.values.stepper import DenseDistribution, Step


class PlainStepper:
    def __init__(self, network: Network, banned: Sequence[int] = ()) -> None:
        """`banned` pieces are never written."""
        self.network = network
        self.ban = torch.zeros_like(network.output_bias)
        self.ban[list(banned)] = -torch.inf

    def start(self, inputs: Tensor) -> DecoderState:
        return self.network.decoder.start(self.network.encode(inputs))

    def step(self, state: DecoderState, previous: Tensor) -> Step:
        network = self.network
        embedded = network.embed(previous, network.target_embedding)
        state, output, attended = network.decoder.step(embedded, state)
        logits = network.logits(network.decoder.features(output, attended.context, embedded))
        scores = logits.float().log_softmax(dim=-1) + self.ban
        return Step(state, DenseDistribution(scores), attended.weights.float())

    def reorder(self, state: DecoderState, rows: Tensor) -> DecoderState:
        return state.select(rows)
