"""The output layer and the loss together, a chunk of rows at a time. Twin: `Network.loss`."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nmt.backends.cpu.backward.linear import array, multiply
from nmt.backends.cpu.kernels.lexical import Listed, add_lexical_bias, lexical_bias_backward
from nmt.backends.cpu.kernels.products import repeated
from nmt.backends.cpu.kernels.softmax import cross_entropy_in_place
from nmt.base.arrays import Floats, Indices
from nmt.model.penalties import Penalties

FEWEST_LEFT_OUT = 1000  # pieces; fewer do not save what choosing costs
CHUNK_LOGITS = 6_000_000


class ScoredPieces(NamedTuple):
    """Sampled softmax: a batch's own pieces, and a sample that stands for the rest (Jean et al. 2015)."""

    pieces: Indices  # [C]
    shares: Floats  # [C], how many of the vocabulary's pieces each stands for
    columns: Indices  # [V], of each piece, or -1

    @classmethod
    def drawn(
        cls, certain: np.ndarray, sample: int, vocab_size: int, random: np.random.Generator
    ) -> "ScoredPieces":
        """With no `sample`, every piece is scored."""
        shares = np.zeros(vocab_size, np.float32)
        shares[certain] = 1
        rest = np.flatnonzero(shares == 0)
        if sample and len(rest) >= sample + FEWEST_LEFT_OUT:
            shares[random.choice(rest, sample, replace=False)] = len(rest) / sample
        else:
            shares[rest] = 1
        pieces, columns = np.flatnonzero(shares), np.full(vocab_size, -1)
        columns[pieces] = np.arange(len(pieces))
        return cls(pieces, shares[pieces], columns)

    def lists(self, pieces: np.ndarray, probabilities: Floats) -> tuple[Indices, Floats]:
        """A lexicon's lists, as columns. A piece that is not scored gains nothing."""
        columns = self.columns[pieces]
        return columns.clip(min=0), probabilities * (columns >= 0)


class OutputLoss(torch.autograd.Function):
    """The gradients are worked out at once, so the logits, [N, V], are never kept.

    Each column stands for `shares` of the vocabulary's pieces, in the softmax and in label smoothing.
    The `gains` of phrases are added to those `cells` of the logits: rows in rising order, and columns.
    With a lexicon, the last two inputs are the tensors whose arrays `listed` holds.
    """

    @staticmethod
    def forward(
        ctx: Any,
        labels: Indices,
        shares: Floats,
        penalties: Penalties,
        bfloat16: bool,
        listed: Listed | None,
        cells: tuple[Indices, Indices],
        features: Tensor,
        weight: Tensor,
        bias: Tensor,
        gains: Tensor,
        *attention_and_trust: Tensor,
    ) -> Tensor:
        inputs = list(map(array, (features, weight, bias, gains, *attention_and_trust)))
        rows, matrix, biases, amounts, *_ = inputs
        ctx.gradients = d_rows, d_matrix, d_bias, d_gains, *d_listed = [
            np.zeros_like(values) for values in inputs
        ]
        step = 2 * max(1, CHUNK_LOGITS // len(matrix) // 2)  # even, so that twins stay together
        mixture, biases = np.zeros_like(biases), biases + np.log(shares)
        smoothing, consistency = float(penalties.label_smoothing), float(penalties.consistency)
        spread = np.float32(smoothing / shares.sum()) * shares
        # Smoothing is of one piece's logit, not of its share's.
        loss, gaps = len(rows) * float(spread @ np.log(shares)), np.empty_like(biases)
        for first in range(0, len(rows), step):
            chunk = slice(first, first + step)
            logits = multiply(rows[chunk], matrix.T, bfloat16, repeated(biases, len(rows[chunk])))
            inside = slice(*np.searchsorted(cells[0], [first, first + step]))
            places = cells[0][inside] - first, cells[1][inside]
            logits[places] += amounts[inside]
            if listed:
                add_lexical_bias(listed.of_rows(chunk), mixture, logits)
            loss += cross_entropy_in_place(logits, labels[chunk], smoothing, spread, consistency, gaps)
            if any(ctx.needs_input_grad):
                multiply(logits, matrix, bfloat16, d_rows[chunk])
                multiply(logits.T, rows[chunk], bfloat16, d_matrix)
                d_bias += logits.sum(axis=0)
                d_gains[inside] = logits[places]
                if listed:
                    lexical_bias_backward(
                        listed.of_rows(chunk), mixture, logits, *(part[chunk] for part in d_listed)
                    )
        return torch.tensor(loss, dtype=torch.float32)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        return *[None] * 6, *(torch.from_numpy(gradient).mul_(d_loss) for gradient in ctx.gradients)
