"""Finding a table's header. The caller says what a header must name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from nmt.formats.delimited import Row, Table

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
