"""For formats with no place to say so: which strings nmt wrote, and what each one's source was.

It is one sorted text file in the catalogues' folder, and is committed with them. It is hidden, because
Android's and Apple's builds take in every other file there.
"""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from nmt.base.errors import NmtError
from nmt.base.files import text_output
from nmt.base.lines import read_lines
from nmt.documents.catalogues import AUTHOR, checksum

RECORD = ".nmt-record"
HEADING = "# Kept by nmt translate. Commit it. To confirm a translation as it stands, delete its line."
LINE = re.compile(rf"([^\t]+)\t([^\t]*)\t({AUTHOR}|person)\t([^\t]+)\t([0-9a-f]{{8}})\t([0-9a-f]{{8}})")


class Line(NamedTuple):
    is_ours: bool
    source_lang: str
    source: str  # these two are digests
    translation: str


Record = Mapping[str, Line]  # of one catalogue, by key


def read_record(catalogue: Path) -> Record:
    name = spelt_key(catalogue.name)
    return {
        found[2]: Line(found[3] == AUTHOR, found[4], found[5], found[6])
        for found in _lines(catalogue.with_name(RECORD))
        if found[1] == name
    }


@contextmanager
def recording(catalogue: Path, changes: Mapping[str, Line | None]) -> Iterator[None]:
    """Write the catalogue inside this, so that an error leaves both as they were. None drops a line."""
    if not changes:
        yield
        return
    path, name = catalogue.with_name(RECORD), spelt_key(catalogue.name)
    # Several languages may be translated at once.
    with FileLock(Path(tempfile.gettempdir(), f"nmt-{digest(str(path.resolve()))}.lock"), mode=0o666):
        lines = [found[0] for found in _lines(path) if found[1] != name or found[2] not in changes]
        lines += [
            "\t".join([name, key, AUTHOR if line.is_ours else "person", *line[1:]])
            for key, line in changes.items()
            if line
        ]
        with text_output(path) as file:
            print(HEADING, *sorted(lines), sep="\n", file=file, flush=True)
            yield


def digest(text: str | None) -> str:
    return checksum("", text or "")


def spelt_key(key: str) -> str:
    """On one line, and with no tab."""
    return json.dumps(key.encode(errors="replace").decode(), ensure_ascii=False)[1:-1]


def _lines(path: Path) -> Iterator[re.Match[str]]:
    for number, line in enumerate(read_lines(path) if path.is_file() else (), start=1):
        if found := LINE.fullmatch(line.rstrip()):
            yield found
        elif line.strip() and not line.startswith("#"):
            raise NmtError(
                f"{path}, line {number}: not a line of nmt's record. Mend it, or finish the merge."
            )
