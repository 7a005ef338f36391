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


def in_context(pair: Pair, context: str) -> Pair:
    """It is still two texts to all that unpack it. Only a memory asks for the `context_of` it."""
    if not context:
        return pair
    placed = _PairInContext(*pair)
    placed.context = context
    return placed


def context_of(pair: Pair) -> str:
    return pair.context if isinstance(pair, _PairInContext) else ""


@dataclass(frozen=True)
class Request:
    source_lang: str
    target_lang: str
    columns: tuple[str, str] | None = None
    encoding: Encodings = None
    # Readers count here what they pass over, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    on_file: Callable[[Path], object] | None = None  # is told of each file of a folder, before its pairs
    on_line: Callable[[int], object] = lambda line: None  # of a pair's line, unless each line is a pair
