"""`hf:NAME[:CONFIG]:SPLIT`: a Hugging Face data set, on the Hub or in a local folder."""

import csv
import glob
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import datasets

from nmt.base.errors import NmtError
from nmt.corpora.readers.arrow import BATCH_ROWS, arrow_pairs
from nmt.corpora.readers.delimited import DELIMITERS
from nmt.corpora.readers.request import Pair, Request
from nmt.corpora.readers.text_table import read_text_table

# A split may be a slice, such as train[:1000], whose colon separates nothing.
LOCATION = re.compile(r"hf:(?P<name>[^:]+)(:(?P<config>[^:\[\]]+))?:(?P<split>([^:\[\]]|\[[^\]]*\])+)")


def read_hub(location: str, request: Request) -> Iterator[Pair]:
    with _opened(location) as (name, config, split):
        if tables := _local_tables(name, config):
            return _table_pairs(tables, split, request)
    dataset = load_hub(location).with_format("arrow")
    return arrow_pairs(dataset.data.schema, dataset.iter(BATCH_ROWS), request, location)


def hub_digest(location: str, request: Request) -> bytes:
    """A hash of the text. The library's own fingerprint changes when a folder is only copied or touched."""
    digest = hashlib.sha256()
    for source, target in read_hub(location, request):
        digest.update(f"{source}\0{target}\0".encode())
    return digest.digest()


def load_hub(location: str) -> datasets.Dataset:
    with _opened(location) as (name, config, split):
        return _load_saved(Path(name), split) if _is_saved(name) else _load_as_text(name, config, split)


@contextmanager
def _opened(location: str) -> Iterator[tuple[str, str | None, str]]:
    """Gives the name, the configuration and the split, and explains what the library raises."""
    parts = LOCATION.fullmatch(location)
    if not parts:
        raise NmtError(
            f"{location} is not of the form hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT. "
            "For example: hf:bentrevett/multi30k:train"
        )
    folder = Path(parts["name"]).expanduser()
    counts_downloads = datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    try:
        name = parts["name"]
        if folder.is_dir():
            name = str(folder.resolve())
            # Even for local files, the library would report a download to its server.
            datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
            if glob.escape(name) != name and not _is_saved(name):
                raise NmtError(
                    f"The datasets library takes the [, * or ? in {name} for a pattern. "
                    "Rename the folder, or name the data file itself, without hf:."
                )
        elif name.startswith((".", "/", "~")):
            raise FileNotFoundError("there is no such folder")
        yield name, parts["config"], parts["split"]
    except NmtError:
        raise
    except Exception as error:  # datasets and its HTTP and file libraries share no base class
        cause = f"{error}: {error.__cause__}" if error.__cause__ else str(error)
        raise NmtError(
            f"Cannot load {location} ({' '.join(cause.split())}). Check the name, the configuration and "
            "the split, and the network if the data set is on the Hub."
        ) from error
    finally:
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = counts_downloads


def _is_saved(name: str) -> bool:
    """Whether `save_to_disk` wrote the folder."""
    marks = datasets.config.DATASETDICT_JSON_FILENAME, datasets.config.DATASET_STATE_JSON_FILENAME
    return any(Path(name, mark).exists() for mark in marks)


def _load_saved(folder: Path, split: str) -> datasets.Dataset:
    splits = datasets.load_from_disk(folder)
    if isinstance(splits, datasets.Dataset):  # one split, saved alone
        splits = dict.fromkeys([str(splits.split or "train"), folder.name], splits)
    ranges = _row_ranges(split, {name: len(rows) for name, rows in splits.items()})
    return datasets.concatenate_datasets(
        [splits[name].skip(start).take(stop - start) for name, start, stop in ranges]
    )


def _row_ranges(split: str, sizes: Mapping[str, int]) -> list[tuple[str, int, int]]:
    """What an expression such as `train[:10%]+test` takes of each split."""
    if split in sizes:
        return [(split, 0, sizes[split])]
    if any(part.partition("[")[0].strip() not in sizes for part in split.split("+")):
        raise ValueError(f"its splits are {', '.join(sizes)}")
    parts = datasets.ReadInstruction.from_spec(split).to_absolute(sizes)
    return [(part.splitname, part.from_, max(part.from_, part.to)) for part in parts]


def _local_tables(name: str, config: str | None) -> Mapping[str, list[str]] | None:
    """The files of each split, if the data set is a folder of ordinary CSV or TSV files."""
    if not Path(name).is_dir() or _is_saved(name):
        return None
    builder = datasets.load_dataset_builder(name, config)
    if builder.name != "csv" or builder.config.column_names or builder.config.sep not in DELIMITERS:
        return None
    files = {str(split): paths for split, paths in builder.config.data_files.items()}
    return files if all(path.endswith((".csv", ".tsv", ".gz")) for path in chain(*files.values())) else None


def _table_pairs(tables: Mapping[str, list[str]], split: str, request: Request) -> Iterator[Pair]:
    """Our own reader gives what the files give without `hf:`, whatever their quotes, titles and headers."""

    def pairs(name: str, request: Request) -> Iterator[Pair]:
        return chain.from_iterable(read_text_table(Path(path), request) for path in tables[name])

    if split in tables:
        return pairs(split, request)
    counting = replace(request, skipped=Counter())
    sizes = {name: sum(1 for _ in pairs(name, counting)) if name in split else 0 for name in tables}
    ranges = _row_ranges(split, sizes)
    return chain.from_iterable(islice(pairs(name, request), start, stop) for name, start, stop in ranges)


def _load_as_text(name: str, config: str | None, split: str) -> datasets.Dataset:
    builder = datasets.load_dataset_builder(name, config)
    if builder.name != "csv":
        return datasets.load_dataset(name, config, split=split)
    load = partial(datasets.load_dataset, name, config, split=split)
    if builder.config.sep == "\t":  # a quote is text there, and must not swallow the rows after it
        load = partial(load, quoting=csv.QUOTE_NONE)
    # The CSV loader makes NA a missing value and 007 a number. With the columns known, ask for text.
    features = datasets.Features(dict.fromkeys(load().column_names, datasets.Value("string")))
    return load(features=features, na_filter=False)
