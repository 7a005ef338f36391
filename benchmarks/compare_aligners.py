"""Print the figures of docs/alignment.md: `nmt align` beside eflomal, on the same cores and text.

    python benchmarks/compare_aligners.py DATA [--corpora NAME ...]
    python benchmarks/compare_aligners.py DATA --model MODEL [--reverse MODEL]

DATA holds hansards/ and xl-wa/. With --model, it scores a trained English-French network on Hansards instead.
The words are what stands between spaces.
"""

import argparse
import os
import resource
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarking.environments import install
from benchmarking.processes import Command, run

import nmt
from nmt.alignment.gold import AlignmentScore, GoldFile
from nmt.alignment.symmetrize import grow_diag_final_and
from nmt.base.links import METHODS, GoldLinks, WordPair
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.corpora.readers.request import Pair
from nmt.plots.weights import weights_of

CORPORA = "es", "hu", "ru", "hansards", "hansards-x10"
EFLOMAL = ["eflomal==2.0.0"]
CORES = tuple(sorted(os.sched_getaffinity(0)))

Links = list[set[WordPair]]  # for each pair


class Task(NamedTuple):
    pairs: list[Pair]
    gold: list[GoldLinks]  # of the first pairs


class Timed(NamedTuple):
    output: str
    cells: str  # of the table


def hansards(data: Path, parts: Iterable[str]) -> Task:
    folder = data / "hansards"
    pairs = [pair for part in parts for pair in read_pairs(Corpus(str(folder / part)), "en", "fr")]
    return Task(pairs, read_gold(folder / "gold-test.links", 1, pairs))


def task_named(name: str, data: Path) -> Task:
    if name.startswith("hansards"):
        pairs, gold = hansards(data, ["gold-test", "gold-dev", "train"])
        return Task(pairs * (10 if name == "hansards-x10" else 1), gold)
    folder = data / "xl-wa" / name
    pairs = list(read_pairs(Corpus(str(folder / f"pairs.en-{name}")), "en", name))
    return Task(pairs, read_gold(folder / "gold", 0, pairs))


def read_gold(path: Path, base: int, pairs: list[Pair]) -> list[GoldLinks]:
    file, size = GoldFile(path, base), len(path.read_text().splitlines())
    return [file.links(n, *(len(text.split()) for text in pair)) for n, pair in enumerate(pairs[:size])]


def parse_links(text: str, task: Task) -> Links:
    lines = text.splitlines()
    assert len(lines) == len(task.pairs), "every pair has a line"
    return [
        {(int(source), int(target)) for source, target in (link.split("-") for link in line.split())}
        for line in lines[: len(task.gold)]
    ]


def scored(links: Iterable[set[WordPair]], gold: list[GoldLinks]) -> str:
    score = AlignmentScore()
    for predicted, reference in zip(links, gold, strict=True):
        score.add(predicted, reference)
    return f"{score.precision:.1f} | {score.recall:.1f} | {score.error_rate:.2f}"


def timed(command: Command) -> Timed:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    finished = run(command, CORES)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Timed(
        finished.output, f"{finished.seconds:.1f} | {cpu_seconds:.1f} | {finished.peak_megabytes:,.0f}"
    )


def our_rows(task: Task, corpus: Path, with_first_run: bool) -> Iterator[str]:
    command: Command = [sys.executable, "-m", "nmt", "align", "--pairs", corpus, "--tokenized"]
    for name in ["nmt align, compiling its loops"] * with_first_run + ["nmt align"]:
        output, cells = timed(command)
        yield f"{name} | {scored(parse_links(output, task), task.gold)} | {cells}"


def eflomal_rows(task: Task, corpus: Path, environment: Path) -> Iterator[str]:
    """One run gives both directions."""
    files = corpus.with_suffix(".forward"), corpus.with_suffix(".reverse")
    program = install(environment, [EFLOMAL], CORES) / "bin/eflomal-align"
    cells = timed([program, "--overwrite", "-i", corpus, "-f", files[0], "-r", files[1]]).cells
    forward, reverse = (parse_links(file.read_text(), task) for file in files)
    rows = {
        "forward": forward,
        "reverse": reverse,
        "intersection": list(map(set.intersection, forward, reverse)),
        "union": list(map(set.union, forward, reverse)),
        "grow-diag-final-and": list(map(grow_diag_final_and, forward, reverse)),
    }
    for name, links in rows.items():
        yield f"eflomal, {name} | {scored(links, task.gold)} | {cells}"


def compare(data: Path, names: list[str], environment: Path | None) -> None:
    print(
        "| Corpus | Links | Precision | Recall | Error rate | Seconds | CPU seconds | Peak MB |\n"
        + "|---" * 8
        + "|"
    )
    for name in names:
        task = task_named(name, data)
        with tempfile.TemporaryDirectory() as folder:
            corpus = Path(folder) / "pairs.txt"
            with corpus.open("w", encoding="utf-8") as file:
                file.writelines(f"{source} ||| {target}\n" for source, target in task.pairs)
            rows = list(our_rows(task, corpus, with_first_run=name == names[0]))
            if environment and name != "hansards-x10":
                rows += eflomal_rows(task, corpus, environment)
        print(*(f"| {name} | {row} |" for row in rows), sep="\n", flush=True)


def score_network(data: Path, model: str, reverse: str | None) -> None:
    pairs, gold = hansards(data, ["gold-test"])
    translator, aligner = nmt.Translator.load(model), nmt.Aligner.load(model, reverse)
    attention = [weights_of(translator.inspect(*pair), "words", tokenized=True).attention for pair in pairs]
    # The last row and column are the end markers'.
    heaviest = [weights[:-1, :-1].argmax(axis=1).tolist() for weights in attention]
    rows = {
        "each target word's heaviest attention": [{(s, t) for t, s in enumerate(row)} for row in heaviest]
    }
    for method in METHODS:
        alignments = aligner.align_all(pairs, tokenized=True, method=method)
        rows[f"nmt align MODEL --method {method}"] = [alignment.word_pairs for alignment in alignments]
    print("| Links | Precision | Recall | Error rate |\n|---|---|---|---|")
    for name, links in rows.items():
        print(f"| {name} | {scored(links, gold)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument(
        "--eflomal",
        type=Path,
        default=Path(__file__).parent.parent / ".benchmark" / "eflomal",
        metavar="DIR",
        help="the virtual environment that eflomal is installed into (default: .benchmark/eflomal)",
    )
    parser.add_argument("--no-eflomal", action="store_true", help="measure nmt alone")
    parser.add_argument("--model")
    parser.add_argument("--reverse", metavar="MODEL")
    args = parser.parse_args()
    if args.model:
        score_network(args.data, args.model, args.reverse)
        return
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NMT_CACHE"] = cache  # so that the first run compiles
        compare(args.data, args.corpora, None if args.no_eflomal else args.eflomal)


if __name__ == "__main__":
    main()
