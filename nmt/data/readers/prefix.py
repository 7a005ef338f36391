"""Two text files, PREFIX.en and PREFIX.de, where line N of one translates line N of the other."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from nmt.data.languages import best_matches
from nmt.data.lines import read_lines
from nmt.data.readers.request import Pair, Request
from nmt.errors import NmtError


def find_side(prefix: Path, language: str) -> Path | None:
    """PREFIX.en or PREFIX.en.gz, or else the one file that spells the code otherwise (PREFIX.eng)."""
    for path in (Path(f"{prefix}.{language}"), Path(f"{prefix}.{language}.gz")):
        if path.exists():
            return path
    siblings = files_with_prefix(prefix)
    endings = [path.name.removeprefix(f"{prefix.name}.").removesuffix(".gz") for path in siblings]
    matches = best_matches(language, endings)
    return siblings[matches[0]] if len(matches) == 1 else None


def files_with_prefix(prefix: Path) -> list[Path]:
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
        surplus, has_text = 0, False
        for left, right in chain([(source, target)], lines):
            surplus += 1
            has_text = has_text or bool((left or right or "").strip())
        if has_text:
            source_count = paired if source is None else paired + surplus
            target_count = paired if target is None else paired + surplus
            raise NmtError(
                f"{source_path} has {source_count} lines but {target_path} has {target_count}. "
                "Each line of one must translate the same line of the other: look for a lost or split line."
            )
