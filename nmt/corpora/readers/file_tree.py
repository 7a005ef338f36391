"""A folder's files, and which of them are for other languages."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nmt.base.encodings import marked_encoding
from nmt.base.errors import NmtError
from nmt.base.lines import read_blocks
from nmt.base.messages import warn
from nmt.text.languages import is_language_code, primary_language

CODE_IN_NAME = re.compile(r"(?<![A-Za-z])[a-z]{2}([_-][A-Z][A-Za-z]{1,3})?(?![A-Za-z])")
# In the header of a PO file, or in an attribute of XLIFF or TMX.
DECLARED = re.compile(r"""(?:(?<![\w-])Language: *|(?:-language|[gc]Lang|\blang)=["'])([\w-]+)""")


def visible_files(folder: Path) -> list[Path]:
    """At any depth, by name, and without hidden files. A folder that links lead to is entered once."""
    files, roots, seen = [], [folder], set(folder.resolve().parents)
    for root in roots:  # links wait at the end, so that a folder is found under its own name if it can be
        walk = os.walk(root, onerror=lambda error: warn(f"Left out a folder: {error}"))
        for parent, folders, names in walk:
            if (real := Path(parent).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            roots += filter(Path.is_symlink, (Path(parent, name) for name in folders))
            files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def named_for_others(paths: Sequence[Path], folder: Path, languages: Collection[str]) -> set[Path]:
    """Such as pl.tsv beside fr.tsv, and pl/a.tsv beside fr/b.tsv. Alone, it.tsv may be about anything."""
    rivals = defaultdict[object, set[str]](set)
    for path in paths:
        for place, language in _codes_in(path.relative_to(folder)):
            rivals[place].add(language)
    wanted = set(map(primary_language, languages))
    return {
        path
        for path in paths
        for place, language in _codes_in(path.relative_to(folder))
        if language not in wanted and rivals[place] & wanted
    }


def _codes_in(path: Path) -> Iterator[tuple[object, str]]:
    """Each language, with the place where the path names it."""
    for depth, name in enumerate(path.parts):
        for code in CODE_IN_NAME.finditer(name):
            if is_language_code(code[0]):
                place = path.parts[:depth], name[: code.start()], name[code.end() :]
                yield place, primary_language(code[0])


def declared_languages(path: Path) -> list[str]:
    """Those that the start of a file names, even if it is too malformed to be read."""
    with suppress(NmtError):
        start = next(read_blocks(path), b"")
        return DECLARED.findall(start.decode(marked_encoding(start) or "latin-1", "replace"))
    return []
