"""The rows of a table whose header names its columns, for captions and classes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nmt.base.encodings import Encodings
from nmt.base.errors import NmtError
from nmt.corpora.readers.columns import find_column
from nmt.corpora.readers.delimited import Row, read_table, split_header


def read_columns(
    path: Path, encoding: Encodings, needed: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The named columns' cells, in that order and stripped. A missing one is empty."""
    header, body = split_header(
        read_table(path, encoding), lambda cells: all(len(find_column(cells, name)) == 1 for name in needed)
    )
    if header is None:
        raise NmtError(
            f"{path} has no header with one column {' and one column '.join(needed)}. "
            "Add that first line, or name the two with --columns."
        )
    found = [find_column(header.cells, name) for name in (*needed, *optional)]
    if len(max(found, key=len)) > 1:
        raise NmtError(f"{path} has more than one column {' or '.join(optional)}. Rename all but one.")
    for line, cells in body:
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
        yield Row(line, ["".join(cells[at] for at in places if at < len(cells)).strip() for places in found])
