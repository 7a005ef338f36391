"""The image encoder: a frozen CNN's grid of features, narrowed to the decoder's memory width."""

import torch
from torch import Tensor, nn

from nmt.model.memory import Memory
from nmt.settings.definition import ModelSettings


class GridEncoder(nn.Module):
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
