"""Time nmt against Eole and CTranslate2, in turns on the same cores, and print a Markdown table.

The first run installs the peers, looks for their fastest settings and trains Eole for ten minutes.
Later runs reuse all that. It needs Linux, two cores and a machine that is otherwise idle.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarking import machine, ours
from benchmarking.bench import CORPUS_FILES, Bench, Validation
from benchmarking.processes import BenchmarkError, say
from benchmarking.report import Findings
from benchmarking.sections import (
    decoding,
    latency,
    learning,
    precision,
    scaling,
    serving,
    start_up,
    steering,
    text_path,
    training,
)

from nmt.base.errors import NmtError

SECTIONS = {
    "decoding": decoding.measure,
    "eole": decoding.against_eole,
    "steering": steering.measure,
    "text-path": text_path.measure,
    "latency": latency.measure,
    "precision": precision.measure,
    "start-up": start_up.measure,
    "scaling": scaling.measure,
    "clients": serving.measure_clients,
    "serving": serving.measure,
    "training": training.measure,
    "learning": learning.measure,
}
GPU_SECTIONS = {"decoding", "eole", "latency", "precision", "training"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an English-German model with the default settings")
    parser.add_argument("data", type=Path, help=f"a folder with Multi30k's {', '.join(CORPUS_FILES)}")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="sections to run")
    parser.add_argument(
        "--other-model",
        nargs=3,
        type=Path,
        action="append",
        default=[],
        metavar=("MODEL", "SOURCE", "REFERENCE"),
        help="another model for the text-path and precision sections, and the files to score it on",
    )
    parser.add_argument("--rounds", type=int, default=3, help="turns that each system takes (default: 3)")
    parser.add_argument(
        "--minutes", type=float, default=1.7, help="our time to reach Eole's BLEU (default: 1.7)"
    )
    parser.add_argument("--cores", type=int, nargs=2, help="default: the first two")
    parser.add_argument(
        "--keep",
        type=Path,
        default=Path(__file__).parent.parent / ".benchmark",
        help="where the peers and Eole's model are kept (default: .benchmark)",
    )
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args


def check_paths(args: argparse.Namespace) -> None:
    others = [path for other in args.other_model for path in other]
    for path in [args.model, *(args.data / name for name in CORPUS_FILES), *others]:
        if not path.exists():
            raise BenchmarkError(f"{path} does not exist; see --help.")


def measure(bench: Bench, sections: list[str]) -> Findings:
    """A section that fails becomes a note, so that the others' minutes are not lost."""
    findings = Findings()
    ours.translate(bench, 100, bench.cores)  # compiles the kernels, which happens once for an installation
    for name in sections:
        say(f"Measuring {name} on {bench.device}")
        started = time.perf_counter()
        try:
            findings.extend(SECTIONS[name](bench))
        except BenchmarkError as error:
            say(str(error))
            findings.failed.append(name)
        say(f"  {name} took {time.perf_counter() - started:.0f} s")
    return findings


def main(args: argparse.Namespace, scratch: Path) -> int:
    check_paths(args)
    args.keep.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        model=args.model,
        data=args.data.resolve(),
        other_models=[Validation(*other) for other in args.other_model],
        kept=args.keep.resolve(),
        scratch=scratch,
        cores=machine.two_cores(args.cores),
        device="cpu",
        rounds=args.rounds,
        minutes=args.minutes,
    )
    print(f"{machine.processor()}; load average {os.getloadavg()[0]:.2f} at the start.")
    print(f"Medians of {args.rounds} rounds, with their range. Peak MB is of each side's largest process.\n")
    tables = [measure(bench, args.only)]
    print(tables[0].markdown(), flush=True)
    gpu_sections = [name for name in args.only if name in GPU_SECTIONS]
    if gpu_sections and (gpu := machine.gpu(bench.cores)):
        tables.append(measure(replace(bench, device="cuda"), gpu_sections).without_targets())
        print(f"{gpu}, fed by the same cores:\n\n{tables[1].markdown()}")
    return int(any(table.failed for table in tables))


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory(prefix="nmt-benchmark-") as folder:
            sys.exit(main(parse_arguments(), Path(folder)))
    except NmtError as mistake:
        say(str(mistake))
        sys.exit(2)
