"""A batch's loss and gradient, with each thread taking whole sentences from start to finish.

Spreading each small operation over the cores gains little, because they then meet after every one.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nmt.backends.cpu.backward.packed_network import PACKED
from nmt.base.workers import Workers
from nmt.model.network import Network
from nmt.model.penalties import NO_PENALTIES, Penalties

SHARD_PIECES = 1200  # a shard scores all its own pieces for each of them, so its cost grows as the square


class ShardedLoss:
    """Twin: `Network.loss`."""

    def __init__(self, network: Network, workers: int, threads_each: int = 1) -> None:
        self.network, self.workers = network, Workers(workers, threads_each)

    def __call__(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties = NO_PENALTIES,
        links: Tensor | None = None,
        sample: int = 0,
        own: Tensor | None = None,
    ) -> Tensor:
        turns = max(1, round(target.numel() / (self.workers.count * SHARD_PIECES)))
        shards = min(turns * self.workers.count, len(source))
        parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        seed = int(torch.randint(2**62, ()))
        # Both modes belong to a thread, so the workers have to be told.
        with_gradient, mixed = torch.is_grad_enabled(), torch.is_autocast_enabled("cpu")

        def work(shard: int) -> tuple[Tensor, Sequence[Tensor]]:
            with torch.set_grad_enabled(with_gradient):
                packed = PACKED[type(self.network)](self.network, seed + shard, mixed, sample)
                loss = packed.loss(
                    source[shard::shards],
                    target[shard::shards],
                    penalties,
                    None if links is None else links[shard::shards],
                    None if own is None else own[shard::shards],
                )
                return loss.detach(), torch.autograd.grad(loss, parameters) if with_gradient else ()

        losses, gradients = zip(*self.workers.map(work, range(shards)), strict=True)
        return _WithGradients.apply(sum(losses), gradients, self.workers, *parameters)


class _WithGradients(torch.autograd.Function):
    """Hands autograd the gradients that are already known, so that DDP and accumulation work as usual."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, by_shard: Sequence[tuple], workers: Workers, *_: Tensor) -> Tensor:
        ctx.by_shard, ctx.workers = by_shard, workers
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        by_shard, ctx.by_shard = ctx.by_shard, None  # with no other owner, autograd need not copy them
        by_parameter = list(zip(*by_shard, strict=True))
        return None, None, None, *ctx.workers.map(partial(_summed, scale=float(d_loss)), by_parameter)


def _summed(parts: Sequence[Tensor], scale: float) -> Tensor:
    first, *others = parts
    # NumPy asks for huge pages, which spares a large table thousands of faults.
    total = torch.from_numpy(np.zeros(first.shape, np.float32)) if first.is_sparse else first.mul_(scale)
    for part in parts if first.is_sparse else others:
        total.add_(part, alpha=scale)
    return total
