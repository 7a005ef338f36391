"""What every section is given: the model, the corpus, the cores and a place for files."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import sacrebleu

from nmt.base.lines import read_lines

from . import machine, tuning
from .processes import BenchmarkError, Cores

DRIVERS = Path(__file__).with_name("drivers")
CORPUS_FILES = ["train.en", "train.de", "val.en", "val.de"]
BEAM = 5


@dataclass(frozen=True)
class Validation:
    """A model, and the files to score it on."""

    model: Path
    source: Path
    reference: Path

    @property
    def name(self) -> str:
        return f"{self.source.resolve().parent.name}/{self.source.stem}"


@dataclass(frozen=True)
class Bench:
    model: Path
    data: Path  # holds CORPUS_FILES
    other_models: list[Validation]
    kept: Path  # environments, Eole's model and the peers' settings, reused by later runs
    scratch: Path
    cores: Cores
    device: str
    rounds: int
    minutes: float

    @property
    def one_core(self) -> Cores:
        return self.cores[-1:]  # the first core often serves interrupts

    @cached_property
    def kept_for_corpus(self) -> Path:
        digest = hashlib.sha256(b"".join((self.data / name).read_bytes() for name in CORPUS_FILES))
        return self.kept / f"corpus-{digest.hexdigest()[:8]}"

    @cached_property
    def sentences(self) -> list[str]:
        """Input for timing. The validation set is too short, and repeats of it would batch too well."""
        distinct = list(dict.fromkeys(line for line in lines_of(self.data / "train.en") if line.strip()))
        Random(0).shuffle(distinct)
        return distinct

    def validation(self, model: Path) -> Validation:
        return Validation(model, self.data / "val.en", self.data / "val.de")

    def input_file(self, count: int) -> Path:
        """The first `count` sentences, or all that there are."""
        return write_lines(self.scratch / f"input-{count}.txt", self.sentences[:count])

    def fastest_setting(
        self, name: str, choices: dict[str, list[str]], seconds: Callable[[tuning.Setting], float]
    ) -> tuning.Setting:
        key = f"{name}, {self.device}, {machine.processor()}"
        return tuning.remembered(self.kept / "settings.json", key, lambda: tuning.fastest(choices, seconds))


def lines_of(file: Path) -> list[str]:
    return list(read_lines(file))


def write_lines(file: Path, lines: list[str]) -> Path:
    file.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return file


def bleu(translations: Path, reference: Path) -> float:
    """One scorer for every system: sacreBLEU's defaults."""
    written, wanted = lines_of(translations), lines_of(reference)
    if len(written) != len(wanted):
        raise BenchmarkError(f"{reference} has {len(wanted)} lines for {len(written)} translations.")
    return sacrebleu.corpus_bleu(written, [wanted], force=True).score
