"""The network as the search sees it, tuned for a CPU. Twin: `nmt.model.plain_stepper.PlainStepper`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nmt.model.decoder import ConditionalDecoder, NoAttentionDecoder
from nmt.model.network import Network
from nmt.ops.attend import attend
from nmt.ops.compiler import Floats, Indices
from nmt.ops.gates import update
from nmt.ops.readout import squash_and_normalize
from nmt.ops.tiles import HAS_INT8
from nmt.runtime.frozen_encoder import Encoded, frozen_encoder
from nmt.runtime.frozen_linear import FloatLinear, Int8Linear
from nmt.runtime.frozen_output import FrozenOutput, TunedDistribution
from nmt.training.tuned.linear import array
from nmt.training.tuned.packed_network import query_layer
from nmt.values.stepper import Step


class TunedState(NamedTuple):
    layers: list[Floats]
    sentences: Indices  # [R]; the rest is kept once for each sentence, and never reordered
    memory: Encoded
    keys: Floats
    source_width: int


class TunedStepper:
    @torch.no_grad()
    def __init__(
        self,
        network: Network,
        banned: Sequence[int] = (),
        unwritten: Sequence[int] = (),
        int8: bool = HAS_INT8,
    ) -> None:
        decoder, gates = network.decoder, network.decoder.cell.gates
        embedded = network.target_embedding * network.input_scale
        self.size, memory_size = decoder.cell.size, decoder.bridge.in_features
        self.is_lstm = decoder.cell.is_lstm
        make_linear = Int8Linear if int8 else FloatLinear

        self.encode = frozen_encoder(network)
        self.bridge = FloatLinear(decoder.bridge.weight, decoder.bridge.bias)
        self.attends = not isinstance(decoder, NoAttentionDecoder)
        if self.attends:
            self.key = make_linear(decoder.attention.key.weight)
            self.query = make_linear(*query_layer(decoder.attention))
            self.v = array(decoder.attention.score.weight[0])

        # Whatever multiplies the previous piece's embedding becomes a table with a row for each piece.
        reader = decoder.first_cell.gates if isinstance(decoder, ConditionalDecoder) else gates
        self.gate_table = array(linear(embedded, reader.weight_ih[:, : embedded.shape[1]], reader.bias_ih))
        self.first_from_state = None if reader is gates else make_linear(reader.weight_hh, reader.bias_hh)
        self.from_context = make_linear(gates.weight_ih[:, -memory_size:], gates.bias_ih)
        self.from_state = make_linear(gates.weight_hh, gates.bias_hh)
        self.upper = [
            (make_linear(cell.weight_ih, cell.bias_ih), make_linear(cell.weight_hh, cell.bias_hh))
            for cell in decoder.upper_cells.modules()
            if isinstance(cell, nn.RNNCellBase)
        ]

        of_output, of_context, of_piece = decoder.readout.weight.tensor_split(
            [self.size, self.size + memory_size], 1
        )
        self.readout_table = array(linear(embedded, of_piece, decoder.readout.bias))
        self.read_output, self.read_context = make_linear(of_output), make_linear(of_context)
        self.norm = array(decoder.norm.weight), array(decoder.norm.bias), decoder.norm.eps
        self.maxout = decoder.activate if decoder.is_maxout else None
        self.output = FrozenOutput(network, banned, unwritten, make_linear)

    def start(self, inputs: Tensor) -> TunedState:
        memory = self.encode(inputs)
        outputs = np.hsplit(np.tanh(self.bridge(memory.summary)), 1 + len(self.upper))
        layers = [np.hstack([h, np.zeros_like(h)] if self.is_lstm else [h]) for h in outputs]
        keys = self.key(memory.states) if self.attends else memory.states[:, :0]
        return TunedState(layers, np.arange(len(inputs)), memory, keys, inputs.shape[1])

    def step(self, state: TunedState, previous: Tensor) -> Step:
        pieces, lowest = previous.numpy(), state.layers[0]
        from_piece = self.gate_table[pieces]
        if self.first_from_state:
            lowest = _updated(from_piece, self.first_from_state(lowest), lowest)
        weights, context = self._attend(lowest, state)
        from_input = self.from_context(context, None if self.first_from_state else from_piece)
        layers = [_updated(from_input, self.from_state(lowest), lowest)]

        output = layers[0]
        for (from_below, from_state), before in zip(self.upper, state.layers[1:], strict=True):
            layers.append(_updated(from_below(output), from_state(before), before))
            output = output[:, : self.size] + layers[-1][:, : self.size]

        features = self.read_output(output, self.read_context(context, self.readout_table[pieces]))
        if self.maxout:
            features = array(self.maxout(torch.from_numpy(features)))
        else:
            squash_and_normalize(features, *self.norm)
        distribution = TunedDistribution(features, self.output)
        return Step(TunedState(layers, *state[1:]), distribution, torch.from_numpy(weights))

    def reorder(self, state: TunedState, rows: Tensor) -> TunedState:
        chosen = rows.numpy()
        return TunedState([layer[chosen] for layer in state.layers], state.sentences[chosen], *state[2:])

    def _attend(self, lowest: Floats, state: TunedState) -> tuple[Floats, Floats]:
        memory, rows = state.memory, len(lowest)
        if not self.attends:
            return np.empty((rows, 0), np.float32), memory.summary[state.sentences]
        weights = np.zeros((rows, state.source_width), np.float32)
        context = np.empty((rows, memory.states.shape[1]), np.float32)
        spans = memory.spans[state.sentences]
        attend(self.query(lowest), state.keys, memory.states, self.v, spans, weights, context)
        return weights, context


def _updated(from_input: Floats, from_state: Floats, previous: Floats) -> Floats:
    states = np.empty_like(previous)
    update(from_input, from_state, previous, states)
    return states
