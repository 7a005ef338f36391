"""Reading a glossary as a spreadsheet saves it."""

from pathlib import Path

from nmt.base.errors import NmtError
from nmt.corpora.readers.columns import Columns, language_matches, names_another_language, role_columns
from nmt.corpora.readers.delimited import Row, Table, read_table, split_header
from nmt.corpora.readers.request import Request
from nmt.text.glossary import Glossary
from nmt.text.languages import is_language_code

HEADINGS = [("source term", "target term"), ("term", "translation")]


def read_glossary(path: Path, source_lang: str, target_lang: str, encoding: str | None = None) -> Glossary:
    request = Request(source_lang, target_lang)
    delimiter, written = read_table(path, encoding)
    stripped = (Row(row.line, [cell.strip() for cell in row.cells]) for row in written)
    header, body = split_header(Table(delimiter, stripped), lambda cells: _is_header(cells, request))
    rows = list(body)
    if header is None:
        columns = _filled_columns(rows, path, f"{source_lang} and {target_lang}")
    elif named := _named_columns(header.cells, request):
        columns = named
    else:
        raise NmtError(
            f"{path}, line {header.line}: the header names {', '.join(filter(None, header.cells))}, but the "
            f"model needs one column for {source_lang} and one for {target_lang}. "
            "Mend the header, or give another glossary."
        )

    glossary = Glossary([], str(path))
    entries = [Row(row.line, ["".join(row.cells[n : n + 1]) for n in columns]) for row in rows]
    if not (entries := [entry for entry in entries if any(entry.cells)]):
        raise NmtError(f"{path} holds no terms. Give a term and its translation on each line.")
    for entry in entries:
        try:
            glossary.add(*entry.cells)
        except NmtError as error:
            raise NmtError(f"{path}, line {entry.line}: {error}") from error
    return glossary


def _is_header(cells: list[str], request: Request) -> bool:
    if _named_columns(cells, request) or names_another_language(cells, request):
        return True
    # Many short words are also codes, so one of them must name a language of the model.
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(map(is_language_code, filled)) and any(language_matches(cells, request))


def _named_columns(cells: list[str], request: Request) -> Columns | None:
    sources, targets = language_matches(cells, request)
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    labels = [cell.casefold() for cell in cells]
    for source, target in HEADINGS:
        if source in labels and target in labels:
            return labels.index(source), labels.index(target)
    return role_columns(cells)


def _filled_columns(rows: list[Row], path: Path, languages: str) -> Columns:
    filled: set[int] = set()
    for row in rows:
        filled.update(index for index, cell in enumerate(row.cells) if cell)
        if len(filled) > 2:
            raise NmtError(
                f"{path}, line {row.line}: more than two columns. Put a cell that holds the separator in "
                f"quotes, or head the columns to use with {languages}."
            )
    first, second = sorted(filled) if len(filled) == 2 else (0, max(filled | {1}))
    return first, second
