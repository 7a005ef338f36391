"""The convolutions of the 3-D ACRNN (Chen, He, Yang and Zhang 2018)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.settings.definition import PLANES

STRETCH = 2000  # frames; a longer clip is convolved in parts, which bounds the memory


class Convolutions(nn.Module):
    """5 frames x 3 bands each, with one 2 x 2 pooling after the first."""

    def __init__(self, channels: Sequence[int], bands: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, outputs, (5, 3), padding=(2, 1))
            for inputs, outputs in pairwise([PLANES, *channels])
        )
        self.size = channels[-1] * -(-bands // 2)

    def forward(self, frames: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S, F], with zeros for padding, to [B, S / 2, size] and its mask."""
        parts = zip(frames.split(STRETCH, dim=1), mask.split(STRETCH, dim=1), strict=True)
        return torch.cat([self._convolve(*part) for part in parts], dim=1), mask[:, ::2]

    def _convolve(self, frames: Tensor, mask: Tensor) -> Tensor:
        # Each layer sees zeros past a clip's end, and whole pairs are pooled, so padding changes nothing.
        planes = functional.pad(frames, (0, 0, 0, frames.shape[1] % 2)).unflatten(-1, (PLANES, -1))
        maps = planes.transpose(1, 2).contiguous(memory_format=torch.channels_last)  # [B, 3, S, bands]
        maps = functional.max_pool2d(self.layers[0](maps), 2, ceil_mode=True).relu()
        for layer in self.layers[1:]:
            maps = layer(maps * mask[:, None, ::2, None]).relu()
        return maps.permute(0, 2, 3, 1).flatten(start_dim=2)
