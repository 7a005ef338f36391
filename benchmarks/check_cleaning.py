"""Spoil real corpora in known ways, and count what `nmt clean` drops and where a shift is found to begin."""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np

from nmt.corpora.cleaning.checks import GivenCorpus, placed_pairs
from nmt.corpora.cleaning.cleaner import reasons_to_drop
from nmt.corpora.cleaning.shifts import REACH, find_shifts
from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.readers.corpus import Corpus

Pairs = list[tuple[str, str]]

CORPORA = {
    "multi30k/train": ("en", "de"),
    "sorbian/lower/train": ("de", "dsb"),
    "sorbian/upper/train": ("de", "hsb"),
    "chren/train": ("chr", "en"),
    "kyoto/train": ("ja", "en"),
    "tatoeba/kor.txt": ("en", "ko"),
    "python-docs/train": ("en", "es"),
}
SHIFT_TRIALS, SHIFT_PAIRS = 20, 5000


def shuffled(pairs: Pairs, share: float, random: np.random.Generator) -> tuple[Pairs, np.ndarray]:
    """That share of the pairs pass their targets round. Also gives which are then no pair of the corpus."""
    rows, spoilt, sound = random.permutation(len(pairs))[: int(share * len(pairs))], list(pairs), set(pairs)
    for row, other in zip(rows, np.roll(rows, 1), strict=True):
        spoilt[row] = pairs[row][0], pairs[other][1]
    return spoilt, np.array([pair not in sound for pair in spoilt])


def cleaning(pairs: Pairs, name: str, share: float, random: np.random.Generator) -> str:
    spoilt, is_wrong = shuffled(pairs, share, random)
    given, started = (
        GivenCorpus(Corpus(name), CORPORA[name], Texts.of(spoilt, Counter(), SIDES)),
        time.process_time(),
    )
    dropped = np.array(reasons_to_drop(given)) != ""
    found = f"finds {dropped[is_wrong].mean():.1%}, " if share else ""
    seconds = time.process_time() - started
    return (
        f"{share:.0%} shuffled: {found}drops {dropped[~is_wrong].mean():.2%} of the rest, {seconds:.0f} CPU s"
    )


def shifting(pairs: Pairs, random: np.random.Generator) -> str:
    """One side loses from one to five lines, at a random place."""
    errors = []
    for _ in range(SHIFT_TRIALS):
        sides = list(map(list, zip(*pairs[:SHIFT_PAIRS], strict=True)))
        side, lost, start = (int(random.integers(*span)) for span in ((2,), (1, 6), (len(sides[0]) - 200,)))
        del sides[side][start : start + lost]
        shifts = find_shifts(Texts.of(list(zip(*sides, strict=False)), Counter(), SIDES))
        if [shift.offset for shift in shifts] == [-lost if side else lost]:
            errors.append(abs(shifts[0].rows.start - start))
    exact, near = errors.count(0), sum(error <= REACH for error in errors)
    return (
        f"of {SHIFT_TRIALS} shifts, finds {len(errors)}: {exact} at their line, {near} within {REACH} lines"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--shares", nargs="*", type=float, default=[0, 0.1, 0.3], help="of pairs to shuffle")
    parser.add_argument("--pairs", type=int, default=30_000, help="the most to take of each (default: 30000)")
    args = parser.parse_args()
    for name in args.corpora:
        read = placed_pairs(Corpus(str(args.data / name)), CORPORA[name])
        pairs = [(pair.source, pair.target) for pair in read if pair.is_whole][: args.pairs]
        print(f"{name}, {len(pairs):,} pairs\n  {shifting(pairs, np.random.default_rng(7))}", flush=True)
        for share in args.shares:
            print(f"  {cleaning(pairs, name, share, np.random.default_rng(7))}", flush=True)


if __name__ == "__main__":
    main()
