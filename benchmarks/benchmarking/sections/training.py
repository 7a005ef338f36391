"""Target pieces a second in short training runs on two cores."""

from statistics import median

from .. import eole_reference, ours
from ..bench import Bench
from ..report import Findings, Row, Sample, Target

OUR_STEPS = 100
EOLE_STEPS = 50


def measure(bench: Bench) -> Findings:
    dtype = eole_reference.fastest_dtype(bench)
    folder = bench.scratch / "short-run"
    our_rates, eole_rates, eole_step_rates = Sample(), Sample(), []
    for _ in range(bench.rounds):
        finished = ours.train(bench, ["--steps", OUR_STEPS, f"training.validate_every={OUR_STEPS}"], folder)
        our_rates.add(ours.training_rate(folder), finished.peak_megabytes)
        eole = eole_reference.probe(bench, EOLE_STEPS, dtype)
        eole_rates.add(eole.pieces_per_second, eole.peak_megabytes)
        eole_step_rates.append(eole.steps_per_second)

    return Findings(
        [Row("Training, two cores, target pieces/s", our_rates, "Eole", eole_rates, Target("at least", 3.2))],
        [
            "Training rates come from each system's log, without the steps before its first report. Eole "
            f"trains a bidirectional GRU of width 256 with additive attention in {dtype}, on 64 sentences a "
            f"batch, at {median(eole_step_rates):.2f} steps/s."
        ],
    )
