"""From the start of `nmt translate` to its first line, and what it imports on the way."""

import re
import sys

from .. import ours
from ..bench import Bench
from ..processes import Command, converse, run
from ..report import Findings, Row, Sample, Target

TRAINING_PACKAGES = {"datasets", "matplotlib", "pyarrow", "pytorch_lightning", "torch"}
# Timed to its first line as nmt is, so that neither pays for Python's exit.
ONLY_TORCH: Command = [sys.executable, "-c", "import torch; print(input(), flush=True)"]


def imported_packages(import_times: str) -> set[str]:
    """The top-level packages in the output of `python -X importtime`."""
    return set(re.findall(r"^import time: +\d+ \| +\d+ \| +(\w+)", import_times, re.MULTILINE))


def measure(bench: Bench) -> Findings:
    ours_seconds, torch_seconds = Sample(), Sample()
    turns = [(ours.translate_command(bench, bench.cores), ours_seconds), (ONLY_TORCH, torch_seconds)]
    for _ in range(bench.rounds):
        for command, seconds in turns:
            talk = converse(command, bench.cores, bench.sentences[:1])
            seconds.add(talk.first_answer_seconds, talk.peak_megabytes)

    one_line = ours.translate_command(bench, bench.cores, files=[bench.input_file(1)])
    imported = imported_packages(run([sys.executable, "-X", "importtime", *one_line], bench.cores).log)
    unwanted = sorted(imported & TRAINING_PACKAGES)
    target = Target("at most", 0.4)
    row = Row(
        "Start to first line, s",
        ours_seconds,
        "`import torch`",
        torch_seconds,
        target,
        comparable=not unwanted,
    )
    loads = " and ".join(unwanted) or "none of torch, Lightning, datasets, pyarrow and matplotlib"
    return Findings([row], [f"`nmt translate` loads {loads}."])
