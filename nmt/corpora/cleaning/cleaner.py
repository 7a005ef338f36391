"""Sorting a corpus into the pairs to keep, and the pairs to drop with their reasons."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nmt.base.errors import NmtError
from nmt.corpora.cleaning.checks import (
    GivenCorpus,
    PlacedPair,
    placed_pairs,
    warn_of_shifts,
    warn_of_swapped_sides,
)
from nmt.corpora.cleaning.mismatches import misaligned_pairs
from nmt.corpora.cleaning.shifts import find_shifts
from nmt.corpora.cleaning.stray_text import FEWEST_LETTERS, in_stray_script, untranslated_pairs
from nmt.corpora.cleaning.swaps import swapped_pairs
from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.readers.corpus import Corpus
from nmt.corpora.splitting import new_sides, written_together
from nmt.text.languages import primary_language

KEPT = "train"
DROPPED = "dropped.txt"  # as .tsv, it would be taken for the corpus by whoever trains on the whole folder


class Cleaned(NamedTuple):
    kept: int
    dropped: Counter[str]  # by reason
    skipped: Counter[str]  # what was not a pair


def clean_corpus(corpus: Corpus, languages: tuple[str, str], out: Path, threads: int = 1) -> Cleaned:
    """It writes only new files."""
    paths = [*new_sides(out / KEPT, *languages), out / DROPPED]
    if paths[-1].exists():
        raise NmtError(f"{paths[-1]} already exists. Give another --out, or remove the old files.")
    skipped: Counter[str] = Counter()
    pairs = list(placed_pairs(corpus, languages, skipped))
    whole = [pair for pair in pairs if pair.is_whole]
    given = GivenCorpus(corpus, languages, Texts.of([pair[:2] for pair in whole], skipped, SIDES))
    given.places = [pair.place for pair in whole]
    found = iter(reasons_to_drop(given, threads))
    reasons = [next(found) if pair.is_whole else "empty" for pair in pairs]
    dropped = Counter(filter(None, reasons))
    if dropped.total() == len(pairs):
        raise NmtError(
            f"No pair of {corpus.location} would be left: most are {dropped.most_common(1)[0][0]}. "
            "Check its files, and --columns."
        )
    _write(pairs, reasons, paths)
    return Cleaned(len(pairs) - dropped.total(), dropped, skipped)


def reasons_to_drop(given: GivenCorpus, threads: int = 1) -> list[str]:
    """For each row, the first that holds, or nothing. Each test learns only from the rows that are left."""
    reasons = np.full(len(given.texts), "", object)
    warn_of_shifts(given, shifts := find_shifts(given.texts))
    for rows, _ in shifts:
        reasons[rows] = "shifted"

    def wrong_script(sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
        return in_stray_script(sources, targets) | in_stray_script(targets, sources)

    def swapped(sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
        found = swapped_pairs((sources, targets), given.languages)
        if not found.all():
            return found
        warn_of_swapped_sides(given)  # its pairs are sound, so they stay
        return ~found

    tests = {
        "empty": _wordless,
        "untranslated": untranslated_pairs,
        "swapped": swapped,
        "wrong script": wrong_script,
        "misaligned": lambda sources, targets: misaligned_pairs(sources, targets, threads),
    }
    if len(set(map(primary_language, given.languages))) == 1:  # as from en-US to en-GB
        del tests["untranslated"], tests["swapped"]
    sources, targets = (np.array(given.texts.side(side), object) for side in SIDES)
    for reason, test in tests.items():
        if len(left := np.flatnonzero(reasons == "")):
            reasons[left[test(sources[left].tolist(), targets[left].tolist())]] = reason
    return reasons.tolist()


def _wordless(sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """Only signs, such as a question mark for a missing translation, where the other side has words."""
    lengths = np.array([[sum(map(str.isalnum, text)) for text in side] for side in (sources, targets)])
    return (lengths.min(axis=0) == 0) & (lengths.max(axis=0) >= FEWEST_LETTERS)


def _write(pairs: list[PlacedPair], reasons: list[str], paths: list[Path]) -> None:
    in_folder = pairs[0].place.file is not None
    with written_together(paths) as (sources, targets, dropped):
        print(*["file"] * in_folder, "line", "reason", "source", "target", sep="\t", file=dropped)
        for (source, target, (file, line)), reason in zip(pairs, reasons, strict=True):
            if reason:
                cells = [*[str(file)] * in_folder, str(line), reason, source, target]
                print(*map(_as_text, cells), sep="\t", file=dropped)
            else:
                sources.write(f"{source}\n")
                targets.write(f"{target}\n")


def _as_text(cell: str) -> str:
    """A space keeps a spreadsheet from seeing a formula or a quoted cell, and reading a corpus removes it."""
    return f" {cell}" if cell.startswith(tuple('=+-@"')) else cell
