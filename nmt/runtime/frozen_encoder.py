"""The encoder for translating, with its weights laid out once. Twin: `TranslationNetwork.encode`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nmt.model.encoder import SHORTCUT
from nmt.model.network import Network, TranslationNetwork
from nmt.ops.compiler import Floats, Indices
from nmt.ops.packing import Packing
from nmt.ops.panels import panels_of
from nmt.ops.recurrence import run_steps
from nmt.runtime.frozen_linear import FloatLinear
from nmt.training.tuned.linear import array
from nmt.training.tuned.packed_layers import directions_of
from nmt.values.pieces import PAD


class Encoded(NamedTuple):
    states: Floats  # [N, M], by sentence
    spans: Indices  # [B, 2]
    summary: Floats  # [B, M]


def frozen_encoder(network: Network) -> Callable[[Tensor], Encoded]:
    """Only a recurrent encoder gains from kernels."""
    if isinstance(network, TranslationNetwork):
        return FrozenEncoder(network)

    def encode(source: Tensor) -> Encoded:
        states, mask, summary = network.encode(source)
        return Encoded(array(states[mask]), Packing(mask.sum(dim=1).numpy()).spans, array(summary))

    return encode


class FrozenEncoder:
    def __init__(self, network: TranslationNetwork) -> None:
        encoder, embedded = network.encoder, network.source_embedding * network.input_scale
        self.size, self.norm = encoder.size, encoder.norm
        self.state_width = encoder.size * (2 if isinstance(encoder.layers[0], nn.LSTM) else 1)
        self.shortcuts = array(SHORTCUT * encoder.shortcut(embedded))
        lowest, *upper = layers = [directions_of(layer) for layer in encoder.layers]
        # The lowest layer's input is a piece, so its product is a table.
        self.tables = [array(linear(embedded, way.weight_ih, way.bias_ih)) for way in lowest]
        self.upper = [[FloatLinear(way.weight_ih, way.bias_ih) for way in layer] for layer in upper]
        self.recurrent = [
            [(panels_of(array(way.weight_hh).T), array(way.bias_hh)) for way in layer] for layer in layers
        ]

    def __call__(self, source: Tensor) -> Encoded:
        mask = source.numpy() != PAD
        pieces, packing = source.numpy()[mask], Packing(mask.sum(axis=1))
        orders = packing.rightward, packing.leftward
        states = self._read(
            0, packing, [table[pieces[o]] for table, o in zip(self.tables, orders, strict=True)]
        )
        for depth, layer in enumerate(self.upper, start=1):
            states += self._read(
                depth, packing, [way(states[o]) for way, o in zip(layer, orders, strict=True)]
            )
        first, last = packing.spans[:, 0], packing.spans[:, 1] - 1
        summary = np.hstack([states[last, : self.size], states[first, self.size :]])
        states += self.shortcuts[pieces]
        return Encoded(array(self.norm(torch.from_numpy(states))), packing.spans, summary)

    def _read(self, depth: int, packing: Packing, from_inputs: list[Floats]) -> Floats:
        first_states = np.zeros((packing.count, self.state_width), np.float32)
        outputs = np.empty((len(packing.sentence), 2, self.size), np.float32)
        for way, order in enumerate((packing.rightward, packing.leftward)):
            states, _ = run_steps(packing, from_inputs[way], first_states, *self.recurrent[depth][way])
            outputs[order, way] = states[packing.count :, : self.size]
        return outputs.reshape(len(outputs), -1)
