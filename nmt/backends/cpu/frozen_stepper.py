"""The network as the search sees it, tuned for a CPU. Twin: `PlainStepper`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.backends.cpu.frozen_decoder import Sources, StepValues, frozen_decoder, take_step
from nmt.backends.cpu.frozen_encoder import FrozenEncoder, FrozenGridEncoder
from nmt.backends.cpu.frozen_linear import Layers
from nmt.backends.cpu.frozen_output import FrozenDistribution, FrozenOutput
from nmt.backends.cpu.kernels.attend import exponentiate
from nmt.backends.cpu.kernels.lexical import Listed
from nmt.backends.cpu.kernels.phrases import Asked
from nmt.backends.cpu.kernels.recurrence import spans_of
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import PAD
from nmt.search.stepper import Step
from nmt.settings.definition import Settings
from nmt.store.folder import Weights
from nmt.store.phrase_table import HISTORY


class FrozenState(NamedTuple):
    layers: Floats  # [layers, R, H], and twice as wide for an LSTM
    trails: Floats  # [R, 2 S], or no columns without coverage
    spans: Indices  # [R, 2], the positions that each row may attend to
    history: Indices  # [R, HISTORY], the latest pieces, latest first
    sources: Sources
    source_width: int


class FrozenStepper:
    def __init__(
        self,
        settings: Settings,
        weights: Weights,
        banned: Sequence[int] = (),
        unwritten: Sequence[int] = (),
        int8: bool = True,
    ) -> None:
        self.shape, self.attends = settings.model, settings.has_attention
        tables = [weights[name] for name in sorted(weights) if name.startswith("embeddings.")]
        self.encode = (
            FrozenGridEncoder(weights)
            if settings.task == "caption"
            else FrozenEncoder(self.shape, weights, int8)
        )
        self.bridge = Layers.of([(weights["decoder.bridge.weight"], weights["decoder.bridge.bias"])], int8)
        self.key = Layers.of([(weights.get("decoder.attention.key.weight", tables[0][:0, :1]), None)], int8)
        embedding = tables[0 if self.shape.tie_embeddings else -2]
        self.decoder = frozen_decoder(self.shape, weights, embedding, int8)
        self.output = FrozenOutput(tables[-1], weights, self.shape.phrase_floor, banned, unwritten, int8)

    def start(self, inputs: np.ndarray) -> FrozenState:
        (states, spans, summary), count, size = self.encode(inputs), len(inputs), self.shape.decoder_size
        width = size * (2 if self.shape.decoder_cell == "lstm" else 1)
        layers = np.zeros((self.shape.decoder_layers, count, width), np.float32)
        layers[..., :size] = np.tanh(self.bridge(summary)).reshape(count, -1, size).swapaxes(0, 1)
        if not self.attends:  # the summary is then the only position, and gets all the attention
            states, spans = summary, spans_of(np.ones(count, np.int64))
        pieces = inputs[inputs != PAD] if self.shape.lexicon else np.zeros(len(states), np.int64)
        lists = self.output.listed_columns[pieces], self.output.listed_probabilities[pieces]
        phrase_keys = np.empty((len(states), 0), np.int64)
        if self.shape.phrases:
            phrase_keys = self.output.table.source_keys(inputs, range(self.shape.phrase_kinds))[inputs != PAD]
        sources = Sources(states, self.key(states), *lists, phrase_keys)
        exponentiate(sources.keys, sources.keys.shape[1])
        history = np.full((count, HISTORY), PAD)
        trails = np.zeros((count, 2 * inputs.shape[1] * bool(self.shape.coverage)), np.float32)
        return FrozenState(layers, trails, spans, history, sources, inputs.shape[1] if self.attends else 1)

    def step(self, state: FrozenState, previous: Indices) -> Step:
        layers, trails, spans, sources = state.layers.copy(), state.trails.copy(), state.spans, state.sources
        shape, x = (len(spans), state.source_width), StepValues.room(self.decoder, len(spans))
        scores, weights = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.float32)
        take_step(
            self.decoder, sources, spans, np.ascontiguousarray(previous), layers, trails, scores, weights, x
        )
        listed = Listed(sources.columns, sources.probabilities, spans, weights, x.trust)
        shown = (weights, scores) if self.attends else (weights[:, :0], scores[:, :0])
        history = np.column_stack([previous, state.history[:, :-1]])
        asked = Asked.of(self.output.phrases, sources.phrase_keys, history, x.gates)
        distribution = FrozenDistribution(x.features, self.output, listed, asked)
        return Step(state._replace(layers=layers, trails=trails, history=history), distribution, *shown)

    def reorder(self, state: FrozenState, rows: Indices) -> FrozenState:
        by_row = state.trails[rows], state.spans[rows], state.history[rows]
        return FrozenState(state.layers.take(rows, axis=1), *by_row, state.sources, state.source_width)

    def narrow(self, state: FrozenState, rows: Indices, positions: Indices) -> FrozenState:
        spans = (state.spans[rows, 0] + positions)[:, None] + [0, 1]
        return self.reorder(state, rows)._replace(spans=spans, source_width=1)
