"""The warnings before training: shifted sides, swapped sides, and the same text on both."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nmt.base.messages import warn
from nmt.corpora.cleaning.shifts import Shift, find_shifts
from nmt.corpora.cleaning.stray_text import untranslated_pairs
from nmt.corpora.cleaning.swaps import runs_against, sample_of, swapped_pairs
from nmt.corpora.corpus_cache import Texts
from nmt.corpora.readers.corpus import HUB_PREFIX, Corpus, read_pairs
from nmt.text.languages import language_name, primary_language
from nmt.text.tokenizer import normalize

FEWEST_PAIRS = 20
SOME_SWAPPED, SOME_UNTRANSLATED = 0.01, 0.05  # shares of a corpus
FEWEST_FAULTY = 10  # pairs
MOST_SHIFTS = 3  # that are named


class LinePlace(NamedTuple):
    file: Path | None  # within a folder
    line: int  # or the row, where there are no lines

    def __str__(self) -> str:
        return f"line {self.line}" + (f" of {self.file}" if self.file else "")


class PlacedPair(NamedTuple):
    source: str
    target: str
    place: LinePlace

    @property
    def is_whole(self) -> bool:
        return bool(self.source.strip() and self.target.strip())


@dataclass
class GivenCorpus:
    """A corpus as the checks take it, with the place of each pair in the user's files."""

    corpus: Corpus
    languages: tuple[str, str]
    texts: Texts

    @cached_property
    def places(self) -> list[LinePlace]:
        """For each row of `texts`. The cache does not hold them, so only a warning reads the files again."""
        return [pair.place for pair in placed_pairs(self.corpus, self.languages) if pair.is_whole]


def placed_pairs(
    corpus: Corpus, languages: tuple[str, str], skipped: Counter[str] | None = None
) -> Iterator[PlacedPair]:
    """Normalised, and including any with an empty side."""
    file: Path | None = None
    line = 0

    def on_file(path: Path) -> None:
        nonlocal file, line
        file, line = path, 0

    def on_line(number: int) -> None:
        nonlocal line
        if not corpus.location.startswith(HUB_PREFIX):  # a split may span several files
            line = number - 1

    for pair in read_pairs(corpus, *languages, skipped, on_file=on_file, on_line=on_line):
        line += 1
        yield PlacedPair(normalize(pair.source), normalize(pair.target), LinePlace(file, line))


def warn_of_faults(corpora: Sequence[GivenCorpus]) -> None:
    """Each by itself, and against the first sound one that has the same two languages."""
    references: dict[frozenset[str], GivenCorpus] = {}
    for given in corpora:
        if len(given.texts) < FEWEST_PAIRS:
            continue
        warn_of_shifts(given, find_shifts(given.texts))
        languages = frozenset(map(primary_language, given.languages))
        if len(languages) == 2 and not _warn_of_copies(given) and not _warn_of_swaps(given):
            _warn_if_opposed(given, references.setdefault(languages, given))


def warn_of_shifts(given: GivenCorpus, shifts: list[Shift]) -> None:
    name, (source, target) = given.corpus.location, map(language_name, given.languages)
    for rows, offset in shifts[:MOST_SHIFTS]:
        end = "the end" if rows.stop == len(given.texts) else given.places[rows[-1]]
        distance = f"{abs(offset)} line{'s' * (abs(offset) > 1)} {'after' if offset > 0 else 'before'}"
        warn(
            f"The sides of {name} are shifted from about {given.places[rows[0]]} to {end}: the {target} "
            f"stands {distance} its {source}. Look for a lost, added or split line where that begins."
        )
    if len(shifts) > MOST_SHIFTS:
        warn(f"{name} has {len(shifts) - MOST_SHIFTS:,} more shifted stretches. nmt clean drops them all.")


def warn_of_swapped_sides(given: GivenCorpus) -> None:
    source, target = map(language_name, given.languages)
    warn(
        f"The sides of {given.corpus.location} seem swapped: the source looks like {target}, and the target "
        f"like {source}. Exchange the names of the two files, or for a table give --columns, such as 2,1."
    )


def _warn_of_copies(given: GivenCorpus) -> bool:
    """Returns whether they are most of the corpus, whose direction then cannot be told."""
    name, (sources, targets) = given.corpus.location, sample_of(given.texts)
    if sources == targets:
        warn(f"{name} has the same text on both sides. Check its files, or --columns.")
        return True
    copies = untranslated_pairs(sources, targets)
    if copies.mean() >= SOME_UNTRANSLATED and copies.sum() >= FEWEST_FAULTY:
        warn(f"About {copies.mean():.0%} of {name} has the same text on both sides. nmt clean drops that.")
    return copies.mean() > 0.5


def _warn_of_swaps(given: GivenCorpus) -> bool:
    """Returns whether there are any. A sample decides whether every pair is looked at."""
    swapped = swapped_pairs(sample_of(given.texts), given.languages)
    if swapped.all():
        warn_of_swapped_sides(given)
        return True
    if swapped.mean() < SOME_SWAPPED or swapped.sum() < FEWEST_FAULTY:
        return False
    sides = given.texts.side("source"), given.texts.side("target")
    if len(rows := np.flatnonzero(swapped_pairs(sides, given.languages))):
        warn(
            f"{len(rows):,} pairs of {given.corpus.location} seem to have their sides swapped, from "
            f"{given.places[rows[0]]} to {given.places[rows[-1]]}. Turn them round, or use nmt clean."
        )
    return True


def _warn_if_opposed(given: GivenCorpus, reference: GivenCorpus) -> None:
    if given is reference:
        return
    is_alike = primary_language(given.languages[0]) == primary_language(reference.languages[0])
    if runs_against(given.texts, reference.texts if is_alike else reference.texts.swapped()):
        source, target = map(language_name, given.languages)
        warn(
            f"The sides of {given.corpus.location} or of {reference.corpus.location} seem swapped: "
            f"what one has as {source}, the other has as {target}. Check their files, or --columns."
        )
