"""The network as the search sees it, tuned for a CPU. Twin: `nmt.model.plain_stepper.PlainStepper`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.ops.attend import attend
from nmt.ops.gates import update
from nmt.ops.layer_norm import normalize_rows
from nmt.ops.tiles import HAS_INT8
from nmt.runtime.frozen_encoder import Encoded, FrozenEncoder, FrozenGridEncoder
from nmt.runtime.frozen_lexicon import FrozenLexicon, Lists
from nmt.runtime.frozen_linear import FloatLinear, Int8Linear, PieceTable
from nmt.runtime.frozen_output import FrozenDistribution, FrozenOutput
from nmt.settings.definition import Settings
from nmt.store.folder import Weights
from nmt.values.arrays import Floats, Indices
from nmt.values.stepper import Step


class FrozenState(NamedTuple):
    layers: list[Floats]
    sentences: Indices  # [R]
    spans: Indices  # [R, 2], the states that each row may attend to
    memory: Encoded  # this and the rest are kept once for each sentence, and never reordered
    keys: Floats
    source_width: int
    lists: Lists | None


class FrozenStepper:
    def __init__(
        self,
        settings: Settings,
        weights: Weights,
        banned: Sequence[int] = (),
        unwritten: Sequence[int] = (),
        int8: bool = True,
    ) -> None:
        shape, linear = settings.model, Int8Linear if int8 and HAS_INT8 else FloatLinear
        decoder = {name.removeprefix("decoder."): values for name, values in weights.items()}
        tables = [weights[name] for name in sorted(weights) if name.startswith("embeddings.")]
        embedding = tables[0 if shape.tie_embeddings else -2]
        self.size, memory_size = shape.decoder_size, 2 * shape.encoder_size
        self.is_lstm, self.is_maxout = shape.decoder_cell == "lstm", bool(shape.maxout_size)

        def product(cell: str, of: str) -> tuple[Floats, Floats]:
            return decoder[f"{cell}.gates.weight_{of}"], decoder[f"{cell}.gates.bias_{of}"]

        self.encode = (
            FrozenGridEncoder(weights) if settings.task == "caption" else FrozenEncoder(shape, weights)
        )
        self.bridge = FloatLinear(decoder["bridge.weight"], decoder["bridge.bias"])
        self.attends = settings.has_attention
        if self.attends:
            self.key, self.v = linear(decoder["attention.key.weight"]), decoder["attention.score.weight"][0]
            self.query = linear(*_query_layer(decoder))

        reads_first = shape.decoder == "conditional"
        weight, bias = product("first_cell" if reads_first else "cell", "ih")
        self.gate_table = PieceTable(embedding, weight[:, : shape.embedding_size], bias)
        self.first_from_state = linear(*product("first_cell", "hh")) if reads_first else None
        weight, bias = product("cell", "ih")
        self.from_context, self.from_state = (
            linear(weight[:, -memory_size:], bias),
            linear(*product("cell", "hh")),
        )
        self.upper = [
            [linear(*product(f"upper_cells.{depth}", of)) for of in ("ih", "hh")]
            for depth in range(shape.decoder_layers - 1)
        ]

        of_output, of_context, of_piece = np.hsplit(
            decoder["readout.weight"], [self.size, self.size + memory_size]
        )
        self.readout_table = PieceTable(embedding, of_piece, decoder["readout.bias"])
        self.read_output, self.read_context = linear(of_output), linear(of_context)
        self.norm = decoder["norm.weight"], decoder["norm.bias"]
        self.output = FrozenOutput(tables[-1], weights["output_bias"], banned, unwritten, linear)
        self.lexicon = FrozenLexicon(weights, self.output) if shape.lexicon else None

    def start(self, inputs: np.ndarray) -> FrozenState:
        memory = self.encode(inputs)
        outputs = np.hsplit(np.tanh(self.bridge(memory.summary)), 1 + len(self.upper))
        layers = [np.hstack([h, np.zeros_like(h)] if self.is_lstm else [h]) for h in outputs]
        keys = self.key(memory.states) if self.attends else memory.states[:, :0]
        lists = self.lexicon.lists_of(inputs) if self.lexicon else None
        return FrozenState(layers, np.arange(len(inputs)), memory.spans, memory, keys, inputs.shape[1], lists)

    def step(self, state: FrozenState, previous: Indices) -> Step:
        lowest, from_piece = state.layers[0], self.gate_table[previous]
        if self.first_from_state:
            lowest = _updated(from_piece, self.first_from_state(lowest), lowest)
        scores, weights, context = self._attend(lowest, state)
        from_input = self.from_context(context, None if self.first_from_state else from_piece)
        layers = [_updated(from_input, self.from_state(lowest), lowest)]

        output = layers[0]
        for (from_below, from_state), before in zip(self.upper, state.layers[1:], strict=True):
            layers.append(_updated(from_below(output), from_state(before), before))
            output = output[:, : self.size] + layers[-1][:, : self.size]

        features = self.read_output(output, self.read_context(context, self.readout_table[previous]))
        if self.is_maxout:
            features = np.maximum(*np.hsplit(features, 2))
        normalize_rows(features, *self.norm, not self.is_maxout)
        listed = (
            self.lexicon.listed(state.lists, state.spans, weights, features)
            if self.lexicon and state.lists
            else None
        )
        return Step(
            FrozenState(layers, *state[1:]),
            FrozenDistribution(features, self.output, listed),
            weights,
            scores,
        )

    def reorder(self, state: FrozenState, rows: Indices) -> FrozenState:
        layers = [layer[rows] for layer in state.layers]
        return FrozenState(layers, state.sentences[rows], state.spans[rows], *state[3:])

    def narrow(self, state: FrozenState, rows: Indices, positions: Indices) -> FrozenState:
        spans = (state.spans[rows, 0] + positions)[:, None] + [0, 1]
        return self.reorder(state, rows)._replace(spans=spans, source_width=1)

    def _attend(self, lowest: Floats, state: FrozenState) -> tuple[Floats, Floats, Floats]:
        memory, shape = state.memory, (len(lowest), state.source_width * self.attends)
        scores, weights = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.float32)
        if not self.attends:
            return scores, weights, memory.summary[state.sentences]
        context = np.empty((len(lowest), memory.states.shape[1]), np.float32)
        attend(self.query(lowest), state.keys, memory.states, self.v, state.spans, scores, weights, context)
        return scores, weights, context


def _query_layer(decoder: Weights) -> tuple[Floats, Floats]:
    """The weight and bias that make the queries, with the gate as a last output if there is one."""
    weight = decoder["attention.query.weight"]
    bias = np.zeros(len(weight), np.float32)
    if "attention.gate.weight" not in decoder:
        return weight, bias
    return np.vstack([weight, decoder["attention.gate.weight"]]), np.append(
        bias, decoder["attention.gate.bias"]
    )


def _updated(from_input: Floats, from_state: Floats, previous: Floats) -> Floats:
    states = np.empty_like(previous)
    update(from_input, from_state, previous, states)
    return states
