"""Encoders, which turn an input into a memory: h_j = [rightward_j ; leftward_j] for a sequence."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from nmt.model import SHORTCUT
from nmt.model.attention import Memory
from nmt.model.cell import CELLS
from nmt.settings.definition import ModelSettings


class Encoder(nn.Module):
    """A bidirectional GRU or LSTM, over text or speech."""

    def __init__(self, settings: ModelSettings, only_summary: bool = False) -> None:
        super().__init__()
        embedding_size, self.size = settings.embedding_size, settings.encoder_size
        self.memory_size = 2 * self.size
        recurrent = CELLS[settings.encoder_cell].sequence
        self.layers = nn.ModuleList(
            recurrent(self.memory_size if depth else embedding_size, self.size, bidirectional=True)
            for depth in range(settings.encoder_layers)
        )
        same_size = embedding_size == self.memory_size
        self.shortcut = (
            nn.Identity() if same_size else nn.Linear(embedding_size, self.memory_size, bias=False)
        )
        self.norm = nn.LayerNorm(self.memory_size)
        self.dropout = nn.Dropout(settings.dropout or 0.0)
        self.read_layer: Callable[[nn.Module, Tensor, Tensor], Tensor] = read_layer  # or its tuned twin
        if only_summary:  # these would get no gradient
            self.shortcut.requires_grad_(False)
            self.norm.requires_grad_(False)

    def forward(self, embedded: Tensor, mask: Tensor) -> Memory:
        """`embedded` is [B, S, E] and `mask` is [B, S]."""
        lengths = mask.sum(dim=1)
        states = self.read_layer(self.layers[0], embedded, lengths)
        for layer in self.layers[1:]:
            states = states + self.read_layer(layer, self.dropout(states), lengths)

        rightward, leftward = states.chunk(2, dim=-1)
        sentences = torch.arange(len(states), device=states.device)
        summary = torch.cat([rightward[sentences, lengths - 1], leftward[:, 0]], dim=-1)
        states = self.norm(states + SHORTCUT * self.shortcut(embedded))
        return Memory(self.dropout(states), mask, summary)


def read_layer(layer: nn.Module, inputs: Tensor, lengths: Tensor) -> Tensor:
    """[B, S, ...] to [B, S, M]."""
    if torch.is_autocast_enabled(inputs.device.type):
        # Autocast gives cuDNN float16 even when bfloat16 is asked for, and small gradients then vanish.
        with torch.autocast(inputs.device.type, enabled=False):
            return read_layer(layer, inputs.float(), lengths)
    # Packed, the leftward direction starts at each sentence's last piece and never reads padding.
    packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(layer(packed)[0], batch_first=True, total_length=inputs.shape[1])[0]


class GridEncoder(nn.Module):
    """For images: a frozen CNN's grid of features, narrowed to the memory's width."""

    def __init__(self, settings: ModelSettings, feature_size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(feature_size, 2 * settings.encoder_size)
        self.norm = nn.LayerNorm(2 * settings.encoder_size)
        self.dropout = nn.Dropout(settings.dropout or 0.0)

    def forward(self, grid: Tensor) -> Memory:
        """`grid` is [B, S, F], with the cells row by row."""
        projected = self.projection(grid.float())
        mask = torch.ones(grid.shape[:2], dtype=torch.bool, device=grid.device)
        return Memory(
            self.dropout(self.norm(projected)), mask, self.dropout(self.norm(projected.mean(dim=1)))
        )
