"""The search's back-pointers, and the hypotheses that they spell."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Hypothesis(NamedTuple):
    pieces: list[int]  # the last is END
    score: float
    attention: NDArray[np.float32]  # [T, S], with the batch's padding in S
    after_loop: bool = False  # whether a first search found one that repeated itself


class History:
    """Nothing is copied as hypotheses branch. The few that win are traced back at the end."""

    def __init__(self, beam: int) -> None:
        self._beam = beam
        self._choices: list[tuple[Tensor, Tensor, Tensor, Tensor]] = []
        self._attention: list[Tensor] = []

    def record(
        self, piece: Tensor, parent_slot: Tensor, parent_row: Tensor, attention: Tensor, ended: Tensor
    ) -> None:
        """All are [B, K] but `attention`, [R, S]. `ended` is the score of a slot that ends, or -inf."""
        self._choices.append((piece, parent_slot, parent_row, ended))
        self._attention.append(attention)

    def best(self, n_best: int) -> list[list[Hypothesis]]:
        piece, parent_slot, parent_row, ended = (
            torch.stack(part).flatten(start_dim=1).cpu().numpy() for part in zip(*self._choices, strict=True)
        )  # each [T, B K]
        steps, count = len(piece), piece.shape[1] // self._beam

        endings = ended.reshape(steps, count, self._beam).transpose(1, 0, 2).reshape(count, -1)
        winners = np.argsort(-endings, axis=1, kind="stable")[:, :n_best]
        sentence, place = np.nonzero(np.take_along_axis(endings, winners, axis=1) > -np.inf)
        last_step, rank = np.divmod(winners[sentence, place], self._beam)
        slot = sentence * self._beam + rank
        scores = ended[last_step, slot]

        pieces = np.zeros((len(slot), steps), np.int64)
        attention = np.zeros((len(slot), steps, self._attention[0].shape[1]), np.float32)
        for step in reversed(range(steps)):
            pieces[:, step] = piece[step, slot]
            attention[:, step] = self._attention[step].cpu().numpy()[parent_row[step, slot]]
            slot = np.where(step <= last_step, parent_slot[step, slot], slot)

        results: list[list[Hypothesis]] = [[] for _ in range(count)]
        traced = zip(
            sentence.tolist(), (last_step + 1).tolist(), pieces.tolist(), scores.tolist(), strict=True
        )
        for index, (owner, length, path, score) in enumerate(traced):
            results[owner].append(Hypothesis(path[:length], score, attention[index, :length]))
        return results
