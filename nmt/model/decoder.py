"""Decoders, which differ only in `recur`: how the lowest layer takes in y_(t-1) and the memory."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nmt.model.attention import Attended, Attention, Memory, attention_for
from nmt.model.cell import Cell
from nmt.model.coverage import extended
from nmt.settings.definition import ModelSettings


class DecoderState(NamedTuple):
    layers: tuple[Tensor, ...]  # each layer's cell state, lowest first
    memory: Memory
    keys: Tensor  # [B, S, A]

    def select(self, rows: Tensor) -> "DecoderState":
        layers = tuple(layer[rows] for layer in self.layers)
        return DecoderState(layers, self.memory.select(rows), self.keys[rows])

    def continuing(self, rows: Tensor) -> "DecoderState":
        """A quicker `select`, where each row is of the same sentence as the one that it continues."""
        trail = None if self.memory.trail is None else self.memory.trail[rows]
        return DecoderState(
            tuple(layer[rows] for layer in self.layers), self.memory._replace(trail=trail), self.keys
        )


class DecoderStep(NamedTuple):
    state: DecoderState
    output: Tensor  # [B, H], s_t of the top layer
    attended: Attended


class Decoded(NamedTuple):
    features: Tensor  # [B, T, E], what the output layer scores
    scores: Tensor  # [B, T, S]
    weights: Tensor  # [B, T, S]
    context: Tensor  # [B, T, M]


class Decoder(nn.Module):
    cell: Cell
    attention: Attention

    def __init__(self, settings: ModelSettings, memory_size: int) -> None:
        super().__init__()
        size, embedding_size = settings.decoder_size, settings.embedding_size
        self.keeps_trail = bool(settings.coverage)
        self.bridge = nn.Linear(memory_size, settings.decoder_layers * size)
        self.upper_cells = nn.ModuleList(
            Cell(settings.decoder_cell, size, size) for _ in range(settings.decoder_layers - 1)
        )
        self.is_maxout, width = bool(settings.maxout_size), settings.maxout_size or embedding_size
        self.readout = nn.Linear(size + memory_size + embedding_size, 2 * width if self.is_maxout else width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(settings.dropout or 0.0)

    def recur(self, embedded: Tensor, state: Tensor, keys: Tensor, memory: Memory) -> tuple[Tensor, Attended]:
        """From y_(t-1), [B, E], and the lowest layer's s_(t-1), give its s_t and what it attended to."""
        raise NotImplementedError

    def keys_of(self, states: Tensor) -> Tensor:
        """The attention's keys, [B, S, A], for the memory's states, [B, S, M]."""
        return self.attention.keys_of(states)

    def first_states(self, summary: Tensor) -> tuple[Tensor, ...]:
        """Each layer's s_0, from the memory's summary, [B, M]."""
        outputs = torch.tanh(self.bridge(summary)).split(self.cell.size, dim=-1)
        return tuple(self.cell.first_state(output) for output in outputs)

    def start(self, memory: Memory) -> DecoderState:
        if self.keeps_trail:
            memory = memory._replace(
                trail=torch.zeros_like(memory.mask, dtype=torch.float32)[:, None].repeat(1, 2, 1)
            )
        return DecoderState(self.first_states(memory.summary), memory, self.keys_of(memory.states))

    def step(self, embedded: Tensor, state: DecoderState) -> DecoderStep:
        """Read y_(t-1), [B, E]."""
        lowest, attended = self.recur(embedded, state.layers[0], state.keys, state.memory)
        layers, output = [lowest], self.cell.output(lowest)
        for cell, previous in zip(self.upper_cells, state.layers[1:], strict=True):
            layers.append(cell(self.dropout(output), previous))
            output = output + self.cell.output(layers[-1])
        memory = state.memory
        if memory.trail is not None:
            memory = memory._replace(trail=extended(memory.trail, attended.weights))
        return DecoderStep(DecoderState(tuple(layers), memory, state.keys), output, attended)

    def features(self, output: Tensor, context: Tensor, embedded: Tensor) -> Tensor:
        """What predicts y_t, [..., E], from s_t, [..., H], c_t, [..., M], and y_(t-1), [..., E]."""
        return self.activate(self.readout(torch.cat([output, context, embedded], dim=-1)))

    def activate(self, read: Tensor) -> Tensor:
        return self.norm(torch.maximum(*read.chunk(2, dim=-1)) if self.is_maxout else torch.tanh(read))

    def forward(self, embedded: Tensor, memory: Memory) -> Decoded:
        """Teacher forcing: read the true y_0 .. y_(T-1), [B, T, E]."""
        state = self.start(memory)
        steps = []
        for previous in embedded.unbind(dim=1):
            state, output, attended = self.step(previous, state)
            steps.append((output, *attended))
        outputs, scores, weights, context = (torch.stack(part, dim=1) for part in zip(*steps, strict=True))
        return Decoded(self.dropout(self.features(outputs, context, embedded)), scores, weights, context)


class BahdanauDecoder(Decoder):
    """The paper's: attend with s_(t-1), and then s_t = cell([y_(t-1) ; c_t], s_(t-1))."""

    def __init__(self, settings: ModelSettings, memory_size: int) -> None:
        super().__init__(settings, memory_size)
        self.attention = attention_for(settings, memory_size)
        self.cell = Cell(settings.decoder_cell, settings.embedding_size + memory_size, settings.decoder_size)

    def recur(self, embedded: Tensor, state: Tensor, keys: Tensor, memory: Memory) -> tuple[Tensor, Attended]:
        attended = self.attention(self.cell.output(state), keys, memory)
        return self.cell(torch.cat([embedded, attended.context], dim=-1), state), attended


class ConditionalDecoder(Decoder):
    """Attend with s' = cell_1(y_(t-1), s_(t-1)), which knows the latest piece. Then s_t = cell_2(c_t, s')."""

    def __init__(self, settings: ModelSettings, memory_size: int) -> None:
        super().__init__(settings, memory_size)
        self.first_cell = Cell(settings.decoder_cell, settings.embedding_size, settings.decoder_size)
        self.attention = attention_for(settings, memory_size)
        self.cell = Cell(settings.decoder_cell, memory_size, settings.decoder_size)

    def recur(self, embedded: Tensor, state: Tensor, keys: Tensor, memory: Memory) -> tuple[Tensor, Attended]:
        state = self.first_cell(embedded, state)
        attended = self.attention(self.cell.output(state), keys, memory)
        return self.cell(attended.context, state), attended


class NoAttentionDecoder(Decoder):
    """The baseline: the context is the memory's summary at every step. Keys and weights have no columns."""

    def __init__(self, settings: ModelSettings, memory_size: int) -> None:
        super().__init__(settings, memory_size)
        self.cell = Cell(settings.decoder_cell, settings.embedding_size + memory_size, settings.decoder_size)

    def keys_of(self, states: Tensor) -> Tensor:
        return states[..., :0]

    def recur(self, embedded: Tensor, state: Tensor, keys: Tensor, memory: Memory) -> tuple[Tensor, Attended]:
        nothing = embedded[:, :0]
        state = self.cell(torch.cat([embedded, memory.summary], dim=-1), state)
        return state, Attended(nothing, nothing, memory.summary)


DECODERS: dict[str, type[Decoder]] = {
    "bahdanau": BahdanauDecoder,
    "conditional": ConditionalDecoder,
    "no-attention": NoAttentionDecoder,
}
