"""Time and memory on ten times the input."""

from .. import ours
from ..bench import Bench
from ..report import Findings, Row, Sample, Target

SAME_MEMORY = 1.1


def measure(bench: Bench) -> Findings:
    tenth = len(bench.sentences) // 10
    short, long = (ours.translate(bench, count, bench.cores) for count in (tenth, 10 * tenth))
    name, other = f"{10 * tenth:,} lines", f"{tenth:,} lines"
    long_peak, short_peak = Sample([long.peak_megabytes]), Sample([short.peak_megabytes])
    rows = [
        Row(f"{name}, s", Sample([long.seconds]), other, Sample([short.seconds]), Target("at most", 10)),
        Row(f"{name}, peak MB", long_peak, other, short_peak, Target("at most", SAME_MEMORY)),
    ]
    return Findings(rows, ["Ten times the input is one run of the whole command, at beam 5 on two cores."])
