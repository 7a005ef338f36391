"""Running a frozen network over many inputs, with each thread taking whole batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import torch

from nmt.system.hardware import torch_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_batches(
    work: Callable[[list[Item]], Result], items: Iterable[Item], size: int, threads: int
) -> Iterator[Result]:
    """In order, and only a little ahead of the caller."""
    remaining = iter(items)
    waiting: deque[Future[Result]] = deque()
    with torch_threads(1), ThreadPoolExecutor(threads, "features", torch.set_num_threads, (1,)) as pool:
        while batch := list(islice(remaining, size)):
            waiting.append(pool.submit(work, batch))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
