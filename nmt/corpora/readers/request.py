"""What every reader is asked, and what it gives back."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import Encodings


class Pair(NamedTuple):
    source: str
    target: str


class _PairInContext(Pair):
    context: str
    tagged: Pair | None


def in_context(pair: Pair, context: str, tagged: Pair | None = None) -> Pair:
    """It is still two texts to all that unpack it. Only a memory asks for the rest."""
    if not context and not tagged:
        return pair
    placed = _PairInContext(*pair)
    placed.context, placed.tagged = context, tagged
    return placed


def context_of(pair: Pair) -> str:
    return pair.context if isinstance(pair, _PairInContext) else ""


def with_tags(pair: Pair) -> Pair | None:
    """The pair with the inline codes of its XLIFF or TMX file, if its plain text lacks any."""
    return pair.tagged if isinstance(pair, _PairInContext) else None


@dataclass(frozen=True)
class Request:
    source_lang: str
    target_lang: str
    columns: tuple[str, str] | None = None
    encoding: Encodings = None
    # Readers count here what they pass over, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    on_file: Callable[[Path], object] = lambda path: None  # is told of a folder's file, before its pairs
    on_line: Callable[[int], object] = lambda line: None  # of a pair's line, unless each line is a pair

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang
