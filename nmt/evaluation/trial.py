"""The test set, and how systems are tried on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from nmt.corpora.readers.corpus import Corpus
from nmt.search.search_options import SearchOptions


@dataclass(frozen=True)
class Trial:
    test: Corpus
    search: SearchOptions
    source_lang: str | None = None
    target_lang: str | None = None
    tokenize: str | None = None
    confidence: bool = False
    by_length: bool = False
    on_inputs: Callable[[Iterable[Path | None]], object] = (
        iter  # is told which files are read, before the long work
    )
