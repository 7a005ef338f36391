"""Score a phrase-based system, and any models of ours, on one test set.

    python benchmarks/compare_phrase_based.py sorbian/train sorbian/dev -s de -t hsb --models runs/de-hsb

The peer is Thot, from sil-machine: an HMM's links, the weights that it comes with, and no tuning. It learns
from lower-cased words, and its own truecaser puts the case back. The first run installs it.
"""

import argparse
import os
import resource
import tempfile
from itertools import islice
from pathlib import Path

from benchmarking.bench import DRIVERS
from benchmarking.environments import THOT, install
from benchmarking.processes import run
from sacrebleu.metrics import BLEU, CHRF

import nmt
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.text.tokenizer import normalize

CORES = tuple(sorted(os.sched_getaffinity(0)))

Pairs = list[tuple[str, str]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", help="a corpus, as for nmt train")
    parser.add_argument("test", help="the corpus to score on")
    parser.add_argument("-s", "--source-lang", required=True)
    parser.add_argument("-t", "--target-lang", required=True)
    parser.add_argument("--models", nargs="+", type=Path, default=[], help="ours, to score beside it")
    parser.add_argument("--pairs", type=int, help="train on only the first so many")
    parser.add_argument("--lines", type=int, help="score only the first so many")
    parser.add_argument(
        "--keep",
        type=Path,
        default=Path(__file__).parent.parent / ".benchmark",
        help="where the peer is installed (default: .benchmark)",
    )
    return parser.parse_args()


def read(location: str, args: argparse.Namespace, count: int | None) -> Pairs:
    found = read_pairs(Corpus(location), args.source_lang, args.target_lang)
    pairs = ((normalize(source), normalize(target)) for source, target in found)
    return list(islice(filter(all, pairs), count))


def cpu_minutes() -> float:
    """Of the processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) / 60


def translate_with_thot(python: Path, train: Pairs, test: Pairs) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="nmt-thot-") as name:
        for split, pairs in ("train", train), ("test", test):
            for side, lines in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
                Path(name, f"{split}.{side}").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        run([python, DRIVERS / "run_thot.py", name], CORES)
        return Path(name, "test.output").read_text("utf-8").split("\n")[:-1]


def print_row(name: str, outputs: list[str], test: Pairs) -> None:
    references = [[target for _, target in test]]
    scores = (one.corpus_score(outputs, references).score for one in (BLEU(), BLEU(lowercase=True), CHRF()))
    print(f"| {name} | {' | '.join(f'{score:.1f}' for score in scores)} |", flush=True)


def main(args: argparse.Namespace) -> None:
    train, test = read(args.train, args, args.pairs), read(args.test, args, args.lines)
    python = install(args.keep.resolve() / "thot", [THOT], CORES) / "bin/python"
    before = cpu_minutes()
    outputs = translate_with_thot(python, train, test)
    print(f"| On {len(test):,} lines | BLEU | Lower-cased | chrF |\n|---|---|---|---|")
    print_row(f"Thot, {len(train):,} pairs, {cpu_minutes() - before:.1f} CPU minutes", outputs, test)
    for model in args.models:
        results = nmt.Translator.load(model).translate_all([source for source, _ in test])
        print_row(str(model), [result.text for result in results], test)


if __name__ == "__main__":
    main(parse_arguments())
