"""Check nmt on this machine's GPUs in about five minutes, on the demo's grammar, with no download.

It trains in each precision and on all GPUs at once, compares translations with the CPU's, resumes a
killed run, and prints throughput. The exit status is 1 if a check fails.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from benchmarking.bench import bleu, lines_of
from benchmarking.ours import NMT, training_rate
from benchmarking.processes import BenchmarkError, Command

from nmt.corpora.toy_grammar import generate_pairs

PRECISIONS = ["float32", "bf16-mixed", "16-mixed"]
TRAINING_PAIRS, VALID_PAIRS, TEST_PAIRS = 10_000, 100, 2_000
# A sound run all but masters the grammar. Rounding differs between devices, and can break a near tie.
LEAST_BLEU = 90
LEAST_AGREEMENT = 0.99
COMMAND_SECONDS = 600  # ranks that wait for one another would otherwise hang the check
# Without instructions for them, a CPU emulates 16-bit numbers, which is slow.
SMALL_MODEL = [
    "model.embedding_size=64",
    "model.encoder_size=32",
    "model.decoder_size=64",
    "model.attention_size=32",
]


class CheckFailed(Exception):
    pass


def start(arguments: Command, log: Path) -> subprocess.Popen[bytes]:
    with log.open("wb") as file:
        return subprocess.Popen([NMT, *map(str, arguments)], stdout=file, stderr=file, process_group=0)


def kill(process: subprocess.Popen[bytes]) -> None:
    """Takes the other ranks with it."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass(frozen=True)
class Checks:
    """Each check returns what it measured, or raises CheckFailed."""

    folder: Path
    device: str
    steps: int

    def write_corpus(self) -> None:
        pairs = iter(generate_pairs(TRAINING_PAIRS + VALID_PAIRS + TEST_PAIRS, seed=1))
        for name, count in [("train", TRAINING_PAIRS), ("valid", VALID_PAIRS), ("test", TEST_PAIRS)]:
            sides = zip(*(next(pairs) for _ in range(count)), strict=True)
            for language, lines in zip(["en", "de"], sides, strict=True):
                (self.folder / f"{name}.{language}").write_text("\n".join(lines) + "\n", "utf-8")

    def trains(self, name: str, precision: str, processes: int) -> str:
        model = self.folder / name
        self._run(self._training(model, precision, processes))
        return f"{self._learned(model)}, {training_rate(model):,.0f} target pieces/s"

    def agrees_with_cpu(self, name: str, beam: int) -> str:
        model, flags = self.folder / name, ["--beam", str(beam)]
        plain = lines_of(self._translate(model, "cpu", [*flags, "--precision", "float32"]))
        started = time.perf_counter()
        tuned = lines_of(self._translate(model, self.device, flags))
        rate = TEST_PAIRS / (time.perf_counter() - started)
        same = sum(ours == theirs for ours, theirs in zip(tuned, plain, strict=True))
        found = f"{same:,} of {TEST_PAIRS:,} translations equal the CPU's in float32"
        if same < LEAST_AGREEMENT * TEST_PAIRS:
            raise CheckFailed(f"only {found}")
        return f"{found}, {rate:,.0f} sentences/s with start-up"

    def resumes(self, processes: int) -> str:
        model = self.folder / "resumed"
        training = self._training(model, "auto", processes)
        process = start(training, self.folder / "killed.log")
        deadline = time.monotonic() + COMMAND_SECONDS
        try:
            while process.poll() is None and time.monotonic() < deadline and not any(model.glob("*/*.ckpt")):
                time.sleep(0.05)
        finally:
            kill(process)
        resumed = re.search(r"resuming from step ([1-9]\d*)", self._run([*training, "--resume"]))
        if not resumed or int(resumed[1]) >= self.steps:
            raise CheckFailed("the second run did not go on from the middle of the first")
        return f"{resumed[0]} of {self.steps}, {self._learned(model)}"

    def _training(self, model: Path, precision: str, processes: int) -> Command:
        corpus: Command = ["--train", self.folder / "train", "--valid", self.folder / "valid"]
        settings = [f"training.precision={precision}", f"training.validate_every={self.steps // 2 or 1}"]
        settings += SMALL_MODEL if self.device == "cpu" else []
        flags: Command = ["--steps", self.steps, "--device", self.device, "--devices", processes]
        return ["train", "-s", "en", "-t", "de", *corpus, "--out", model, *flags, *settings]

    def _learned(self, model: Path) -> str:
        score = bleu(self._translate(model, self.device), self.folder / "test.de")
        if score < LEAST_BLEU:
            raise CheckFailed(f"BLEU {score:.1f} is below {LEAST_BLEU}")
        return f"BLEU {score:.1f}"

    def _translate(self, model: Path, device: str, flags: Command = ()) -> Path:
        output = self.folder / "translations.txt"
        self._run(["translate", model, self.folder / "test.en", "-o", output, "--device", device, *flags])
        return output

    def _run(self, arguments: Command) -> str:
        log = self.folder / "command.log"
        process = start(arguments, log)
        try:
            ending = f"ended with status {process.wait(COMMAND_SECONDS)}"
        except subprocess.TimeoutExpired:
            ending = f"did not end in {COMMAND_SECONDS} s"
        finally:
            kill(process)
        said = log.read_text("utf-8", errors="replace")
        if process.returncode:
            raise CheckFailed("\n".join([f"nmt {arguments[0]} {ending}:", *said.splitlines()[-20:]]))
        return said


def plan(checks: Checks, precisions: list[str], processes: int) -> dict[str, Callable[[], str]]:
    planned: dict[str, Callable[[], str]] = {
        f"train in {precision}": partial(checks.trains, precision, precision, 1) for precision in precisions
    }
    if processes > 1:
        planned[f"train on {processes} devices"] = partial(checks.trains, "all-devices", "auto", processes)
    for beam in (1, 5):
        planned[f"translate at beam {beam}"] = partial(checks.agrees_with_cpu, precisions[0], beam)
    planned["resume after SIGKILL"] = partial(checks.resumes, processes)
    return planned


def report(planned: dict[str, Callable[[], str]]) -> int:
    """Run every check, whatever happens to the others, and return the exit status."""
    status = 0
    for name, check in planned.items():
        try:
            print(f"ok      {name}: {check()}", flush=True)
        except (CheckFailed, BenchmarkError) as failure:
            print(f"FAILED  {name}: {failure}", flush=True)
            status = 1
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device",
        choices=["cuda", "cpu"],
        default="cuda",
        help="cpu tries this script itself: a smaller model, and two processes in place of the GPUs",
    )
    parser.add_argument("--steps", type=int, default=400, help="the length of each run (default: 400)")
    args = parser.parse_args()

    if args.device == "cpu":
        devices, precisions = ["CPU process"] * 2, PRECISIONS[:2]  # 16-mixed needs a GPU
    elif torch.cuda.is_available():
        devices = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        precisions = [precision for precision in PRECISIONS if has_bfloat16 or precision != "bf16-mixed"]
    else:
        parser.error(f"torch {torch.__version__} finds no GPU. Install a CUDA build, or try --device cpu.")
    print(
        f"torch {torch.__version__} on {', '.join(devices)}; precisions {', '.join(precisions)}", flush=True
    )

    with tempfile.TemporaryDirectory(prefix="nmt-check-") as folder:
        checks = Checks(Path(folder), args.device, args.steps)
        checks.write_corpus()
        return report(plan(checks, precisions, len(devices)))


if __name__ == "__main__":
    sys.exit(main())
