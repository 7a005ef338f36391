"""The encoders of text and of images, with their weights laid out once. Twin: `Network.encode`."""

from typing import NamedTuple

import numpy as np

from nmt.ops.layer_norm import normalize_rows
from nmt.ops.packing import Packing
from nmt.ops.panels import panels_of
from nmt.ops.recurrence import run_steps
from nmt.runtime.frozen_linear import FloatLinear, PieceTable
from nmt.settings.definition import ModelSettings
from nmt.store.folder import Weights
from nmt.values.arrays import Floats, Indices
from nmt.values.pieces import PAD

SHORTCUT = 0.3


class Encoded(NamedTuple):
    states: Floats  # [N, M], by sentence
    spans: Indices  # [B, 2]
    summary: Floats  # [B, M]


class FrozenEncoder:
    def __init__(self, settings: ModelSettings, weights: Weights) -> None:
        def of(name: str, depth: int) -> list[tuple[Floats, Floats]]:
            """The weight and the bias of each direction."""
            layer = f"encoder.layers.{depth}"
            return [
                (weights[f"{layer}.weight_{name}_l0{way}"], weights[f"{layer}.bias_{name}_l0{way}"])
                for way in ("", "_reverse")
            ]

        embedding, depths = weights["embeddings.0"], range(settings.encoder_layers)
        self.size, self.norm = settings.encoder_size, _norm_of(weights)
        self.state_width = self.size * (2 if settings.encoder_cell == "lstm" else 1)
        shortcut = weights.get("encoder.shortcut.weight", np.eye(2 * self.size, dtype=np.float32))
        self.shortcuts = PieceTable(embedding, SHORTCUT * shortcut)
        self.tables = [PieceTable(embedding, *way) for way in of("ih", 0)]
        self.upper = [[FloatLinear(*way) for way in of("ih", depth)] for depth in depths[1:]]
        self.recurrent = [
            [(panels_of(weight.T), bias) for weight, bias in of("hh", depth)] for depth in depths
        ]

    def __call__(self, source: Indices) -> Encoded:
        mask = source != PAD
        pieces, packing = source[mask], Packing(mask.sum(axis=1))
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
        normalize_rows(states, *self.norm, False)
        return Encoded(states, packing.spans, summary)

    def _read(self, depth: int, packing: Packing, from_inputs: list[Floats]) -> Floats:
        first_states = np.zeros((packing.count, self.state_width), np.float32)
        outputs = np.empty((len(packing.sentence), 2, self.size), np.float32)
        for way, order in enumerate((packing.rightward, packing.leftward)):
            states, _ = run_steps(packing, from_inputs[way], first_states, *self.recurrent[depth][way])
            outputs[order, way] = states[packing.count :, : self.size]
        return outputs.reshape(len(outputs), -1)


class FrozenGridEncoder:
    def __init__(self, weights: Weights) -> None:
        self.projection = FloatLinear(
            weights["encoder.projection.weight"], weights["encoder.projection.bias"]
        )
        self.norm = _norm_of(weights)

    def __call__(self, grids: np.ndarray) -> Encoded:
        count, cells, width = grids.shape
        states = self.projection(grids.reshape(-1, width).astype(np.float32))
        summary = states.reshape(count, cells, -1).mean(axis=1)
        for rows in states, summary:
            normalize_rows(rows, *self.norm, False)
        return Encoded(states, Packing(np.full(count, cells)).spans, summary)


def _norm_of(weights: Weights) -> tuple[Floats, Floats]:
    return weights["encoder.norm.weight"], weights["encoder.norm.bias"]
