"""A corpus as the checks take it, with the place of each pair in the user's files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nmt.data.corpus_cache import Texts
from nmt.formats.corpus import HUB_PREFIX, Corpus, read_pairs
from nmt.tokenizing.normalize import normalize


class Place(NamedTuple):
    file: Path | None  # within a folder
    line: int  # or the row, where there are no lines

    def __str__(self) -> str:
        return f"line {self.line}" + (f" of {self.file}" if self.file else "")


class PlacedPair(NamedTuple):
    source: str
    target: str
    place: Place

    @property
    def is_whole(self) -> bool:
        return bool(self.source.strip() and self.target.strip())


@dataclass
class GivenCorpus:
    corpus: Corpus
    languages: tuple[str, str]
    texts: Texts

    @cached_property
    def places(self) -> list[Place]:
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
        yield PlacedPair(normalize(pair.source), normalize(pair.target), Place(file, line))
