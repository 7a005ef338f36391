"""Keeping the processes of one run in agreement."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment

from nmt.errors import NmtError
from nmt.training.devices import Layout

T = TypeVar("T")


@contextmanager
def first_prepares(layout: Layout) -> Iterator[None]:
    """The others wait at the end of the block, for as long as the first lives. No timeout runs meanwhile."""
    environment = layout.environment
    if isinstance(environment, LightningEnvironment) or environment.world_size() == 1:
        yield  # Lightning starts any others afterwards
        return
    os.environ.update(MASTER_ADDR=environment.main_address, MASTER_PORT=str(environment.main_port))
    backend = "nccl" if layout.device == "cuda" else "gloo"
    torch.distributed.init_process_group(
        backend, rank=environment.global_rank(), world_size=environment.world_size()
    )
    waiting = torch.distributed.new_group(backend="gloo", timeout=timedelta(days=20))
    yield
    try:
        torch.distributed.barrier(waiting)
    except RuntimeError as error:  # the first has gone, and has said why
        raise SystemExit(2) from error


def gathered(trainer: pl.Trainer, value: T) -> list[T]:
    """Every process's value, by rank."""
    values = [value] * trainer.world_size
    if trainer.world_size > 1:
        torch.distributed.all_gather_object(values, value)
    return values


def summed(trainer: pl.Trainer, values: list[float]) -> list[float]:
    if trainer.world_size == 1:
        return values
    totals = torch.tensor(values, dtype=torch.float64, device=trainer.strategy.root_device)
    torch.distributed.all_reduce(totals)
    return totals.tolist()


def on_first_rank(trainer: pl.Trainer, action: Callable[[], object]) -> None:
    """Only the first process writes and reports. If that fails, all stop, and there is one message."""
    failure: NmtError | None = None
    if trainer.is_global_zero:
        try:
            action()
        except NmtError as error:
            failure = error
    if trainer.strategy.broadcast(failure is not None):
        raise failure or SystemExit(exit_status(trainer, 2))


def exit_status(trainer: pl.Trainer, status: int) -> int:
    """Lightning kills the first process if one that it started fails, so those leave the status to it."""
    environment = getattr(trainer.strategy, "cluster_environment", None)
    return 0 if isinstance(environment, LightningEnvironment) and not trainer.is_global_zero else status
