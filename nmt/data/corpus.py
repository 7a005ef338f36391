"""A parallel corpus, wherever and however it is stored."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nmt.data.readers.prefix import find_side, read_sides
from nmt.data.readers.request import Pair, Request
from nmt.errors import NmtError

__all__ = ["Corpus", "Pair", "fingerprint", "read_pairs"]


@dataclass(frozen=True)
class Corpus:
    location: str
    columns: tuple[str, str] | None = None
    encoding: str | None = None


def read_pairs(
    corpus: Corpus, source_lang: str, target_lang: str, skipped: Counter[str] | None = None
) -> Iterator[Pair]:
    request = Request(source_lang, target_lang, corpus.columns, corpus.encoding)
    source, target = _files(corpus, source_lang, target_lang)
    return read_sides(source, target, request)


def fingerprint(corpus: Corpus, source_lang: str, target_lang: str) -> str:
    digest = hashlib.sha256(repr((source_lang, target_lang, corpus.columns, corpus.encoding)).encode())
    for path in _files(corpus, source_lang, target_lang):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _files(corpus: Corpus, source_lang: str, target_lang: str) -> list[Path]:
    files = []
    for language in (source_lang, target_lang):
        if (path := find_side(Path(corpus.location), language)) is None:
            raise NmtError(f"There is no {corpus.location}.{language}. Check the path.")
        files.append(path)
    return files
