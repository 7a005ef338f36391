"""Reading a glossary as a spreadsheet saves it."""

from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.delimited import Row, read_table
from nmt.text.glossary import Glossary
from nmt.text.languages import best_matches, is_language_code

HEADINGS = [("source", "target"), ("src", "tgt"), ("source term", "target term"), ("term", "translation")]
TITLE_ROWS = 5  # the most that may stand above a header


def read_glossary(path: Path, source_lang: str, target_lang: str, encoding: str | None = None) -> Glossary:
    table = read_table(path, encoding)
    rows = [Row(row.line, [_text(cell, table.delimiter) for cell in row.cells]) for row in table.rows]
    rows = [row for row in rows if any(row.cells)]
    for index, row in enumerate(rows[: TITLE_ROWS + 1]):
        if columns := _named_columns(row, path, source_lang, target_lang):
            rows = [other for other in rows[index + 1 :] if other.cells != row.cells]
            break
    else:
        columns = _filled_columns(rows, path, f"{source_lang} and {target_lang}")

    glossary = Glossary([])
    entries = [Row(row.line, ["".join(row.cells[n : n + 1]) for n in columns]) for row in rows]
    if not (entries := [entry for entry in entries if any(entry.cells)]):
        raise NmtError(f"{path} holds no terms. Give a term and its translation on each line.")
    for entry in entries:
        try:
            glossary.add(*entry.cells)
        except NmtError as error:
            raise NmtError(f"{path}, line {entry.line}: {error}") from error
    return glossary


def _text(cell: str, delimiter: str) -> str:
    """A spreadsheet quotes cells in a tab-separated file too, where the table's reader leaves them."""
    cell = cell.strip()
    if delimiter == "\t" and len(cell) > 1 and cell[0] == cell[-1] == '"':
        inner = cell[1:-1]
        if '"' not in inner.replace('""', ""):
            return inner.replace('""', '"').strip()
    return cell


def _named_columns(row: Row, path: Path, source_lang: str, target_lang: str) -> tuple[int, int] | None:
    """None if the row is no header. Many short words are also codes, so one must name a model's language."""
    labels = [cell.casefold() for cell in row.cells]
    for source, target in HEADINGS:
        if source in labels and target in labels:
            return labels.index(source), labels.index(target)
    sources, targets = best_matches(source_lang, row.cells), best_matches(target_lang, row.cells)
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    filled = [cell for cell in row.cells if cell]
    if (sources or targets) and len(filled) > 1 and all(map(is_language_code, filled)):
        raise NmtError(
            f"{path}, line {row.line}: the header names {', '.join(filled)}, but the model needs one column "
            f"for {source_lang} and one for {target_lang}. Mend the header, or give another glossary."
        )
    return None


def _filled_columns(rows: list[Row], path: Path, languages: str) -> tuple[int, int]:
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
