"""One text file with a pair on each row: TSV, CSV, or fast_align's `source ||| target`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from nmt.base.encodings import STANDARD_INPUT
from nmt.base.errors import NmtError, OtherLanguages
from nmt.base.lines import read_lines
from nmt.base.messages import warn
from nmt.corpora.readers.columns import (
    Columns,
    ask_for_columns,
    find_column,
    language_columns,
    names_another_language,
    names_both_languages,
    refuse_lone_language,
    requested_columns,
    role_columns,
)
from nmt.corpora.readers.delimited import (
    MAX_TITLE_ROWS,
    SAMPLE_SIZE,
    Row,
    Table,
    is_named_csv,
    parse_table,
    read_head,
    split_header,
)
from nmt.corpora.readers.request import Pair, Request
from nmt.text.languages import is_language_code

BARS = "|||"


def read_text_table(path: Path, request: Request) -> Iterator[Pair]:
    lines = read_lines(sys.stdin.buffer if path == STANDARD_INPUT else path, request.encoding)
    path = Path("standard input") if path == STANDARD_INPUT else path
    head = read_head(lines)
    if _is_barred(head):
        return _barred_pairs(chain(head, lines), path)
    return _table_pairs(parse_table(chain(head, lines), path), path, request)


def _is_barred(head: list[str]) -> bool:
    barred = sum(BARS in line for line in head)
    return barred > sum("\t" in line for line in head) and 2 * barred >= sum(map(bool, head))


def _barred_pairs(lines: Iterator[str], path: Path) -> Iterator[Pair]:
    """A pair for every line, even a blank one, because alignments are matched to lines by number."""
    for number, line in enumerate(lines, 1):
        source, bars, target = line.partition(BARS)
        if line.strip() and (not bars or BARS in target):
            raise NmtError(f"{path}, line {number}: expected one {BARS}. Write it as: source {BARS} target")
        yield Pair(source.strip(" "), target.strip(" "))


def _table_pairs(table: Table, path: Path, request: Request) -> Iterator[Pair]:
    header, rows = split_header(table, lambda cells: _is_header(cells, request), request.skipped)
    body = list(islice(rows, SAMPLE_SIZE))
    if not body:
        return
    if header is None:
        body = _without_title(body, table.delimiter, path, request)
        # With numbers given, a first row of codes is a header even if they are not the languages asked for.
        if request.columns and sum(map(_is_written_as_code, body[0].cells)) > 1:
            header, rows = split_header(Table(table.delimiter, chain(body, rows)), bool, request.skipped)
            body = list(islice(rows, SAMPLE_SIZE))
    source, target = _choose_columns(header, body, table.delimiter, path, request)
    needed = max(source, target) + 1
    width = max(needed, len(header.cells) if header else 0, _usual_width(body))
    warned = False
    for line, cells in chain(body, rows):
        if len(cells) < needed:
            cells += [""] * needed
        elif len(cells) > width and not warned and "".join(cells[width:]).strip():
            problem = f"{path}, line {line}: more than the {width} cells of the other rows."
            if table.delimiter != "\t":
                raise NmtError(f"{problem} Put quotes around any cell that holds a {table.delimiter!r}.")
            # A note in a spare column and a tab inside a sentence look alike.
            warn(f"{problem} Surplus cells are ignored; if a sentence holds a tab, make it a space.")
            warned = True
        request.on_line(line)
        yield Pair(cells[source], cells[target])


def _usual_width(rows: list[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    return max(sorted(set(widths)), key=widths.count, default=0)


def _is_header(cells: list[str], request: Request) -> bool:
    if names := [column for column in request.columns or () if not column.isdecimal()]:
        return len(cells) > 1 and all(find_column(cells, name) for name in names)
    return names_both_languages(cells, request) or bool(role_columns(cells))


def _without_title(rows: list[Row], delimiter: str, path: Path, request: Request) -> list[Row]:
    """Above a table with no header, the lines with no delimiter are its title."""
    start = next((index for index, row in enumerate(rows) if len(row.cells) > 1), None)
    # Plain sentences hold commas too, so only the file's name or a header can vouch for them.
    if start is None or (delimiter != "\t" and not is_named_csv(path)):
        raise NmtError(
            f"{path}, line {rows[0].line}: expected a source and a target, separated by a tab or by "
            f"{BARS}, or by a comma or a semicolon in a .csv file. For two files, such as train."
            f"{request.source_lang} and train.{request.target_lang}, give their common prefix: train"
        )
    if start:
        request.skipped["title rows"] += start
    return rows[start:]


def _choose_columns(
    header: Row | None, body: list[Row], delimiter: str, path: Path, request: Request
) -> Columns:
    first = header or max(body[:MAX_TITLE_ROWS], key=lambda row: _filled(row) > 1)
    where = f"{path}, line {first.line}"
    if request.columns:
        return requested_columns(first.cells, request.columns, where)
    if header and (by_language := language_columns(header.cells, request, where)):
        return by_language

    # The first two columns that hold anything, unless there is reason to doubt them.
    codes = [cell for cell in first.cells if _is_written_as_code(cell)]
    if codes or names_another_language(first.cells, request):
        refuse_lone_language(first.cells, request, where)
    unnamed = ask_for_columns(where, f"no column is named {' or '.join(request.languages)}", first.cells)
    if len(codes) > 1:
        raise OtherLanguages(str(unnamed))
    used = sorted({index for row in [first, *body] for index, cell in enumerate(row.cells) if cell.strip()})
    if delimiter != "\t" and _filled(first) > 2:
        raise unnamed
    if by_role := role_columns(first.cells):
        return by_role
    if len(used) < 2:
        raise ask_for_columns(where, "only one column holds text", first.cells)
    for index in used[:2] if len(used) > 2 and len(body) > 2 else []:
        # The first row may be a header of unknown names.
        if all("".join(row.cells[index : index + 1]).strip().isdecimal() for row in body[1:]):
            raise ask_for_columns(where, f"column {index + 1} holds only numbers", first.cells)
    return used[0], used[1]


def _is_written_as_code(cell: str) -> bool:
    """`no` and `NO` head a Norwegian column, but `No` is a sentence. `NA` is text, though also Nauru."""
    return is_language_code(cell) and not cell.istitle() and cell.strip() != "NA"


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)
