"""Run a command on chosen cores, and measure its time and peak memory from outside."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from nmt.base.errors import NmtError

Command = Sequence[str | Path | int | float]
Cores = tuple[int, ...]


class BenchmarkError(NmtError):
    """Something that the person running the benchmark has to put right."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_megabytes: float
    output: str
    log: str


@dataclass(frozen=True)
class Conversation:
    first_answer_seconds: float  # from the start of the process
    answer_seconds: list[float]  # for each later line
    peak_megabytes: float


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    pid: int

    @property
    def megabytes(self) -> float:
        """Resident, at this moment."""
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(command: Command, cores: Cores) -> Finished:
    with _text_file() as output, _text_file() as log:
        started = time.perf_counter()
        process = _start(command, cores, output, log)
        peak = _wait(process, log)
        seconds = time.perf_counter() - started
        return Finished(seconds, peak, _contents(output), _contents(log))


def converse(command: Command, cores: Cores, lines: Sequence[str]) -> Conversation:
    """Write one line at a time to an open pipe, and wait for its answer before writing the next."""
    with _text_file() as log:
        marks = [time.perf_counter()]
        process = _start(command, cores, subprocess.PIPE, log)
        assert process.stdin and process.stdout
        for line in lines:
            print(line, file=process.stdin, flush=True)
            if not process.stdout.readline():
                break
            marks.append(time.perf_counter())
        peak = _wait(process, log)
        process.stdout.close()
    if len(marks) <= len(lines):
        raise BenchmarkError(f"{_shown(process)} answered {len(marks) - 1} of {len(lines)} lines.")
    waits = [marks[index + 1] - marks[index] for index in range(len(lines))]
    return Conversation(waits[0], waits[1:], peak)


@contextmanager
def serving(command: Command, cores: Cores) -> Iterator[Server]:
    """From when the command names its address. It must end well on SIGTERM."""
    with _text_file() as log:
        process = _start(command, cores, subprocess.PIPE, subprocess.PIPE)
        assert process.stderr
        with process:
            try:
                for line in process.stderr:
                    log.write(line)
                    if address := re.search(r" at http://(.+):(\d+)/$", line):
                        yield Server(address[1], int(address[2]), process.pid)
                        break
            finally:
                os.kill(process.pid, signal.SIGTERM)
            log.write(process.stderr.read())
            _wait(process, log)


def _start(
    command: Command, cores: Cores, output: IO[str] | int, log: IO[str] | int
) -> subprocess.Popen[str]:
    threads = str(len(cores))
    return subprocess.Popen(
        [str(part) for part in command],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=log,
        encoding="utf-8",
        env=os.environ | {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads, "PYTHONUTF8": "1"},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )


def _wait(process: subprocess.Popen[str], log: IO[str]) -> float:
    """Return the peak resident megabytes of the process, or of its largest child."""
    assert process.stdin
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        last_lines = "\n".join(_contents(log).splitlines()[-12:])
        raise BenchmarkError(f"{_shown(process)} failed with status {process.returncode}:\n{last_lines}")
    return usage.ru_maxrss / 1024


def _text_file() -> IO[str]:
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")


def _contents(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


def _shown(process: subprocess.Popen[str]) -> str:
    assert isinstance(process.args, list)
    return shlex.join(process.args)
