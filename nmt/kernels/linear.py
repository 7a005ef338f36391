"""A linear layer on our own products, and the gradients of its weights. Twin: `nn.Linear`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.kernels.compiler import Floats
from nmt.kernels.products import multiply


def array(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


def repeated(bias: Floats, rows: int) -> Floats:
    return np.repeat(bias[None], rows, axis=0)


def weight_gradient(d_outputs: Floats, inputs: Floats, bfloat16: bool) -> Tensor:
    return torch.from_numpy(multiply(d_outputs.T, inputs, bfloat16))


def bias_gradient(d_outputs: Floats) -> Tensor:
    return torch.from_numpy(d_outputs.sum(axis=0))


class Linear(torch.autograd.Function):
    """`inputs` are [N, I], and `weight` is [O, I]."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None, bfloat16: bool) -> Tensor:
        rows, matrix = array(inputs), array(weight)
        ctx.kept = rows, matrix, bfloat16
        outputs = None if bias is None else repeated(array(bias), len(rows))
        return torch.from_numpy(multiply(rows, matrix.T, bfloat16, outputs))

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        (rows, matrix, bfloat16), d_rows = ctx.kept, array(d_outputs)
        return (
            torch.from_numpy(multiply(d_rows, matrix, bfloat16)) if ctx.needs_input_grad[0] else None,
            weight_gradient(d_rows, rows, bfloat16),
            bias_gradient(d_rows) if ctx.needs_input_grad[2] else None,
            None,
        )
