"""The model that Eole has after ten minutes on two cores. It is trained once and kept."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from . import machine, peers
from .bench import Bench, bleu
from .eole_training import EoleTrainer, TrainingRun
from .processes import say

SECONDS = 600
PROBE_STEPS = 95


@dataclass(frozen=True)
class Reference:
    processor: str
    dtype: str
    steps_per_second: float  # measured beforehand, to choose the steps
    steps: int
    seconds: float  # what the steps then took
    bleu: float  # beam 5, on the validation set


def probe(bench: Bench, steps: int, dtype: str) -> TrainingRun:
    return _trainer(bench).train(bench.scratch / "eole", steps, dtype, bench.cores)


def fastest_dtype(bench: Bench) -> str:
    def seconds(setting: dict[str, str]) -> float:
        return 1 / probe(bench, PROBE_STEPS, setting["dtype"]).steps_per_second

    choices = {"dtype": machine.float_types(bench.device)}
    return bench.fastest_setting("Eole, training", choices, seconds)["dtype"]


def steps_in_ten_minutes(steps_per_second: float) -> int:
    """Rounded up, and with nothing taken off for start-up, so that any doubt favours Eole."""
    return 50 * math.ceil(SECONDS * steps_per_second / 50)


def model(bench: Bench) -> Path:
    reference(bench)
    return _folder(bench) / "model"


def reference(bench: Bench) -> Reference:
    record = _folder(bench) / "record.json"
    if record.exists():
        kept = Reference(**json.loads(record.read_text()))
        if kept.processor == machine.processor():
            return kept
    trained = _train(replace(bench, device="cpu"))
    record.write_text(json.dumps(asdict(trained), indent=2))
    return trained


def _train(bench: Bench) -> Reference:
    # Eole's schedule needs its last step beforehand. Counting steps also keeps later load out of its BLEU.
    dtype = fastest_dtype(bench)
    rate = probe(bench, PROBE_STEPS, dtype).undisturbed_steps_per_second
    steps = steps_in_ten_minutes(rate)
    say(f"Training Eole for {steps} steps, which takes ten minutes or more. Later runs reuse the model.")
    training = _trainer(bench).train(_folder(bench), steps, dtype, bench.cores)
    seconds = steps / training.steps_per_second
    return Reference(machine.processor(), dtype, rate, steps, seconds, _validation_bleu(bench))


def _validation_bleu(bench: Bench) -> float:
    validation = bench.validation(_folder(bench) / "model")
    eole = peers.eole(bench, validation.model)
    eole.translate(validation.source, {"dtype": "fp32", "batch-size": "64"})
    return bleu(eole.output, validation.reference)


def _trainer(bench: Bench) -> EoleTrainer:
    return EoleTrainer(peers.eole_environment(bench), bench.data, peers.shared_pieces(bench), bench.device)


def _folder(bench: Bench) -> Path:
    return bench.kept_for_corpus / "eole-reference"
