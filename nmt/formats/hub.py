"""`hf:NAME[:CONFIG]:SPLIT`: a Hugging Face data set, on the Hub or in a local folder."""

import glob
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import datasets

from nmt.errors import NmtError
from nmt.formats.arrow import BATCH_ROWS, arrow_pairs
from nmt.formats.request import Pair, Request

# A split may be a slice, such as train[:1000], whose colon separates nothing.
LOCATION = re.compile(r"hf:(?P<name>[^:]+)(:(?P<config>[^:\[\]]+))?:(?P<split>([^:\[\]]|\[[^\]]*\])+)")


def read_hub(location: str, request: Request) -> Iterator[Pair]:
    dataset = load_hub(location).with_format("arrow")
    return arrow_pairs(dataset.data.schema, dataset.iter(BATCH_ROWS), request, location)


def hub_digest(location: str, request: Request) -> bytes:
    """A hash of the text. The library's own fingerprint changes when a folder is only copied or touched."""
    digest = hashlib.sha256()
    for source, target in read_hub(location, request):
        digest.update(f"{source}\0{target}\0".encode())
    return digest.digest()


def load_hub(location: str) -> datasets.Dataset:
    parts = LOCATION.fullmatch(location)
    if not parts:
        raise NmtError(
            f"{location} is not of the form hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT. "
            "For example: hf:bentrevett/multi30k:train"
        )
    folder = Path(parts["name"]).expanduser()
    try:
        if folder.is_dir():
            return _load_folder(folder.resolve(), parts["config"], parts["split"])
        if parts["name"].startswith((".", "/", "~")):
            raise FileNotFoundError("there is no such folder")
        return _load_as_text(parts["name"], parts["config"], parts["split"])
    except NmtError:
        raise
    except Exception as error:  # datasets and its HTTP and file libraries share no base class
        cause = f"{error}: {error.__cause__}" if error.__cause__ else str(error)
        raise NmtError(
            f"Cannot load {location} ({' '.join(cause.split())}). Check the name, the configuration and "
            "the split, and the network if the data set is on the Hub."
        ) from error


def _load_folder(folder: Path, config: str | None, split: str) -> datasets.Dataset:
    if (folder / datasets.config.DATASETDICT_JSON_FILENAME).exists():  # from DatasetDict.save_to_disk
        splits = datasets.load_from_disk(folder)
        if split not in splits:
            raise ValueError(f"its splits are {', '.join(splits)}")
        return splits[split]
    if (folder / datasets.config.DATASET_STATE_JSON_FILENAME).exists():  # one split, saved alone
        return datasets.load_from_disk(folder)
    if glob.escape(str(folder)) != str(folder):
        raise NmtError(
            f"The datasets library takes the [, * or ? in {folder} for a pattern. "
            "Rename the folder, or name the data file itself, without hf:."
        )
    # Even for local files, the library would report a download to its server.
    counts_downloads = datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        return _load_as_text(str(folder), config, split)
    finally:
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = counts_downloads


def _load_as_text(name: str, config: str | None, split: str) -> datasets.Dataset:
    dataset = datasets.load_dataset(name, config, split=split)
    if dataset.info.builder_name != "csv":
        return dataset
    # The CSV loader made NA a missing value and 007 a number. With the columns known, ask for text.
    features = datasets.Features(dict.fromkeys(dataset.column_names, datasets.Value("string")))
    return datasets.load_dataset(name, config, split=split, features=features, na_filter=False)
