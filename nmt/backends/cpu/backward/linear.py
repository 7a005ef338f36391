"""A linear layer on our own products, and the gradients of its weights. Twin: `nn.Linear`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.backends.cpu.kernels.compiler import processor_has
from nmt.backends.cpu.kernels.products import add_blocks, add_product, is_transposed, panels_of, repeated
from nmt.backends.cpu.kernels.tiles import HAS_AVX2
from nmt.base.arrays import Floats

IS_AMD = HAS_AVX2 and processor_has("sse4a")
BLAS_THREADS = 3  # with this many threads to spare, torch's large float32 products win on AMD too


def array(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


def multiply(left: Floats, right: Floats, bfloat16: bool, outputs: Floats | None = None) -> Floats:
    """left @ right, added to `outputs` if there are any. Either factor may be a transposed view."""
    if outputs is None:
        outputs = np.zeros((len(left), right.shape[1]), np.float32)
    if not bfloat16 and (not IS_AMD or torch.get_num_threads() >= BLAS_THREADS):
        torch.from_numpy(outputs).addmm_(torch.from_numpy(left), torch.from_numpy(right))
    elif is_transposed(left):
        blocks = panels_of(left.T, bfloat16).words.view(np.float32)
        add_blocks(blocks, panels_of(right, bfloat16).words, outputs)
    else:
        add_product(np.ascontiguousarray(left), panels_of(right, bfloat16, len(left)), outputs)
    return outputs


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
