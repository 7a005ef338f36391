"""Whether a short training run reaches the BLEU that Eole has after ten minutes."""

from .. import eole_reference, ours
from ..bench import Bench
from ..report import Findings, Row, Sample, Target


def measure(bench: Bench) -> Findings:
    eole = eole_reference.reference(bench)
    folder = bench.scratch / "timed-run"
    # Without --valid, so that neither system's weights are chosen on the sentences that score them.
    finished = ours.train(bench, ["--minutes", bench.minutes], folder)
    bleu = ours.score(bench, bench.validation(folder)).bleu

    name = f"BLEU after `--minutes {bench.minutes:g}`"
    quality = Row(name, Sample([bleu]), "Eole", Sample([eole.bleu]), Target("at least", 0), "difference")
    our_seconds, eole_seconds = (
        Sample([finished.seconds], finished.peak_megabytes),
        Sample([eole_reference.SECONDS]),
    )
    time = Row(
        "Time to Eole's BLEU, s",
        our_seconds,
        "Eole",
        eole_seconds,
        Target("at most", 1 / 6),
        "ratio",
        quality.met,
    )
    note = (
        "Time to Eole's BLEU is one run of the whole `nmt train` command on two cores, and counts only if "
        "the model then scores as well as Eole's on val at beam 5. Eole's ten minutes are "
        f"{eole.steps:,} steps in {eole.dtype}: its rate on this processor was {eole.steps_per_second:.2f} "
        f"steps/s, and they took {eole.seconds:.0f} s. Its start-up and learning its vocabulary are free."
    )
    return Findings([quality, time], [note])
