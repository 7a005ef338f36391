"""Clipping and AdamW in one pass over the weights, shared among threads.

Twins: `clip_grad_norm_` and `torch.optim.AdamW`, whose state it keeps. With a large vocabulary those
take a tenth of a step, while all the other cores wait.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.optim.optimizer import ParamsT

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.backends.cpu.kernels.vectors import dot
from nmt.base.arrays import Floats
from nmt.base.workers import Workers

STRETCH = 4096  # squares that are summed in float32


class _Rates(NamedTuple):
    kept: np.float32  # of a weight, after decay
    step_size: np.float32
    correction: np.float32  # of the root of the mean square, which starts at zero
    epsilon: np.float32
    mean_share: np.float32  # of the new gradient in the running mean
    square_share: np.float32


class ThreadedAdamW(torch.optim.AdamW):
    def __init__(
        self, groups: ParamsT, rate: float, betas: tuple[float, float], fused: bool, threads: int
    ) -> None:
        """`fused` is for torch's own AdamW, should that resume from this one's state."""
        super().__init__(groups, rate, betas, fused=fused)
        self.workers, self.clip_norm = Workers(threads), math.inf

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        updates = [
            self._prepared(weight, group)
            for group in self.param_groups
            for weight in group["params"]
            if weight.grad is not None
        ]
        count = self.workers.count
        shares = [
            [(rates, *(_share(values, number, count) for values in arrays)) for rates, arrays in updates]
            for number in range(count)
        ]
        squares = self.workers.map(lambda share: sum(_squares(one[1]) for one in share), shares)
        scale = np.float32(min(self.clip_norm / (math.sqrt(sum(squares)) + 1e-6), 1.0))
        self.workers.map(lambda share: [_update(scale, *one) for one in share], shares)
        return loss

    def _prepared(self, weight: Any, group: dict[str, Any]) -> tuple[_Rates, list[Floats]]:
        if not (state := self.state[weight]):
            state["step"] = torch.tensor(0.0)
            state["exp_avg"], state["exp_avg_sq"] = torch.zeros_like(weight), torch.zeros_like(weight)
        step, rate, (first, second) = float(state["step"].add_(1)), group["lr"], group["betas"]
        kept, step_size = 1 - rate * group["weight_decay"], rate / (1 - first**step)
        rates = kept, step_size, (1 - second**step) ** -0.5, group["eps"], 1 - first, 1 - second
        tensors = weight.grad.contiguous(), weight.detach(), state["exp_avg"], state["exp_avg_sq"]
        return _Rates(*map(np.float32, rates)), [tensor.view(-1).numpy() for tensor in tensors]


def _share(values: Floats, number: int, count: int) -> Floats:
    return values[number * len(values) // count : (number + 1) * len(values) // count]


@kernel
def _squares(values: Floats) -> float:
    total = 0.0
    for first in range(0, len(values), STRETCH):
        total += dot(values[first : first + STRETCH], values[first : first + STRETCH])
    return total


@kernel
def _update(
    scale: float, rates: _Rates, gradients: Floats, weights: Floats, means: Floats, squares: Floats
) -> None:
    for i in range(len(weights)):
        gradient = scale * gradients[i]
        means[i] += rates.mean_share * (gradient - means[i])
        squares[i] += rates.square_share * (gradient * gradient - squares[i])
        spread = np.sqrt(squares[i]) * rates.correction + rates.epsilon
        weights[i] = rates.kept * weights[i] - rates.step_size * means[i] / spread
