"""One sentence at a time, through a pipe that stays open."""

from statistics import median

from .. import eole_reference, ours, peers
from ..bench import Bench
from ..processes import converse
from ..report import Findings, Row, Sample, Target
from ..tuning import describe


def measure(bench: Bench) -> Findings:
    eole = peers.eole(bench, eole_reference.model(bench))
    setting = eole.fastest_setting_for_single_lines()
    lines = bench.sentences[: peers.SINGLE_LINES]
    our_waits, eole_waits = Sample(), Sample()
    turns = [(ours.translate_command(bench, bench.one_core), our_waits), (eole.command(setting), eole_waits)]
    for _ in range(bench.rounds):
        for command, waits in turns:
            talk = converse(command, bench.one_core, lines)
            waits.add(1000 * median(talk.answer_seconds), talk.peak_megabytes)
    return Findings(
        [Row("One sentence at a time, median ms", our_waits, "Eole", eole_waits, Target("at most", 1 / 8))],
        [
            f"Latency is from writing a line into a pipe to reading its translation, for {len(lines)} lines "
            f"at beam 5 on one core. Eole: {describe(setting)}."
        ],
    )
