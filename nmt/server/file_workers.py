"""An upload is read and written in a process of its own, while the server translates its units.

A thread could not be stopped when its client leaves or when it takes too much memory. A process can.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import psutil

from nmt.base.direction import Direction
from nmt.base.messages import only_errors
from nmt.base.processes import Worker
from nmt.base.translation import Match
from nmt.server import limits
from nmt.server.transfers import Upload
from nmt.text.unit import Unit
from nmt.translation.file_translation import DocumentBatch, Outcome, warnings_in

LOOK_EVERY = 0.05  # seconds, at the memory
MOST_IDLE_BYTES = 150_000_000  # a worker that has grown past this is not used again

Question = tuple[str, str]  # for a translation memory: a source and its context
Step = Callable[["OpenUploads"], Any]
Run = Callable[[Step], Awaitable[Any]]  # wherever the uploads are


class OpenUploads:
    """Documents, from their reading to their writing. Only plain values go in and come out."""

    def __call__(self, step: Step) -> Any:
        with only_errors():  # a warning may quote a client's text
            return step(self)

    def sample(self, upload: Upload, directions: Sequence[Direction]) -> str:
        return upload.sample(directions)

    def read(self, uploads: Sequence[Upload], direction: Direction) -> None:
        self._documents = [one.read(*direction) for one in uploads]

    def questions(self) -> list[Question]:
        asked: list[Question] = []
        for document in self._documents:
            document.remember(lambda source, context: asked.append((source, context)))
        return asked

    def units(self, matches: Mapping[Question, Match | None] | None) -> list[Unit]:
        find = None if matches is None else lambda source, context: matches.get((source, context))
        self._batch = DocumentBatch(self._documents, find)
        return self._batch.units

    def written(self, outcomes: Sequence[Outcome]) -> list[tuple[bytes, list[str]]]:
        return [(one.to_bytes(), warnings_in(one)) for one in self._batch.filled(outcomes)]


class FileWorkers:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        # Large files take turns, and keep no small one waiting.
        self._large_turn, self._small_turns = asyncio.Semaphore(), asyncio.Semaphore(limits.OPEN_SMALL_FILES)
        self._pipes = ThreadPoolExecutor(limits.OPEN_SMALL_FILES + 1, "nmt-files")

    @asynccontextmanager
    async def lent(self, size: int) -> AsyncIterator[Run]:
        """A worker for a file of so many bytes."""
        async with self._large_turn if size > limits.SMALL_FILE_BYTES else self._small_turns:
            self._idle = [one for one in self._idle if one.poll() is None]
            if not self._idle:
                self._idle.append(Worker())
                self._idle[-1].send(OpenUploads())
            self._busy.add(worker := self._idle.pop())
            try:
                yield partial(self._run, worker)
            finally:
                if worker in self._busy and _memory_of(worker) < MOST_IDLE_BYTES:
                    self._busy.remove(worker)
                    self._idle.append(worker)
                else:
                    self._end(worker)

    async def _run(self, worker: Worker, step: Step) -> Any:
        def exchange() -> Any:
            worker.send(step)
            return worker.receive()

        answer = asyncio.get_running_loop().run_in_executor(self._pipes, exchange)
        try:
            while not (await asyncio.wait([answer], timeout=LOOK_EVERY))[0]:
                self._require_memory(worker)
        except BaseException:  # above all the cancellation, when the client has left
            answer.cancel()
            self._busy.remove(worker)
            raise
        return answer.result()

    def _require_memory(self, worker: Worker) -> None:
        """A file's size says little: Markdown needs seventy times as much, and a Word file is packed."""
        if _memory_of(worker) > limits.MOST_FILE_MEMORY:
            raise limits.too_large("The memory that the file needs", limits.MOST_FILE_MEMORY // 10**6, "MB")
        if sum(map(_memory_of, self._busy)) > limits.OPEN_FILES_MEMORY:
            raise limits.busy("Other files have the memory that this one needs.")

    def _end(self, worker: Worker) -> None:
        self._busy.discard(worker)
        worker.kill()
        self._pipes.submit(worker.__exit__)


def _memory_of(worker: Worker) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(worker.pid)
        children = process.children() if psutil.WINDOWS else []  # there, a venv's python starts the real one
        return sum(one.memory_info().rss for one in [process, *children])
    return 0
