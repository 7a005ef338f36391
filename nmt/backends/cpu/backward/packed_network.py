"""The network's loss with no work on padding. Twin: `Network.loss`, whose weights it uses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from nmt.backends.cpu.backward.attentive_recurrence import AttentiveRecurrence
from nmt.backends.cpu.backward.linear import Linear, array
from nmt.backends.cpu.backward.output_loss import OutputLoss, ScoredPieces
from nmt.backends.cpu.backward.packed_layers import CellWeights, both_ways, one_way, rows_of
from nmt.backends.cpu.kernels.lexical import Listed
from nmt.backends.cpu.kernels.phrases import FrozenPhrases, look_up
from nmt.backends.cpu.kernels.recurrence import Packing
from nmt.base.arrays import Indices
from nmt.base.pieces import PAD
from nmt.model import SHORTCUT
from nmt.model.attention import AdditiveAttention
from nmt.model.decoder import ConditionalDecoder, NoAttentionDecoder
from nmt.model.network import CaptionNetwork, Network, TranslationNetwork, shifted
from nmt.model.penalties import NO_PENALTIES, Penalties, guided_alignment_loss, unevenness
from nmt.model.phrase_bias import Contexts, Found, Gains, PhraseBias, glances_of
from nmt.store.phrase_table import CHOICES

RIVAL = 0.05  # a piece that the lexicon lists with this probability is a likely mistake, and always scored
RIVAL_GAIN = 2.5  # and so is one that gains this many nats from the phrases
NO_GAINS = Gains(torch.empty(0).long(), torch.empty(0).long(), torch.empty(0))


class PackedMemory(NamedTuple):
    states: Tensor  # [N, M], by sentence
    spans: Indices  # [B, 2]
    summary: Tensor  # [B, M]


class PackedNetwork:
    """The decoder's part. A subclass for each kind of input adds its encoder."""

    def __init__(self, network: Network, seed: int = 0, bfloat16: bool = False, sample: int = 0) -> None:
        """Dropout draws from `seed`, because threads cannot share torch's generator reproducibly.

        With a `sample` of that many pieces of the output layer, the loss is only an estimate of its twin's.
        """
        self.network, self.bfloat16, self.sample = network, bfloat16, sample
        self.random = np.random.default_rng(seed)
        self.dropout_rate = network.training and network.dropout.p
        self.word_dropout_rate = network.training and network.word_dropout

    def loss(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties = NO_PENALTIES,
        links: Tensor | None = None,
        own: Tensor | None = None,
    ) -> Tensor:
        # The copies of a sentence are as long as each other, so their rows are neighbours by step too.
        source, target = penalties.copies_of(source), penalties.copies_of(target)
        mask = target != PAD
        packing = Packing(mask.sum(dim=1).numpy())
        memory, embedded = self._read_inputs(source, shifted(target)[mask][packing.rightward])
        features, weights = self._decode(embedded, packing, memory)
        labels, spans = target[mask].numpy()[packing.rightward], memory.spans[packing.sentence]
        contexts = self.network.contexts(source, target, None if own is None else penalties.copies_of(own))
        contexts = contexts and contexts.select(np.flatnonzero(mask.numpy())[packing.rightward])
        loss = self._output_loss(source, labels, spans, features, weights, contexts, penalties)
        if penalties.coverage:
            by_sentence = torch.zeros(*mask.shape, weights.shape[1])
            by_sentence[mask] = rows_of(weights, packing.rightward.argsort())
            is_real = torch.arange(weights.shape[1]) < torch.from_numpy(np.diff(memory.spans))
            loss = loss + penalties.coverage * unevenness(by_sentence, is_real, mask)
        if penalties.guidance and links is not None:
            by_step = penalties.copies_of(links).numpy()[mask.numpy()][packing.rightward, : weights.shape[1]]
            loss = loss + penalties.guidance * guided_alignment_loss(weights, torch.from_numpy(by_step))
        return loss / penalties.passes

    def _output_loss(
        self,
        source: Tensor,
        labels: Indices,
        spans: Indices,
        features: Tensor,
        weights: Tensor,
        contexts: Contexts | None,
        penalties: Penalties,
    ) -> Tensor:
        network, lexicon, certain = self.network, self.network.lexicon, labels
        if lexicon:
            read = source[source != PAD]
            pieces, probabilities = array(lexicon.pieces[read]), array(lexicon.probabilities[read])
            certain = np.append(labels, pieces[probabilities > RIVAL])
        found = (
            _gains(network.phrases, features, weights, contexts) if network.phrases and contexts else NO_GAINS
        )
        rows, gaining, gains = found.rows.numpy(), found.pieces.numpy(), found.amounts
        certain = np.append(certain, gaining[array(gains) > RIVAL_GAIN])
        layer, size = [network.output_embedding, network.output_bias], len(network.output_bias)
        scored = ScoredPieces.drawn(certain, self.sample, size, self.random)
        if len(scored.pieces) < size:
            layer = [_looked_up(torch.from_numpy(scored.pieces), layer[0]), rows_of(layer[1], scored.pieces)]
        is_scored = np.flatnonzero(scored.columns[gaining] >= 0)
        cells = rows[is_scored], scored.columns[gaining[is_scored]]
        listed, inputs = None, [features, *layer, rows_of(gains, is_scored)]
        if lexicon:
            trust = lexicon.trust(features)[:, 0]
            listed = Listed(*scored.lists(pieces, probabilities), spans, array(weights), array(trust))
            inputs += [weights, trust]
        return OutputLoss.apply(
            scored.columns[labels], scored.shares, penalties, self.bfloat16, listed, cells, *inputs
        )

    def _read_inputs(self, source: Tensor, previous: Tensor) -> tuple[PackedMemory, Tensor]:
        """The memory, and the decoder's input pieces embedded."""
        raise NotImplementedError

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
        return self._dropout(_looked_up(pieces, table) * torch.from_numpy(scales))

    def _decode(self, embedded: Tensor, packing: Packing, memory: PackedMemory) -> tuple[Tensor, Tensor]:
        """What the output layer scores, and the attention, [N, S]."""
        decoder = self.network.decoder
        lowest, *upper = decoder.first_states(rows_of(memory.summary, packing.longest_first))
        if isinstance(decoder, NoAttentionDecoder):
            context, weights = rows_of(memory.summary, packing.sentence), torch.empty(0)
            output = self._run(decoder.cell, packing, torch.cat([embedded, context], dim=-1), lowest)
        else:
            output, context, weights = self._attend(embedded, packing, memory, lowest)
        for cell, first_states in zip(decoder.upper_cells, upper, strict=True):
            output = output + self._run(cell, packing, self._dropout(output), first_states)
        joined = torch.cat([output, context, embedded], dim=-1)
        read = self._linear(joined, decoder.readout.weight, decoder.readout.bias)
        return self._dropout(decoder.activate(read)), weights

    def _attend(
        self, embedded: Tensor, packing: Packing, memory: PackedMemory, first_states: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        decoder = self.network.decoder
        gates = decoder.cell.gates
        first_cell: tuple[Tensor | None, ...] = None, None, None
        if isinstance(decoder, ConditionalDecoder):
            first = decoder.first_cell.gates
            from_piece = self._linear(embedded, first.weight_ih, first.bias_ih)
            first_cell = from_piece, first.weight_hh, first.bias_hh
            from_input, context_weight = gates.bias_ih.expand(len(embedded), -1), gates.weight_ih
        else:
            piece_weight, context_weight = gates.weight_ih.tensor_split([embedded.shape[1]], dim=1)
            from_input = self._linear(embedded, piece_weight, gates.bias_ih)
        assert isinstance(decoder.attention, AdditiveAttention)
        return AttentiveRecurrence.apply(
            self.bfloat16,
            packing,
            memory.spans[packing.longest_first],
            self._linear(memory.states, decoder.attention.key.weight),
            memory.states,
            first_states,
            from_input,
            decoder.attention.score.weight[0],
            *_query_layer(decoder.attention),
            context_weight,
            gates.weight_hh,
            gates.bias_hh,
            *first_cell,
        )

    def _run(self, cell: nn.Module, packing: Packing, inputs: Tensor, first_states: Tensor) -> Tensor:
        return one_way(
            CellWeights.of(cell.get_submodule("gates")), packing, inputs, first_states, self.bfloat16
        )

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return Linear.apply(inputs, weight, bias, self.bfloat16)


def _gains(phrases: PhraseBias, features: Tensor, weights: Tensor, contexts: Contexts) -> Gains:
    glances, vocab_size = glances_of(weights).contiguous(), len(phrases.table.letters)
    room = len(glances) * phrases.kinds * (CHOICES + 1)
    arrays = *np.empty((4, room), np.int64), np.empty(room, np.float32)
    own = np.empty((len(contexts.source_keys), 0), np.int64) if contexts.own is None else contexts.own
    table = FrozenPhrases.of(phrases.table, phrases.floor, np.arange(vocab_size))
    asked = *contexts[:3], np.ascontiguousarray(own)
    cells, entries = look_up(table, glances.numpy(), asked, np.full(vocab_size, -1), arrays)
    sizes = cells, cells, entries, entries, entries
    found = Found._make(torch.from_numpy(one[:size]) for one, size in zip(arrays, sizes, strict=True))
    return phrases.gains(features, weights, glances, found)


def _looked_up(pieces: Tensor, table: Tensor) -> Tensor:
    """The gradient holds only these rows, since a whole table of zeros would take longer than they do."""
    return embedding(pieces, table, sparse=True)


def _query_layer(attention: AdditiveAttention) -> tuple[Tensor, Tensor]:
    """The weight and bias that make the queries, followed by any coverage and any gate."""
    query, extras = attention.query, [one for one in (attention.coverage, attention.gate) if one is not None]
    biases = torch.zeros(query.out_features), *(one.bias for one in extras)
    return torch.cat([one.weight for one in (query, *extras)]), torch.cat(biases)


class PackedTranslationNetwork(PackedNetwork):
    network: TranslationNetwork

    def _read_inputs(self, source: Tensor, previous: Tensor) -> tuple[PackedMemory, Tensor]:
        network, mask = self.network, source != PAD
        embedded_source = self._embed(source[mask], network.source_embedding)
        embedded = self._embed(previous, network.target_embedding)
        return self._encode(embedded_source, Packing(mask.sum(dim=1).numpy())), embedded

    def _encode(self, embedded: Tensor, packing: Packing) -> PackedMemory:
        encoder = self.network.encoder
        states = both_ways(encoder.layers[0], embedded, packing, self.bfloat16)
        for layer in encoder.layers[1:]:
            states = states + both_ways(layer, self._dropout(states), packing, self.bfloat16)
        rightward, leftward = states.chunk(2, dim=-1)
        first, last = packing.spans[:, 0], packing.spans[:, 1] - 1
        summary = torch.cat([rows_of(rightward, last), rows_of(leftward, first)], dim=-1)
        states = encoder.norm(states + SHORTCUT * encoder.shortcut(embedded))
        return PackedMemory(self._dropout(states), packing.spans, summary)


class PackedCaptionNetwork(PackedNetwork):
    network: CaptionNetwork

    def _read_inputs(self, source: Tensor, previous: Tensor) -> tuple[PackedMemory, Tensor]:
        encoder, (count, cells, _) = self.network.encoder, source.shape
        projected = self._linear(
            source.float().flatten(end_dim=1), encoder.projection.weight, encoder.projection.bias
        )
        average = projected.view(count, cells, -1).mean(dim=1)
        states, summary = (self._dropout(encoder.norm(values)) for values in (projected, average))
        memory = PackedMemory(states, Packing(np.full(count, cells)).spans, summary)
        return memory, self._embed(previous, self.network.target_embedding)


PACKED: dict[type[Network], type[PackedNetwork]] = {
    TranslationNetwork: PackedTranslationNetwork,
    CaptionNetwork: PackedCaptionNetwork,
}
