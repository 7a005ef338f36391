"""The network's loss with no work on padding. Twin: `TranslationNetwork.loss`, whose weights it uses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from nmt.kernels.attentive_recurrence import AttentiveRecurrence
from nmt.kernels.compiler import Indices
from nmt.kernels.linear import Linear
from nmt.kernels.output_loss import OutputLoss
from nmt.kernels.packing import Packing
from nmt.kernels.recurrence import Recurrence
from nmt.model.decoder import ConditionalDecoder, NoAttentionDecoder
from nmt.model.encoder import SHORTCUT
from nmt.model.network import TranslationNetwork, shifted
from nmt.special_pieces import PAD


class PackedMemory(NamedTuple):
    states: Tensor  # [N, M], by sentence
    spans: Indices  # [B, 2]
    summary: Tensor  # [B, M]


class Direction(NamedTuple):
    """The weights of one direction of an encoder layer."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor
    bias_hh: Tensor


def directions_of(layer: nn.Module) -> list[Direction]:
    """Rightward, then leftward."""
    return [
        Direction(*(layer.get_parameter(f"{name}_l0{suffix}") for name in Direction._fields))
        for suffix in ("", "_reverse")
    ]


class PackedNetwork:
    def __init__(self, network: TranslationNetwork, seed: int = 0, bfloat16: bool = False) -> None:
        """Dropout draws from `seed`, because threads cannot share torch's generator reproducibly."""
        self.network, self.bfloat16 = network, bfloat16
        self.random = np.random.default_rng(seed)
        self.dropout_rate = network.training and network.settings.dropout
        self.word_dropout_rate = network.training and network.settings.word_dropout

    def loss(self, source: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
        network = self.network
        source_mask, target_mask = source != PAD, target != PAD
        packing = Packing(target_mask.sum(dim=1).numpy())
        pieces, previous = source[source_mask], shifted(target)[target_mask][packing.rightward]
        if network.settings.tie_embeddings:
            # One look-up, because each makes a gradient as large as the table.
            both = self._embed(torch.cat([pieces, previous]), network.source_embedding)
            embedded_source, embedded = both.split([len(pieces), len(previous)])
        else:
            embedded_source = self._embed(pieces, network.source_embedding)
            embedded = self._embed(previous, network.target_embedding)

        memory = self._encode(embedded_source, Packing(source_mask.sum(dim=1).numpy()))
        features = self._decode(embedded, packing, memory)
        labels = target[target_mask].numpy()[packing.rightward]
        return OutputLoss.apply(
            features, network.output_embedding, network.output_bias, labels, label_smoothing, self.bfloat16
        )

    def _dropout(self, values: Tensor) -> Tensor:
        if not self.dropout_rate:
            return values
        # Four draws from each 64 random bits: ten times quicker than torch's Bernoulli.
        draws = self.random.bit_generator.random_raw(values.numel() // 4 + 1).view(np.uint16)
        kept = draws[: values.numel()].reshape(values.shape) >= int(self.dropout_rate * 2**16)
        return values * torch.from_numpy(kept * np.float32(1 / (1 - self.dropout_rate)))

    def _embed(self, pieces: Tensor, table: Tensor) -> Tensor:
        scales = np.full((len(pieces), 1), self.network.input_scale, np.float32)
        if self.word_dropout_rate:
            scales[self.random.random(len(pieces)) < self.word_dropout_rate] = 0
        return self._dropout(embedding(pieces, table) * torch.from_numpy(scales))

    def _encode(self, embedded: Tensor, packing: Packing) -> PackedMemory:
        encoder = self.network.encoder
        states = self._read(encoder.layers[0], embedded, packing)
        for layer in encoder.layers[1:]:
            states = states + self._read(layer, self._dropout(states), packing)
        rightward, leftward = states.chunk(2, dim=-1)
        first, last = packing.spans[:, 0], packing.spans[:, 1] - 1
        summary = torch.cat([_rows(rightward, last), _rows(leftward, first)], dim=-1)
        states = encoder.norm(states + SHORTCUT * encoder.shortcut(embedded))
        return PackedMemory(self._dropout(states), packing.spans, summary)

    def _read(self, layer: nn.Module, inputs: Tensor, packing: Packing) -> Tensor:
        width = self.network.encoder.size * (2 if isinstance(layer, nn.LSTM) else 1)
        first_states, outputs = torch.zeros(packing.count, width), []
        for order, weights in zip((packing.rightward, packing.leftward), directions_of(layer), strict=True):
            by_step = self._recur(weights, packing, _rows(inputs, order), first_states)
            outputs.append(_rows(by_step, np.argsort(order)))
        return torch.cat(outputs, dim=-1)

    def _decode(self, embedded: Tensor, packing: Packing, memory: PackedMemory) -> Tensor:
        decoder = self.network.decoder
        lowest, *upper = decoder.first_states(_rows(memory.summary, packing.longest_first))
        if isinstance(decoder, NoAttentionDecoder):
            context = _rows(memory.summary, packing.sentence)
            output = self._run(decoder.cell.gates, packing, torch.cat([embedded, context], dim=-1), lowest)
        else:
            output, context = self._attend(embedded, packing, memory, lowest)
        for cell, first_states in zip(decoder.upper_cells, upper, strict=True):
            output = output + self._run(
                cell.get_submodule("gates"), packing, self._dropout(output), first_states
            )
        joined = torch.cat([output, context, embedded], dim=-1)
        read = self._linear(joined, decoder.readout.weight, decoder.readout.bias)
        return self._dropout(decoder.norm(torch.tanh(read)))

    def _attend(
        self, embedded: Tensor, packing: Packing, memory: PackedMemory, first_states: Tensor
    ) -> tuple[Tensor, Tensor]:
        decoder = self.network.decoder
        gates = decoder.cell.gates
        first_cell: tuple[Tensor | None, ...] = None, None, None
        if isinstance(decoder, ConditionalDecoder):
            first = decoder.first_cell.gates
            first_cell = (
                self._linear(embedded, first.weight_ih, first.bias_ih),
                first.weight_hh,
                first.bias_hh,
            )
            from_input, context_weight = gates.bias_ih.expand(len(embedded), -1), gates.weight_ih
        else:
            piece_weight, context_weight = gates.weight_ih.tensor_split([embedded.shape[1]], dim=1)
            from_input = self._linear(embedded, piece_weight, gates.bias_ih)
        return AttentiveRecurrence.apply(
            self.bfloat16,
            packing,
            memory.spans[packing.longest_first],
            self._linear(memory.states, decoder.attention.key.weight),
            memory.states,
            first_states,
            from_input,
            decoder.attention.score.weight[0],
            decoder.attention.query.weight,
            context_weight,
            gates.weight_hh,
            gates.bias_hh,
            *first_cell,
        )

    def _run(self, gates: nn.Module, packing: Packing, inputs: Tensor, first_states: Tensor) -> Tensor:
        return self._recur(
            Direction(*map(gates.get_parameter, Direction._fields)), packing, inputs, first_states
        )

    def _recur(self, weights: Direction, packing: Packing, inputs: Tensor, first_states: Tensor) -> Tensor:
        from_input = self._linear(inputs, weights.weight_ih, weights.bias_ih)
        return Recurrence.apply(
            packing, from_input, first_states, weights.weight_hh, weights.bias_hh, self.bfloat16
        )

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return Linear.apply(inputs, weight, bias, self.bfloat16)


def _rows(values: Tensor, rows: Indices) -> Tensor:
    return values.index_select(0, torch.from_numpy(np.ascontiguousarray(rows)))
