"""JSON Lines: an object on each line, with the two sides at its top or nested, as in `translation`."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import Encodings
from nmt.base.errors import NmtError
from nmt.base.lines import read_lines
from nmt.corpora.readers.columns import choose_columns
from nmt.corpora.readers.delimited import SAMPLE_SIZE
from nmt.corpora.readers.request import Pair, Request

MAX_DEPTH = 100


class Number(str):
    """A JSON number as it was written, so that 1.50 stays 1.50."""


class Record(NamedTuple):
    line: int
    fields: dict[str, object]  # nested keys are joined by dots


def read_json_lines(path: Path, request: Request) -> Iterator[Pair]:
    records = _records(path, request.encoding)
    sample = list(islice(records, SAMPLE_SIZE))
    if not sample:
        return
    names = list(dict.fromkeys(name for record in sample for name in record.fields))
    with_text = {name for record in sample for name, value in record.fields.items() if type(value) is str}
    textual = [position for position, name in enumerate(names) if name in with_text]
    source, target = (names[position] for position in choose_columns(names, textual, request, str(path)))
    for record in chain(sample, records):
        request.on_line(record.line)
        yield Pair(_text(record, source, path), _text(record, target, path))


def _records(path: Path, encoding: Encodings) -> Iterator[Record]:
    # pandas writes a missing value as NaN. Raw tabs in a string are not strictly JSON, but are harmless.
    decoder = json.JSONDecoder(
        parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False
    )
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        fields: dict[str, object] = {}
        try:
            value = decoder.decode(line.removeprefix("\ufeff"))
            if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
                value = {str(position): item for position, item in enumerate(value, 1)}
            if not isinstance(value, dict):
                raise json.JSONDecodeError("Expecting an object", line, 0)
            _flatten(value, "", 1, fields)
        except json.JSONDecodeError as error:
            raise NmtError(
                f"{path}, line {number}: not JSON Lines ({error.msg}, column {error.colno}). Each line "
                "must hold one whole object; jq -c '.[]' turns a JSON array into that."
            ) from error
        except RecursionError as error:
            raise NmtError(
                f"{path}, line {number}: nested deeper than the limit of {MAX_DEPTH} levels. "
                "Keep only the fields that hold the two sentences."
            ) from error
        yield Record(number, fields)


def _flatten(value: dict[str, object], prefix: str, depth: int, fields: dict[str, object]) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    for key, item in value.items():
        if isinstance(item, dict):
            _flatten(item, f"{prefix}{key}.", depth + 1, fields)
            continue
        fields[prefix + key] = item
        if isinstance(item, list):  # holds no column, and is entered only to hold it to the limit
            _flatten({str(index): part for index, part in enumerate(item)}, "", depth + 1, {})


def _text(record: Record, name: str, path: Path) -> str:
    value = record.fields.get(name)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise NmtError(
            f"{path}, line {record.line}: {name!r} does not hold text. "
            "Make it a string, or choose other fields with --columns."
        )
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise NmtError(
            f"{path}, line {record.line}: {name!r} holds half a character, {value[error.start]!a}. "
            "Remove it, or restore its other half."
        ) from error
    return str(value)
