"""Parquet files, and the Arrow tables in which both they and `datasets` deliver their rows."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH
from nmt.corpora.readers.columns import ask_for_columns, choose_columns
from nmt.corpora.readers.request import Pair, Request

BATCH_ROWS = 4096


def read_parquet(path: Path, request: Request) -> Iterator[Pair]:
    try:
        with pq.ParquetFile(path) as file:
            tables = (pa.Table.from_batches([batch]) for batch in file.iter_batches(BATCH_ROWS))
            yield from arrow_pairs(file.schema_arrow, tables, request, str(path))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise NmtError(f"Cannot read {path} as Parquet ({error}). Fetch or export it again.") from error


def arrow_pairs(
    schema: pa.Schema, tables: Iterable[pa.Table], request: Request, where: str
) -> Iterator[Pair]:
    fields = _flattened(schema.empty_table()).schema
    textual = [position for position, field in enumerate(fields) if _is_text(field.type)]
    columns = choose_columns(fields.names, textual, request, where)
    for position in columns:
        if pa.types.is_nested(fields.types[position]):
            raise ask_for_columns(where, f"{fields.names[position]!r} does not hold text", fields.names)
    row = 0
    for table in map(_flattened, tables):
        sources, targets = (table[position].cast(pa.large_string()).to_pylist() for position in columns)
        for source, target in zip(sources, targets, strict=True):
            row += 1
            pair = Pair(source or "", target or "")
            if len(pair.source) > MAX_LINE_LENGTH or len(pair.target) > MAX_LINE_LENGTH:
                raise NmtError(
                    f"{where}, row {row}: longer than the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Put one sentence in each cell."
                )
            yield pair


def _flattened(table: pa.Table) -> pa.Table:
    """Turn the struct `translation` into the columns `translation.en` and `translation.de`."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())
