"""A parallel corpus, wherever and however it is stored. docs/corpora.md has the rules."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.delimited import read_table
from nmt.formats.prefix import find_sides, read_sides
from nmt.formats.request import Pair, Request

__all__ = ["Corpus", "Pair", "corpus_files", "fingerprint", "read_pairs", "read_table"]

HUB_PREFIX = "hf:"
# Module and function, imported on use: some bring in large libraries.
TEXT_TABLE = ("text_table", "read_text_table")
READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], ("json_lines", "read_json_lines")),
    **dict.fromkeys([".xliff", ".xlf", ".sdlxliff", ".mqxliff"], ("xliff", "read_xliff")),
    ".tmx": ("tmx", "read_tmx"),
    ".po": ("po", "read_catalogue"),
    ".parquet": ("arrow", "read_parquet"),
}
UNSUPPORTED = {
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "Save the sheet as CSV in UTF-8."),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"], "Unpack it first."),
    ".xml": "If it is TMX or XLIFF, end its name in .tmx or .xliff.",
    ".mo": "Use the PO file, which msgunfmt can restore.",
}


@dataclass(frozen=True)
class Corpus:
    """`location` is the prefix of two text files, one file with both sides, or `hf:NAME[:CONFIG]:SPLIT`."""

    location: str
    columns: tuple[str, str] | None = None  # names, or numbers from 1
    encoding: str | None = None


def read_pairs(
    corpus: Corpus, source_lang: str, target_lang: str, skipped: Counter[str] | None = None
) -> Iterator[Pair]:
    """Stream the pairs as they are written, including any with an empty side.

    What is not a pair at all, such as a fuzzy unit or a title row, is counted in `skipped` by reason.
    """
    request = Request(source_lang, target_lang, corpus.columns, corpus.encoding)
    pairs = _open(corpus.location, request)
    has_text = False
    try:
        for pair in pairs:
            yield pair
            if has_text := bool(pair.source.strip() and pair.target.strip()):
                break
        yield from pairs
    finally:
        if skipped is not None:
            skipped.update(request.skipped)
    if not has_text:
        reasons = ", ".join(f"{reason}: {count}" for reason, count in request.skipped.items())
        raise NmtError(
            f"{corpus.location} is empty: it holds no pair with text on both sides"
            f"{f' ({reasons})' if reasons else ''}. Give a corpus of sentences and their translations."
        )


def fingerprint(corpus: Corpus, source_lang: str, target_lang: str) -> str:
    """A hash of the content and of how it is read. It survives moving or touching the files."""
    request = Request(source_lang, target_lang, corpus.columns, corpus.encoding)
    digest = hashlib.sha256(repr((source_lang, target_lang, corpus.columns, corpus.encoding)).encode())
    if corpus.location.startswith(HUB_PREFIX):
        from nmt.formats.hub import hub_digest

        digest.update(hub_digest(corpus.location, request))
        return digest.hexdigest()
    for path in _files(corpus.location, request):
        digest.update(_format_suffix(path).encode() + _file_digest(path))
    return digest.hexdigest()


def corpus_files(corpus: Corpus, source_lang: str, target_lang: str) -> list[Path]:
    """The local files that `read_pairs` reads."""
    if corpus.location.startswith(HUB_PREFIX):
        return []
    return _files(corpus.location, Request(source_lang, target_lang, corpus.columns, corpus.encoding))


def _open(location: str, request: Request) -> Iterator[Pair]:
    if location.startswith(HUB_PREFIX):
        from nmt.formats.hub import read_hub

        return read_hub(location, request)
    files = _files(location, request)
    if len(files) == 2:
        return read_sides(files[0], files[1], request)
    return _reader_for(files[0])(files[0], request)


def _files(location: str, request: Request) -> list[Path]:
    """The one file that holds both sides, or the source's and the target's."""
    try:
        path = Path(location).expanduser()
        if path.exists() and not path.is_dir():
            return [path]
        return find_sides(path, request)
    except (OSError, RuntimeError) as error:  # no permission, too long a name, an unknown ~user
        raise NmtError(f"Cannot read {location}: {error}. Check the path.") from error


def _reader_for(path: Path) -> Callable[[Path, Request], Iterator[Pair]]:
    suffix = _format_suffix(path)
    if suffix in UNSUPPORTED:
        raise NmtError(f"{path}: a corpus cannot be a {suffix} file. {UNSUPPORTED[suffix]}")
    module, function = READERS.get(suffix, TEXT_TABLE)
    return getattr(import_module(f"nmt.formats.{module}"), function)


def _format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _file_digest(path: Path) -> bytes:
    if not path.is_file():
        raise NmtError(f"{path} can be read only once, and this command needs it twice. Save it to a file.")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise NmtError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
