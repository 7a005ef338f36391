"""The rows of a table as spreadsheets and scripts save it. What the columns mean is for the caller to say."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import Encodings
from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH, read_lines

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


# Finding a table's header. The caller says what a header must name.

MAX_TITLE_ROWS = 10
QUOTED = re.compile(r'"((?:""|\\"|[^"])*)"')


class HeadedTable(NamedTuple):
    header: Row | None
    body: Iterator[Row]
    quoted: bool = False  # it is tab-separated, and its header showed that its quotes are not text


def split_header(
    table: Table, is_header: Callable[[list[str]], bool], skipped: Counter[str] | None = None
) -> HeadedTable:
    """Rows above the header are its title. They and its repeats are left out, and counted in `skipped`."""
    skipped = Counter() if skipped is None else skipped
    top = list(islice(table.rows, MAX_TITLE_ROWS + 1))
    for position, row in enumerate(top):
        # R and some spreadsheets put the cells of a tab-separated file in quotes.
        quoted = table.delimiter == "\t" and all(map(QUOTED.fullmatch, filter(None, row.cells)))
        header = unquoted(row) if quoted else row
        if is_header(header.cells):
            skipped += Counter({"title rows": position})
            body = _without_repeats(row, chain(top[position + 1 :], table.rows), skipped)
            return HeadedTable(header, map(unquoted, body) if quoted else body, quoted)
    return HeadedTable(None, chain(top, table.rows))


def unquoted(row: Row) -> Row:
    def text(cell: str) -> str:
        match = QUOTED.fullmatch(cell.strip())
        return re.sub(r'["\\]"', '"', match[1]) if match else cell

    return Row(row.line, list(map(text, row.cells)))


def _without_repeats(header: Row, rows: Iterator[Row], skipped: Counter[str]) -> Iterator[Row]:
    """Files that were joined with `cat` each bring their header, and perhaps a byte-order mark."""
    for row in rows:
        if row.cells[1:] == header.cells[1:] and row.cells[0].removeprefix("\ufeff") == header.cells[0]:
            skipped["repeated headers"] += 1
        else:
            yield row
