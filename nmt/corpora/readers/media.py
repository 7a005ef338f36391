"""An image or a clip that a corpus names, wherever its bytes are."""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from nmt.corpora.readers.folder import visible_files

if TYPE_CHECKING:
    import datasets

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"}
AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff"}


@dataclass(frozen=True)
class Media:
    name: str  # for messages, with the place that names it
    open: Callable[[], BinaryIO]
    path: Path | None = None  # unless it is inside a dataset


def media_at(path: Path, name: str | None = None) -> Media:
    return Media(name or str(path), lambda: path.open("rb"), path)


def media_in_table(cell: str, table: Path, line: int) -> Media:
    return media_at(path_in_table(cell, table), f"{cell or 'an empty cell'} ({table}, line {line})")


def path_in_table(cell: str, table: Path) -> Path:
    return table.parent / cell.replace("\\", "/")


def media_in_dataset(dataset: "datasets.Dataset", column: str, location: str) -> list[Media]:
    """The column's files, which the library is not asked to decode."""
    cells = dataset.select_columns([column]).with_format("arrow")

    def media(row: int) -> Media:
        def open_row() -> BinaryIO:
            file = cells[row][column][0].as_py() or {"bytes": b""}
            return Path(file["path"]).open("rb") if file["bytes"] is None else io.BytesIO(file["bytes"])

        return Media(f"row {row + 1} of {location}", open_row)

    return list(map(media, range(len(dataset))))


def files_in(folder: Path, suffixes: Collection[str], deep: bool = False) -> list[Path]:
    """By name, and without hidden files."""
    files = visible_files(folder) if deep else sorted(folder.glob("[!.]*"))
    return [file for file in files if file.suffix.lower() in suffixes and not file.is_dir()]
