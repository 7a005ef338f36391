"""The rows of a table as spreadsheets and scripts save it. What the columns mean is for the caller to say."""

import csv
import re
from collections import Counter, deque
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
MAX_TITLE_ROWS = 10
QUOTING_SAMPLE = 10_000  # lines, from the first quotation mark on
TABBED_CELL = re.compile(r'(?:"(?P<quoted>(?:""|[^"])*+)"|(?P<bare>[^\t\n]*))(?P<end>[\t\n])')
NOT_TEXT = re.compile(r"[\d\s.,:/%+-]*|NA|TRUE|FALSE")  # left bare even where all text is quoted


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]


class Table(NamedTuple):
    delimiter: str
    rows: Iterator[Row]  # without the empty ones


def read_table(path: Path, encoding: Encodings = None) -> Table:
    """Stream a file whose cells are separated by tabs, commas or semicolons."""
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
    return _tabbed_rows(iter(lines), path) if delimiter == "\t" else _quoted_rows(lines, delimiter, path)


def _tabbed_rows(lines: Iterator[str], path: Path) -> Iterator[Row]:
    """A sentence may well begin with a quotation mark, so marks are text unless the file shows otherwise."""
    before, is_decided = deque[str](maxlen=SAMPLE_SIZE), False
    rest, number = lines, 0
    while (line := next(rest, None)) is not None:
        number += 1
        if not is_decided and (is_decided := '"' in line):
            sample = [line, *islice(lines, QUOTING_SAMPLE)]
            for inner in '""', '\\"':  # a quote inside a cell, from a spreadsheet and from R
                if _is_quoted("\n".join([*before, *sample, ""]).replace(inner, '""')):
                    doubled = (one.replace(inner, '""') for one in chain(sample, lines))
                    yield from _quoted_rows(doubled, "\t", path, number)
                    return
            rest = chain(sample[1:], lines)
        before.append(line)
        if line.strip():
            yield Row(number, line.split("\t"))


def _is_quoted(text: str) -> bool:
    """Whether a program that quotes cells would have written these lines."""
    rows: list[list[re.Match[str]]] = [[]]
    for cell in TABBED_CELL.finditer(text):
        rows[-1].append(cell)
        if cell["end"] == "\n":
            rows.append([])
    quoted = [(cell["quoted"], len(row)) for row in rows for cell in row if cell["quoted"] is not None]
    bare = [cell["bare"] for row in rows for cell in row if cell["bare"]]
    # Such a program quotes every cell that holds a quotation mark, and doubles that mark.
    doubled = sum('""' in cell and "\t" not in cell for cell, _ in quoted)
    if (stray := sum('"' in cell for cell in bare)) or doubled:
        return doubled > stray

    # An opening mark in one cell and a closing one in another must not join them.
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda one: (one > 1, widths[one]))
    for inside, cells in quoted:
        has_tab, has_break = "\t" in inside, "\n" in inside
        if (has_tab and (has_break or cells < max(2, width))) or (has_break and cells != width):
            return False

    # It may quote all text, or the names in a header, or else the cells with a separator in them.
    if 4 * sum(not NOT_TEXT.fullmatch(cell) for cell in bare) < len(quoted):
        return True
    names = [cell["quoted"] or "" for cell in max(rows, key=lambda row: len(row) > 1) if cell["bare"] != ""]
    if len(names) > 1 and all(re.fullmatch(r"[\w ()-]+", name) for name in names):
        return True
    separators = {"\t", "\n"} | set(",; ").difference(*bare)
    return all(not cell or cell != cell.strip() or separators & set(cell) for cell, _ in quoted)


def _quoted_rows(lines: Iterable[str], delimiter: str, path: Path, first: int = 1) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    # The csv module would end a row at a lone carriage return.
    ended_lines = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(ended_lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    start = first
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(start, cells)
            start = first + reader.line_num
    except csv.Error as error:
        raise NmtError(
            f"{path}, line {start}: a quoted cell is not closed properly ({error}). "
            'Put the whole cell in quotes, and write each " inside it as "".'
        ) from error


class HeadedTable(NamedTuple):
    header: Row | None
    body: Iterator[Row]


def split_header(
    table: Table, is_header: Callable[[list[str]], bool], skipped: Counter[str] | None = None
) -> HeadedTable:
    """Rows above the header are its title. They and its repeats are left out, and counted in `skipped`."""
    skipped = Counter() if skipped is None else skipped
    top = list(islice(table.rows, MAX_TITLE_ROWS + 1))
    for position, row in enumerate(top):
        if is_header(row.cells):
            skipped += Counter({"title rows": position})
            return HeadedTable(row, _without_repeats(row, chain(top[position + 1 :], table.rows), skipped))
    return HeadedTable(None, chain(top, table.rows))


def _without_repeats(header: Row, rows: Iterator[Row], skipped: Counter[str]) -> Iterator[Row]:
    """Files that were joined with `cat` each bring their header, and perhaps a byte-order mark."""
    for row in rows:
        if row.cells[1:] == header.cells[1:] and row.cells[0].removeprefix("\ufeff") == header.cells[0]:
            skipped["repeated headers"] += 1
        else:
            yield row
