"""Keeping the processes of one run in agreement."""

from collections.abc import Callable
from typing import TypeVar

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment

from nmt.errors import NmtError

T = TypeVar("T")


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
