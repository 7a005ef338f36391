"""The processes of one run: they start, wait for each other, share values, and end together."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Self, TypeVar

import pytorch_lightning as pl
import torch
from torch import distributed

from nmt.base.errors import NmtError
from nmt.base.messages import logger, warn
from nmt.training.devices import Layout

T = TypeVar("T")

COLLECTIVE_TIMEOUT = timedelta(minutes=30)
UNTIMED = timedelta(days=10_000)
SECONDS_TO_HEAR = 2.0  # of another process's end


class ProcessGroup:
    """A `with` block that all the processes are in. If one leaves it by an error, or dies, all end.

    NCCL does not notice a missing process, and destroying its group hangs while another process is in a
    collective. So the group is made here, where Lightning will not destroy it at exit, and is destroyed only
    after a success. Meanwhile threads listen on gloo connections, which break when a process ends.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.is_alone = layout, layout.world_size == 1
        self._peers = range(1, layout.world_size) if layout.is_first else [0]
        self._children: list[subprocess.Popen] = []
        self._ending = threading.Lock()  # taken for good by the thread that settles how this process ends
        self._log_level = logger.level

    def __enter__(self) -> Self:
        if self.is_alone:
            return self
        try:
            self._join()
        except BaseException:
            self._abandon()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.is_alone:
            return
        if error:
            if isinstance(error, RuntimeError):  # perhaps only gloo's word for another process's failure
                time.sleep(SECONDS_TO_HEAR)
            self._abandon()
            return
        self._ending.acquire()
        for peer in self._peers:
            distributed.send(torch.zeros(1), peer, self._lifeline)
        for listener in self._listeners:
            listener.join()
        distributed.destroy_process_group()
        logger.setLevel(self._log_level)

    def wait(self) -> None:
        """For all processes, however long they take to get here."""
        if not self.is_alone:
            distributed.barrier(self._waiting)

    def from_first(self, value: T | None) -> T:
        """The first process's value, however long it takes to have one."""
        values: list[Any] = [value]
        if not self.is_alone:
            distributed.broadcast_object_list(values, 0, self._waiting)
        return values[0]

    def prepare_on_each_node(self, prepare: Callable[[], T]) -> T:
        """One process fills each node's cache, and then the rest read it. No timeout runs meanwhile."""
        leads_node = self.is_alone or self.layout.environment.local_rank() == 0
        if not leads_node:
            self.wait()
        prepared = prepare()
        if leads_node:
            self.wait()
        return prepared

    def _join(self) -> None:
        layout, environment = self.layout, self.layout.environment
        os.environ.update(MASTER_ADDR=environment.main_address, MASTER_PORT=str(environment.main_port))
        if not environment.creates_processes_externally:
            self._start_others()
        if not layout.is_first:
            logger.setLevel(logging.ERROR)  # it would repeat what the first says
        if layout.device == "cuda":
            torch.cuda.set_device(environment.local_rank())
        backend = "nccl" if layout.device == "cuda" and distributed.is_nccl_available() else "gloo"
        distributed.init_process_group(
            backend, timeout=COLLECTIVE_TIMEOUT, world_size=layout.world_size, rank=layout.rank
        )
        self._waiting = distributed.new_group(backend="gloo", timeout=UNTIMED)
        self._lifeline = distributed.new_group(backend="gloo", timeout=UNTIMED)
        self._listeners = [_in_background(self._listen_to, peer) for peer in self._peers]

    def _start_others(self) -> None:
        """By the interpreter's own command line. Lightning would guess it, and wrongly for pip's nmt.exe."""
        if not hasattr(sys.modules["__main__"], "__file__"):
            raise NmtError("Several devices each run the program again. Use nmt train or a script's file.")
        for rank in self._peers:
            command = [sys.executable, *sys.orig_argv[1:]]
            self._children.append(subprocess.Popen(command, env=os.environ | {"LOCAL_RANK": str(rank)}))
            _in_background(self._watch_child, rank)
        os.environ["LOCAL_RANK"] = "0"  # which tells Lightning that the others are running

    def _watch_child(self, rank: int) -> None:
        """It may end before it has joined."""
        if self._children[rank - 1].wait():
            self._end_after(rank)

    def _listen_to(self, rank: int) -> None:
        """All that it ever sends is its farewell."""
        try:
            distributed.recv(torch.zeros(1), rank, self._lifeline)
        except RuntimeError:
            self._end_after(rank)

    def _end_after(self, rank: int) -> None:
        """The main thread may be in a collective, where no exception reaches it."""
        if self._ending.acquire(blocking=False):
            warn(f"nmt: Process {rank} has failed or was killed, so the run stops. --resume goes on with it.")
            self._kill_children()
            os._exit(2)

    def _abandon(self) -> None:
        """This process's own error goes on to the caller. The others hear of it when the process ends."""
        self._ending.acquire()
        self._kill_children()
        logger.setLevel(self._log_level)

    def _kill_children(self) -> None:
        for child in self._children:
            child.kill()


def _in_background(work: Callable[[int], None], rank: int) -> threading.Thread:
    thread = threading.Thread(target=work, args=(rank,), daemon=True)
    thread.start()
    return thread


def gathered(trainer: pl.Trainer, value: T) -> list[T]:
    """Every process's value, by rank."""
    values = [value] * trainer.world_size
    if trainer.world_size > 1:
        distributed.all_gather_object(values, value)
    return values


def summed(trainer: pl.Trainer, values: list[float]) -> list[float]:
    if trainer.world_size == 1:
        return values
    totals = torch.tensor(values, dtype=torch.float64, device=trainer.strategy.root_device)
    distributed.all_reduce(totals)
    return totals.tolist()
