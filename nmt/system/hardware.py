"""Choosing a device, and counting the cores that this process may use."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from nmt.errors import NmtError

# torch's default respects OMP_NUM_THREADS and leaves out hyper-threads, but not a narrowed affinity.
CORES = torch.get_num_threads()
if hasattr(os, "sched_getaffinity"):
    CORES = min(CORES, len(os.sched_getaffinity(0)))


def choose_device(name: str | None) -> torch.device:
    """With no name, CUDA if there is a GPU, and otherwise the CPU."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name not in ("cpu", "cuda", "mps"):
        raise NmtError(f"There is no device '{name}'. Choose cpu, cuda or mps.")
    if not getattr(torch, name).is_available():
        raise NmtError(f"torch {torch.__version__} finds no {name} device here. Use --device cpu.")
    return torch.device(name)


def choose_threads(count: int | None) -> int:
    """With no count, one for each core."""
    if count is not None and count < 1:
        raise NmtError(f"threads is {count}. Give 1 or more.")
    return count or CORES


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Limit the threads inside each torch operation, for work that is already spread over threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def keep_freed_memory() -> None:
    """Stop glibc from giving each large tensor back to the system, only to fault it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)
