"""Run nmt through the commands that users type."""

import csv
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from statistics import harmonic_mean

from .bench import BEAM, Bench, Validation, bleu, lines_of
from .processes import BenchmarkError, Command, Cores, Finished, run

NMT = Path(sysconfig.get_path("scripts")) / "nmt"


@dataclass(frozen=True)
class Score:
    bleu: float
    peak_megabytes: float


def translate_command(
    bench: Bench, cores: Cores, beam: int = BEAM, files: Command = (), model: Path | None = None
) -> Command:
    flags: Command = ["--beam", beam, "--threads", len(cores), "--device", bench.device]
    return [NMT, "translate", model or bench.model, *files, *flags]


def output_file(bench: Bench, count: int, beam: int) -> Path:
    return bench.scratch / f"nmt-{count}-{beam}.txt"


def translate(bench: Bench, count: int, cores: Cores, beam: int = BEAM) -> Finished:
    """Translate the first `count` sentences into `output_file`."""
    return translate_file(
        bench, bench.model, bench.input_file(count), output_file(bench, count, beam), cores, beam
    )


def translate_file(
    bench: Bench, model: Path, source: Path, output: Path, cores: Cores, beam: int = BEAM
) -> Finished:
    finished = run(translate_command(bench, cores, beam, [source, "-o", output], model), cores)
    if (written := len(lines_of(output))) != (given := len(lines_of(source))):
        raise BenchmarkError(f"nmt translate wrote {written} lines for {given}.")
    return finished


def score(bench: Bench, validation: Validation, flags: Command = ()) -> Score:
    output = bench.scratch / "scored.txt"
    command: Command = [NMT, "translate", validation.model, validation.source, "-o", output, *flags]
    finished = run([*command, "--beam", BEAM, "--device", bench.device], bench.cores)
    return Score(bleu(output, validation.reference), finished.peak_megabytes)


def train(bench: Bench, budget: Command, folder: Path) -> Finished:
    shutil.rmtree(folder, ignore_errors=True)
    corpus: Command = ["-s", "en", "-t", "de", "--train", bench.data / "train"]
    return run([NMT, "train", *corpus, *budget, "--out", folder, "--device", bench.device], bench.cores)


def training_rate(folder: Path) -> float:
    """Target pieces a second. As for Eole, the first report is left out, for it includes warming up."""
    metrics = folder / "logs/metrics.csv"
    with metrics.open(encoding="utf-8", newline="") as file:
        rates = [float(row["pieces_per_second"]) for row in csv.DictReader(file) if row["pieces_per_second"]]
    if not rates:
        raise BenchmarkError(f"{metrics} reports no training speed.")
    return harmonic_mean(rates[1:] or rates)  # reports are equally many steps apart
