"""The rows of a table whose header names its columns, for captions and classes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.columns import find_column
from nmt.formats.delimited import Row, read_table

TITLE_ROWS = 10  # the most that may stand above the header
QUOTED = re.compile(r'"(.*)"')


def read_columns(
    path: Path, encoding: str | None, needed: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The named columns' cells, in that order and stripped. A missing one is empty."""
    table = read_table(path, encoding)
    for header in islice(table.rows, TITLE_ROWS + 1):
        # Quotes in a tab-separated file are text, unless its header has them too, as R's does.
        quoted = table.delimiter == "\t" and all(map(QUOTED.fullmatch, header.cells))
        names = list(map(_unquoted, header.cells)) if quoted else header.cells
        if all(len(find_column(names, name)) == 1 for name in needed):
            break
    else:
        raise NmtError(
            f"{path} has no header with one column {' and one column '.join(needed)}. "
            "Add that first line, or name the two with --columns."
        )
    found = [find_column(names, name) for name in (*needed, *optional)]
    if len(max(found, key=len)) > 1:
        raise NmtError(f"{path} has more than one column {' or '.join(optional)}. Rename all but one.")
    for line, cells in table.rows:
        if [cell.removeprefix("\ufeff") for cell in cells] == header.cells:  # files joined with cat
            continue
        if "".join(cells[len(header.cells) :]).strip():
            raise NmtError(
                f"{path}, line {line}: more cells than the header has. "
                "Remove the tab from the text or, in a CSV file, put the text in quotes."
            )
        if len(cells) <= max(places[0] for places in found[: len(needed)]):
            raise NmtError(
                f"{path}, line {line}: fewer cells than the header has. "
                "Add the missing one, or remove a line break from the text."
            )
        cells = list(map(_unquoted, cells)) if quoted else cells
        yield Row(line, ["".join(cells[at] for at in places if at < len(cells)).strip() for places in found])


def _unquoted(cell: str) -> str:
    return match[1].replace('""', '"').replace('\\"', '"') if (match := QUOTED.fullmatch(cell)) else cell
