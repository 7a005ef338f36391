"""What any encoder hands to a decoder."""

from typing import NamedTuple

from torch import Tensor


class Memory(NamedTuple):
    states: Tensor  # [B, S, M], h_1 .. h_S
    mask: Tensor  # [B, S]
    summary: Tensor  # [B, M], the whole input in one vector

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.states[rows], self.mask[rows], self.summary[rows])
