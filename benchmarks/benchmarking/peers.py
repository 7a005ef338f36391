"""Eole and CTranslate2 as translators, each at its fastest setting."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median

from . import environments, machine
from .bench import BEAM, DRIVERS, Bench
from .eole_training import learn_pieces
from .processes import Command, converse, run
from .tuning import Setting, as_flags

LINES = 1024  # whole batches of every size that is tried
SINGLE_LINES = 100
TINY_TRANSFORMER = "CTranslate2 (random weights, lengths forced)"


@dataclass(frozen=True)
class Decoded:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Peer:
    """A driver, ready but for its setting, that translates on one core."""

    name: str
    bench: Bench
    beam: int
    driver: Command
    choices: dict[str, list[str]]

    @property
    def output(self) -> Path:
        return self.bench.scratch / f"{self.name}-{self.beam}.txt"

    def command(self, setting: Setting) -> Command:
        return [*self.driver, "--beam", self.beam, "--device", self.bench.device, *as_flags(setting)]

    def translate(self, source: Path, setting: Setting) -> Decoded:
        files: Command = ["--source", source, "--output", self.output]
        finished = run([*self.command(setting), *files], self.bench.one_core)
        timing = json.loads(finished.output.splitlines()[-1])
        return Decoded(timing["seconds"], timing["cpu_seconds"], finished.peak_megabytes)

    def fastest_setting(self, source: Path) -> Setting:
        def seconds(setting: Setting) -> float:
            decoded = self.translate(source, setting)
            # Other load on the machine disturbs processor time less than the clock.
            return decoded.cpu_seconds if self.bench.device == "cpu" else decoded.seconds

        return self.bench.fastest_setting(f"{self.name}, beam {self.beam}", self.choices, seconds)

    def fastest_setting_for_single_lines(self) -> Setting:
        def seconds(setting: Setting) -> float:
            lines = self.bench.sentences[:SINGLE_LINES]
            return median(converse(self.command(setting), self.bench.one_core, lines).answer_seconds)

        choices = self.choices | {"batch-size": ["1"]}
        return self.bench.fastest_setting(f"{self.name}, single lines", choices, seconds)


def eole_environment(bench: Bench) -> Path:
    our_torch = f"torch=={version('torch').partition('+')[0]}"
    return environments.install(bench.kept / "eole", [[our_torch], environments.EOLE], bench.cores)


def shared_pieces(bench: Bench) -> Path:
    return learn_pieces(bench.data, bench.kept_for_corpus / "pieces")


def eole(bench: Bench, model: Path, beam: int = BEAM) -> Peer:
    driver = [eole_environment(bench) / "bin/python", DRIVERS / "run_eole.py", model]
    choices = {
        "dtype": machine.float_types(bench.device) + (["int8"] if bench.device == "cpu" else []),
        "batch-size": ["64", "32", "128", "256", "1024"],
    }
    return Peer("Eole", bench, beam, driver, choices)


def ctranslate2(bench: Bench, beam: int, as_long_as: Path, pieces: Path) -> Peer:
    environment = environments.install(bench.kept / "ctranslate2", [environments.CTRANSLATE2], bench.cores)
    python = environment / "bin/python"
    model = bench.kept / f"tiny-transformer-{hashlib.sha256(pieces.read_bytes()).hexdigest()[:8]}"
    if not (model / "model.bin").exists():
        run([python, DRIVERS / "build_tiny_transformer.py", pieces, model], bench.cores)
    driver: Command = [python, DRIVERS / "run_ctranslate2.py", model, "--pieces", pieces]
    if bench.device == "cpu":
        choices = {"dtype": ["int8"], "library": ["default", "mkl", "mkl-packed", "onednn"]}
    else:
        choices = {"dtype": ["int8", "int8_float16"], "library": ["default"]}
    return Peer("CTranslate2", bench, beam, [*driver, "--as-long-as", as_long_as], choices)
