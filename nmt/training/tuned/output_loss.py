"""The output layer and the loss together, a chunk of rows at a time. Twin: `Network.loss`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.model.network import Penalties
from nmt.ops.compiler import Indices
from nmt.ops.products import repeated
from nmt.ops.softmax import consistent_cross_entropy_in_place, cross_entropy_in_place
from nmt.training.tuned.linear import array, multiply

CHUNK_LOGITS = 6_000_000


class OutputLoss(torch.autograd.Function):
    """The gradients are worked out at once, so the logits, [N, V], are never kept."""

    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,
        weight: Tensor,
        bias: Tensor,
        labels: Indices,
        penalties: Penalties,
        bfloat16: bool,
    ) -> Tensor:
        inputs = array(features), array(weight), array(bias)
        ctx.gradients = d_rows, d_matrix, d_bias = [np.zeros_like(values) for values in inputs]
        rows, matrix, biases = inputs
        loss, step = 0.0, 2 * max(1, CHUNK_LOGITS // len(matrix) // 2)  # even, so that twins stay together
        for first in range(0, len(rows), step):
            chunk = slice(first, first + step)
            logits = multiply(rows[chunk], matrix.T, bfloat16, repeated(biases, len(rows[chunk])))
            arguments = logits, labels[chunk], penalties.label_smoothing
            if penalties.consistency:
                gaps = np.empty_like(biases)
                loss += consistent_cross_entropy_in_place(*arguments, penalties.consistency, gaps)
            else:
                loss += cross_entropy_in_place(*arguments)
            if any(ctx.needs_input_grad):
                multiply(logits, matrix, bfloat16, d_rows[chunk])
                multiply(logits.T, rows[chunk], bfloat16, d_matrix)
                d_bias += logits.sum(axis=0)
        return torch.tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        gradients, ctx.gradients = ctx.gradients, None  # with no other owner, autograd need not copy them
        return *(torch.from_numpy(gradient).mul_(d_loss) for gradient in gradients), None, None, None
