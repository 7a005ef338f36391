"""A parallel corpus, wherever and however it is stored. docs/corpora.md has the rules."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.base.encodings import STANDARD_INPUT, Encodings, encoding_of
from nmt.base.errors import NmtError, OtherLanguages
from nmt.base.messages import warn
from nmt.corpora.readers.file_tree import declared_languages, named_for_others, visible_files
from nmt.corpora.readers.prefix import find_sides, has_sides, read_sides
from nmt.corpora.readers.request import Pair, Request
from nmt.text.languages import primary_language, suits

if TYPE_CHECKING:
    from nmt.corpora.readers.by_key import Couple

HUB_PREFIX = "hf:"
MAX_NAMED = 3  # files in one warning
# Module and function, imported on use: some bring in large libraries.
TEXT_TABLE = ("text_table", "read_text_table")
READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], ("json_lines", "read_json_lines")),
    **dict.fromkeys([".xliff", ".xlf", ".sdlxliff", ".mqxliff"], ("bilingual", "read_xliff")),
    ".tmx": ("bilingual", "read_tmx"),
    **dict.fromkeys([".po", ".pot", ".mo"], ("bilingual", "read_catalogue")),
    **dict.fromkeys([".ts", ".xcstrings"], ("by_key", "read_side_by_side")),
    ".parquet": ("arrow", "read_parquet"),
}
# A folder's .txt, .json and .pot files are far more often notes, settings and templates than corpora.
BILINGUAL = {*READERS, ".tsv", ".csv"} - {".json", ".pot", ".ts", ".xcstrings"}
GETTEXT = ".po", ".mo"
TABLES = {".tsv", ".csv", ".jsonl", ".ndjson", ".parquet"}  # they need not say what their languages are
ONE_LANGUAGE = "For an app's strings, name the folder that holds both languages."
UNSUPPORTED = {
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "Save the sheet as CSV in UTF-8."),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"], "Unpack it first."),
    **dict.fromkeys([".arb", ".strings", ".properties", ".yml", ".yaml"], ONE_LANGUAGE),
    ".xml": f"If it is TMX or XLIFF, end its name in .tmx or .xliff. {ONE_LANGUAGE}",
}


@dataclass(frozen=True)
class Corpus:
    """`location` is a prefix of two text files, a bilingual file or a folder of them, or `hf:NAME:SPLIT`."""

    location: str
    columns: tuple[str, str] | None = None  # names, or numbers from 1
    encoding: Encodings = None


class _CorpusFiles(NamedTuple):
    paths: list[Path]  # one with both sides, the source's and the target's, or the bilingual ones of a folder
    folder: Path | None = None
    others: int = 0  # the folder's files of other kinds
    couples: Sequence["Couple"] = ()  # the folder's files that are paired by key

    def all_paths(self) -> list[Path]:
        return list(dict.fromkeys(chain(self.paths, *(couple.files() for couple in self.couples))))


def read_pairs(
    corpus: Corpus,
    source_lang: str,
    target_lang: str,
    skipped: Counter[str] | None = None,
    may_be_empty: bool = False,
    on_file: Callable[[Path], object] = lambda path: None,
    on_line: Callable[[int], object] = lambda line: None,
) -> Iterator[Pair]:
    """Stream the pairs as they are written, including any with an empty side.

    What is not a pair at all, such as a fuzzy unit or a title row, is counted in `skipped` by reason.
    """
    request = Request(source_lang, target_lang, corpus.columns, corpus.encoding, Counter(), on_file, on_line)
    try:
        has_text = yield from _noting_text(_open(corpus.location, request))
    finally:
        if skipped is not None:
            skipped.update(request.skipped)
    if not has_text and not may_be_empty:
        raise empty_corpus(corpus.location, request.skipped)


def empty_corpus(location: str, skipped: Counter[str]) -> NmtError:
    reasons = ", ".join(f"{reason}: {count}" for reason, count in skipped.items())
    return NmtError(
        f"{location} is empty: it holds no pair with text on both sides"
        f"{f' ({reasons})' if reasons else ''}. Give a corpus of sentences and their translations."
    )


def fingerprint(corpus: Corpus, source_lang: str, target_lang: str) -> str:
    """A hash of the content and of how it is read. It survives moving or touching the files."""
    request = Request(source_lang, target_lang, corpus.columns, corpus.encoding)
    digest = hashlib.sha256(repr((source_lang, target_lang, corpus.columns)).encode())
    if corpus.location.startswith(HUB_PREFIX):
        from nmt.corpora.readers.hub import hub_digest

        digest.update(hub_digest(corpus.location, request))
        return digest.hexdigest()
    files = _files(corpus.location, request)
    for path in files.all_paths():
        # In a folder, a catalogue's path may be all that says its language.
        name = str(path.relative_to(files.folder)) if files.folder else format_suffix(path)
        digest.update(repr((name, encoding_of(path, corpus.encoding), files.others)).encode())
        if not files.folder or os.access(path, os.R_OK):  # reading will tell whether the file matters
            digest.update(_file_digest(path))
    return digest.hexdigest()


def corpus_files(corpus: Corpus, source_lang: str, target_lang: str) -> list[Path]:
    """Every local file that `read_pairs` may read."""
    if corpus.location.startswith(HUB_PREFIX):
        name = os.path.expanduser(corpus.location.split(":")[1])  # noqa: PTH111
        return visible_files(Path(name)) if name and Path(name).is_dir() else []
    return _files(corpus.location, Request(source_lang, target_lang)).all_paths()


def _open(location: str, request: Request) -> Iterator[Pair]:
    if location.startswith(HUB_PREFIX):
        from nmt.corpora.readers.hub import read_hub

        return read_hub(location, request)
    files = _files(location, request)
    if files.folder:
        return _read_folder(files, files.folder, request)
    if len(files.paths) == 2:
        return read_sides(files.paths[0], files.paths[1], request)
    return _reader_for(files.paths[0])(files.paths[0], request)


def _files(location: str, request: Request) -> _CorpusFiles:
    try:
        path = Path(location).expanduser()
        if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
            return _CorpusFiles([path])
        # Beside train.en and train.de, `train` is their prefix and `train/` is the folder.
        if path.is_dir() and (location.endswith("/") or not has_sides(path, request)):
            files = _in_folder(path, request)
            if files.paths or files.couples:
                return files
        return _CorpusFiles(find_sides(path, request))
    except (OSError, RuntimeError) as error:  # no permission, too long a name, an unknown ~user
        raise NmtError(f"Cannot read {location}: {error}. Check the path.") from error


def _in_folder(folder: Path, request: Request) -> _CorpusFiles:
    from nmt.corpora.readers.by_key import couples_among

    found = visible_files(folder)
    bilingual = [path for path in found if format_suffix(path) in BILINGUAL and not _is_spare(path, request)]
    couples = couples_among(found, folder, request)
    return _CorpusFiles(bilingual, folder, len(set(found) - {*bilingual, *chain(*couples)}), couples)


def _is_spare(path: Path, request: Request) -> bool:
    """A .mo file beside its PO file, or one of /usr/share/locale's thousands for other languages."""
    if path.suffix != ".mo":
        return False
    language = path.parent.parent.name if path.parent.name.startswith("LC_") else None
    return path.with_suffix(".po").exists() or not any(suits(one, language) for one in request.languages)


