"""Sharing the cores between requests: short ones are batched together, and long ones go a part at a time.

No request waits for company. A batch is whatever has gathered while the threads were busy.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_SIZE = 1000  # characters; a larger batch is hardly faster, and keeps a short request waiting
HUGE_SIZE = 2 * BATCH_SIZE
LEAST_SIZE = 20  # of an item, since even a blank one takes time


class _Part(NamedTuple):
    task: Callable[[list[Any]], Sequence[Any]]
    items: list[Any]
    size: int
    results: Future[list[Any]]


class Batcher:
    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads, "nmt")
        self._waiting: list[_Part] = []
        self._lock = threading.Lock()
        # Long requests never queue more parts than can run, so a short one gets the next free thread.
        self._long_turns = asyncio.Semaphore(threads)
        # One item is never cut, so huge ones must leave a thread for the others.
        self._huge_turns = asyncio.Semaphore(max(1, threads - 1))

    async def run(
        self,
        task: Callable[[list[Item]], Sequence[Result]],
        items: Sequence[Item],
        size_of: Callable[[Item], int],
    ) -> list[Result]:
        """`task` gives a result for each item. The items of equal tasks may share a call."""
        sizes = [max(LEAST_SIZE, size_of(item)) for item in items]
        if sum(sizes) <= BATCH_SIZE:
            return await self._queue(task, list(items), sum(sizes)) if items else []
        parts, found = deque(_parts_of(sizes)), dict[int, Result]()

        async def take_turns() -> None:
            try:
                while parts:
                    numbers = parts.popleft()
                    is_huge = sizes[numbers[0]] > HUGE_SIZE
                    async with self._huge_turns if is_huge else nullcontext(), self._long_turns:
                        results = await self._queue(task, [items[n] for n in numbers], BATCH_SIZE)
                    found.update(zip(numbers, results, strict=True))
            finally:
                parts.clear()  # after a failure, the rest is of no use

        await asyncio.gather(*(take_turns() for _ in range(self._threads)))
        return [found[number] for number in range(len(items))]

    async def _queue(
        self, task: Callable[..., Sequence[Result]], items: list[Any], size: int
    ) -> list[Result]:
        part = _Part(task, items, size, Future())
        with self._lock:
            self._waiting.append(part)
        self._pool.submit(self._work)
        return await asyncio.wrap_future(part.results)

    def _work(self) -> None:
        if batch := [part for part in self._next_batch() if part.results.set_running_or_notify_cancel()]:
            _answer(batch)

    def _next_batch(self) -> list[_Part]:
        """The oldest part, and those that can go with it. An earlier batch may have taken them all."""
        with self._lock:
            batch, left, size = list[_Part](), list[_Part](), 0
            for part in self._waiting:
                if not batch or (size + part.size <= BATCH_SIZE and part.task == batch[0].task):
                    batch.append(part)
                    size += part.size
                else:
                    left.append(part)
            self._waiting = left
        return batch


def _parts_of(sizes: list[int]) -> Iterator[list[int]]:
    """The numbers of the items in each. Those of like size go together, because they end together."""
    part, size = list[int](), 0
    for number in sorted(range(len(sizes)), key=sizes.__getitem__):
        if part and size + sizes[number] > BATCH_SIZE:
            yield part
            part, size = [], 0
        part.append(number)
        size += sizes[number]
    yield part


def _answer(batch: list[_Part]) -> None:
    try:
        results = iter(batch[0].task([item for part in batch for item in part.items]))
    except Exception as error:
        if len(batch) == 1:
            batch[0].results.set_exception(error)
            return
        for part in batch:  # so that a bad text fails only its own request
            _answer([part])
    else:
        for part in batch:
            part.results.set_result(list(islice(results, len(part.items))))
