"""What the tuned path costs in BLEU."""

from .. import ours
from ..bench import Bench
from ..report import Findings, Row, Sample, Target


def measure(bench: Bench) -> Findings:
    rows = []
    for validation in [bench.validation(bench.model), *bench.other_models]:
        scores = [ours.score(bench, validation, flags) for flags in ([], ["--precision", "float32"])]
        tuned, plain = (Sample([score.bleu], score.peak_megabytes) for score in scores)
        name = f"BLEU on {validation.name}"
        rows.append(Row(name, tuned, "`--precision float32`", plain, Target("at least", -0.2), "difference"))
    return Findings(rows)