def _read_folder(files: _CorpusFiles, folder: Path, request: Request) -> Iterator[Pair]:
    from nmt.corpora.readers.bilingual import foreign_catalogues
    from nmt.corpora.readers.by_key import read_couple

    if files.others:
        request.skipped["files of other kinds"] += files.others
    foreign = foreign_catalogues([path for path in files.paths if format_suffix(path) in GETTEXT], request)
    misnamed = named_for_others(files.paths, folder, request.languages)
    foreign |= {path for path in misnamed if not _declared(path)}
    for path in files.paths:
        if path in foreign:
            continue
        request.on_file(path.relative_to(folder))
        own = replace(request, skipped=Counter())  # the units of a file for other languages are not counted
        try:
            is_blank = path.is_file() and not path.stat().st_size
            if is_blank or not (yield from _noting_text(_reader_for(path)(path, own))):
                own.skipped["files with no translation"] += 1
            request.skipped.update(own.skipped)
        except NmtError as error:
            declared, wanted = _declared(path), set(map(primary_language, request.languages))
            if not isinstance(error, OtherLanguages) and (declared <= wanted or wanted <= declared):
                raise
            foreign.add(path)
    for couple in files.couples:
        request.on_file(couple.target.relative_to(folder))
        try:
            yield from read_couple(couple, request)
        except OtherLanguages:
            foreign.add(couple.target)
    if foreign:  # named, because a wrong header is common
        request.skipped["files for other languages"] += len(foreign)
        names = ", ".join(map(str, sorted(foreign)[:MAX_NAMED]))
        more = f" and {len(foreign) - MAX_NAMED:,} more" if len(foreign) > MAX_NAMED else ""
        warn(
            f"By their names or their headers, these are for other languages, and are left out: {names}{more}"
        )


def _declared(path: Path) -> set[str]:
    found = declared_languages(path) if format_suffix(path) not in TABLES else []
    return set(map(primary_language, found[:1] if format_suffix(path) in GETTEXT else found))


def _noting_text(pairs: Iterator[Pair]) -> Generator[Pair, None, bool]:
    """Pass the pairs on, and return whether any had text on both sides."""
    for pair in pairs:
        yield pair
        if pair.source.strip() and pair.target.strip():
            yield from pairs
            return True
    return False


def _reader_for(path: Path) -> Callable[[Path, Request], Iterator[Pair]]:
    suffix = format_suffix(path)
    if suffix in UNSUPPORTED:
        raise NmtError(f"{path}: a corpus cannot be a {suffix} file. {UNSUPPORTED[suffix]}")
    module, function = READERS.get(suffix, TEXT_TABLE)
    return getattr(import_module(f"nmt.corpora.readers.{module}"), function)


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _file_digest(path: Path) -> bytes:
    if not path.is_file():
        raise NmtError(f"{path} can be read only once, and this command needs it twice. Save it to a file.")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise NmtError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
