"""The encoders' part of the loss with no work on padding. Twins: `Encoder` and `GridEncoder`."""

import numpy as np
import torch
from torch import Tensor

from nmt.model.encoder import SHORTCUT
from nmt.model.network import CaptionNetwork, Network, TranslationNetwork
from nmt.ops.packing import Packing
from nmt.training.tuned.packed_layers import both_ways, rows_of
from nmt.training.tuned.packed_network import PackedMemory, PackedNetwork
from nmt.values.pieces import PAD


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
