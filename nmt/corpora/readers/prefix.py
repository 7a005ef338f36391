"""Two text files, PREFIX.en and PREFIX.de, where line N of one translates line N of the other."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from nmt.base.errors import NmtError
from nmt.base.lines import read_lines
from nmt.corpora.readers.request import Pair, Request
from nmt.text.languages import best_matches, is_language_code, primary_language


def find_sides(prefix: Path, request: Request) -> list[Path]:
    """The source's file and the target's."""
    source, target = _find_side(prefix, request.source_lang), _find_side(prefix, request.target_lang)
    if source is None or target is None:
        raise NmtError(_explain_missing(prefix, request, source or target))
    if source == target:
        raise NmtError(f"{source} would be both the source and the target. Give -s and -t different codes.")
    return [source, target]


def has_sides(prefix: Path, request: Request) -> bool:
    return all(_find_side(prefix, language) for language in (request.source_lang, request.target_lang))


def languages_of(prefix: Path) -> list[str]:
    """The codes that its files end in."""
    return [ending for ending in _endings(prefix) if is_language_code(ending)]


def _explain_missing(prefix: Path, request: Request, found: Path | None) -> str:
    source, target = f"{prefix}.{request.source_lang}", f"{prefix}.{request.target_lang}"
    if found:
        missing = target if found == _find_side(prefix, request.source_lang) else source
        problem = f"There is {found} but no {missing}."
    elif prefix.is_dir():
        return (
            f"{prefix} is a folder with no PO, XLIFF, TMX, TSV, CSV, JSON Lines or Parquet file, and no "
            f"app's strings in both {request.source_lang} and {request.target_lang}. Name a file "
            f"in it, or a prefix such as {prefix / 'train'} for train.{request.source_lang} and "
            f"train.{request.target_lang}, or hf:{prefix}:train for a data set."
        )
    else:
        problem = f"There is no file {prefix}, nor {source} and {target}."
    others = ", ".join(path.name for path in _files_with_prefix(prefix)[:10] if path != found)
    return f"{problem} Check the path and the language codes{f'; there is {others}' if others else ''}."


def _find_side(prefix: Path, language: str) -> Path | None:
    """PREFIX.en or PREFIX.en.gz, or else the one file that spells the code otherwise (PREFIX.eng)."""
    for path in (Path(f"{prefix}.{language}"), Path(f"{prefix}.{language}.gz")):
        if path.exists():
            return path
    endings = _endings(prefix)
    # A user who gives train.zh as zh-Hant knows its script.
    bare = [number for number, ending in enumerate(endings) if ending == primary_language(language)]
    matches = best_matches(language, endings) or bare
    return _files_with_prefix(prefix)[matches[0]] if len(matches) == 1 else None


def _endings(prefix: Path) -> list[str]:
    return [
        path.name.removeprefix(f"{prefix.name}.").removesuffix(".gz") for path in _files_with_prefix(prefix)
    ]


def _files_with_prefix(prefix: Path) -> list[Path]:
    if not prefix.parent.is_dir():
        return []
    # No glob, since brackets in a name are not a pattern.
    return sorted(path for path in prefix.parent.iterdir() if path.name.startswith(f"{prefix.name}."))


def read_sides(source_path: Path, target_path: Path, request: Request) -> Iterator[Pair]:
    lines = zip_longest(read_lines(source_path, request.encoding), read_lines(target_path, request.encoding))
    for paired, (source, target) in enumerate(lines):
        if source is not None and target is not None:
            yield Pair(source, target)
            continue
        # Blank lines at the end of the longer file shift nothing.
        is_blank = [not (left or right or "").strip() for left, right in chain([(source, target)], lines)]
        if not all(is_blank):
            source_count = paired if source is None else paired + len(is_blank)
            target_count = paired if target is None else paired + len(is_blank)
            raise NmtError(
                f"{source_path} has {source_count} lines but {target_path} has {target_count}. "
                "Each line of one must translate the same line of the other: look for a lost or split line."
            )
