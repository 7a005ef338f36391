"""The rows of a table as spreadsheets and scripts save it. What the columns mean is for the caller to say."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from nmt.errors import NmtError
from nmt.formats.encodings import Encodings
from nmt.formats.lines import MAX_LINE_LENGTH, read_lines

SAMPLE_SIZE = 100  # lines or rows that decide a table's layout
DELIMITERS = "\t;,"  # the rarest in prose first, since that one wins a tie
EXCEL_HINT = re.compile(r'"?sep=(.)"?')


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]


class Table(NamedTuple):
    delimiter: str
    rows: Iterator[Row]  # without the empty ones


def read_table(path: Path, encoding: Encodings = None) -> Table:
    """Stream a file whose cells are separated by tabs, or by commas or semicolons with CSV's quoting."""
    return parse_table(read_lines(path, encoding), path)


def parse_table(lines: Iterator[str], path: Path) -> Table:
    head = read_head(lines)
    if head and (hint := EXCEL_HINT.fullmatch(head[0])):
        delimiter, head[0] = hint[1], ""
    elif not is_named_csv(path) and _mostly_tabbed(head):
        delimiter = "\t"
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regular_rows(head, candidate, path))
    return Table(delimiter, _rows(chain(head, lines), delimiter, path))


def read_head(lines: Iterator[str]) -> list[str]:
    """Take the blank lines at the start, and a sample of the lines after them."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    return head + list(islice(lines, SAMPLE_SIZE))


def is_named_csv(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".csv.gz"))


def _mostly_tabbed(lines: list[str]) -> bool:
    return 2 * sum("\t" in line for line in lines) >= sum(bool(line.strip()) for line in lines)


def _regular_rows(lines: list[str], delimiter: str, path: Path) -> int:
    """How many rows a delimiter cuts into one and the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(NmtError):  # the wrong delimiter, or a sample that ends inside quotes
        for row in _rows(lines, delimiter, path):
            widths[len(row.cells)] += 1
    return max((count for width, count in widths.items() if width > 1), default=0)


def _rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    if delimiter != "\t":
        return _quoted_rows(lines, delimiter, path)
    # Tab-separated files have no quoting: a sentence may well begin with a quotation mark.
    return (Row(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip())


def _quoted_rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    # The csv module would end a row at a lone carriage return.
    ended_lines = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(ended_lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise NmtError(
            f"{path}, line {start}: a quoted cell is not closed properly ({error}). "
            'Put the whole cell in quotes, and write each " inside it as "".'
        ) from error
