"""The output layer and the loss together, a chunk of rows at a time. Twin: `TranslationNetwork.loss`."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear

from nmt.kernels.compiler import Indices
from nmt.kernels.softmax import cross_entropy_in_place

CHUNK_LOGITS = 3_000_000


class OutputLoss(torch.autograd.Function):
    """The gradients are worked out at once, so the logits, [N, V], are never kept."""

    @staticmethod
    def forward(
        ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, labels: Indices, smoothing: float
    ) -> Tensor:
        loss, rows = 0.0, max(1, CHUNK_LOGITS // len(weight))
        d_features, d_weight, d_bias = [], None, None
        for first in range(0, len(features), rows):
            chunk = features[first : first + rows]
            logits = linear(chunk, weight, bias).float()
            loss += cross_entropy_in_place(logits.numpy(), labels[first : first + rows], smoothing)
            if any(ctx.needs_input_grad):
                d_features.append(logits @ weight)
                d_weight = _add(d_weight, logits.T @ chunk)
                d_bias = _add(d_bias, logits.sum(dim=0))
        ctx.gradients = d_features, d_weight, d_bias
        return torch.tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        d_features, d_weight, d_bias = ctx.gradients
        return torch.cat(d_features) * d_loss, d_weight.mul_(d_loss), d_bias * d_loss, None, None


def _add(total: Tensor | None, part: Tensor) -> Tensor:
    return part.float() if total is None else total.add_(part)
