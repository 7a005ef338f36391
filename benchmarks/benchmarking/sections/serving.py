"""`nmt serve` under load, with its clients on the same two cores."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterable
from itertools import accumulate, cycle, islice, takewhile
from statistics import median, quantiles

from .. import ours
from ..bench import BEAM, DRIVERS, Bench, lines_of
from ..clients import Reply, ask_in_turn, ask_together, upload
from ..processes import BenchmarkError, Server, run, serving
from ..report import Findings, Row, Sample, Target
from .scaling import SAME_MEMORY

ALONE, TOGETHER, LONG_RUN = 300, 2000, 20_000  # requests
CLIENTS, CROWD = 32, 600
FILE_WORDS = 100_000
PAUSE = 0.02  # seconds; without one, the short requests would fall into step with the file's batches


class _Load:
    def __init__(self, bench: Bench, server: Server) -> None:
        self.bench, self.server = bench, server
        self.sentences = bench.sentences[:TOGETHER]
        ours.translate(bench, TOGETHER, bench.cores)
        self.expected = dict(
            zip(self.sentences, lines_of(ours.output_file(bench, TOGETHER, BEAM)), strict=True)
        )

    def checked(self, replies: list[Reply]) -> list[Reply]:
        if wrong := [reply for reply in replies if reply.text != self.expected[reply.question]]:
            raise BenchmarkError(f"{len(wrong)} answers differ from nmt translate's. The first: {wrong[0]}")
        return replies

    def ask(self, count: int, clients: int) -> tuple[list[Reply], float]:
        """The replies, and how many came a second."""
        started = time.perf_counter()
        replies = asyncio.run(ask_together(self.server, islice(cycle(self.sentences), count), clients))
        return replies, count / (time.perf_counter() - started)

    def warm_up(self) -> Findings:
        """The server starts its worker processes once it is busy."""
        self.checked(self.ask(2 * TOGETHER, CLIENTS)[0])
        return Findings()

    def speed(self) -> Findings:
        library, latency, alone, together = Sample(), Sample(), Sample(), Sample()
        driver = [sys.executable, str(DRIVERS / "time_library.py"), str(self.bench.model)]
        for _ in range(self.bench.rounds):
            finished = run([*driver, self.bench.input_file(ALONE)], self.bench.cores)
            library.add(1000 * float(finished.output), finished.peak_megabytes)
            replies, rate = self.ask(ALONE, 1)
            latency.add(median(_milliseconds(self.checked(replies))), self.server.megabytes)
            alone.values.append(rate)
            replies, rate = self.ask(TOGETHER, CLIENTS)
            self.checked(replies)
            together.add(rate, self.server.megabytes)
        return Findings(
            [
                Row("One client, median ms", latency, "library", library, Target("at most", 5), "difference"),
                Row(f"{CLIENTS} clients, requests/s", together, "one client", alone, Target("at least", 3)),
            ]
        )

    def beside_a_file(self) -> Findings:
        words = accumulate(len(line.split()) for line in self.bench.sentences)
        lines = self.bench.sentences[: 1 + sum(total < FILE_WORDS for total in words)]

        async def both() -> tuple[list[Reply], Reply]:
            file = asyncio.create_task(upload(self.server, "long.md", "\n\n".join(lines)))
            questions = takewhile(lambda _: not file.done(), cycle(self.sentences))
            return await ask_in_turn(self.server, questions, PAUSE), await file

        idle = _milliseconds(asyncio.run(ask_in_turn(self.server, self.sentences[:100], PAUSE)))
        replies, file = asyncio.run(both())
        if file.status != 200:
            raise BenchmarkError(f"The long file got status {file.status}.")
        busy = _milliseconds(self.checked(replies))
        name = f"One client beside a file of {sum(len(line.split()) for line in lines):,} words, median ms"
        ours = Sample([median(busy)], self.server.megabytes)
        return Findings(
            [Row(name, ours, "idle", Sample([median(idle)]), Target("at most", 10))],
            [
                f"The file is Markdown, and took {file.seconds:.1f} s. Of {len(busy):,} requests beside it, "
                f"5% took over {quantiles(busy, n=20)[-1]:.0f} ms, and the slowest {max(busy):.0f} ms."
            ],
        )

    def long_run(self) -> Findings:
        memory = []
        for count in TOGETHER, LONG_RUN - TOGETHER:
            self.checked(self.ask(count, CLIENTS)[0])
            memory.append(Sample([self.server.megabytes]))
        name = f"After {LONG_RUN:,} requests, MB"
        return Findings(
            [Row(name, memory[1], f"after {TOGETHER:,}", memory[0], Target("at most", SAME_MEMORY))]
        )

    def crowded(self) -> Findings:
        replies, _ = self.ask(CROWD, CROWD)
        served = self.checked([reply for reply in replies if reply.status != 429])
        if not (refused := _milliseconds(reply for reply in replies if reply.status == 429)):
            raise BenchmarkError(f"None of {CROWD} clients at once was refused.")
        after = median(_milliseconds(self.checked(self.ask(ALONE, 1)[0])))
        note = (
            f"Of {CROWD} clients at once, {len(served)} were served in {max(_milliseconds(served)):.0f} ms. "
            f"The others had 429 within {max(refused):.0f} ms. One client's median was then {after:.1f} ms."
        )
        return Findings(notes=[note])


def _milliseconds(replies: Iterable[Reply]) -> list[float]:
    return [1000 * reply.seconds for reply in replies]


def measure_clients(bench: Bench) -> Findings:
    return _measure(bench, _Load.warm_up, _Load.speed)


def measure(bench: Bench) -> Findings:
    return _measure(bench, _Load.warm_up, _Load.long_run, _Load.beside_a_file, _Load.crowded)


def _measure(bench: Bench, *parts: Callable[[_Load], Findings]) -> Findings:
    findings = Findings(
        notes=["A request is one sentence at beam 5, and each answer was nmt translate's own."]
    )
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, bench.cores)
    try:
        with serving([ours.NMT, "serve", bench.model, "--port", 0, "--device", "cpu"], bench.cores) as server:
            load = _Load(bench, server)
            for part in parts:
                findings.extend(part(load))
    finally:
        os.sched_setaffinity(0, usual)
    return findings
