"""Which files to translate, in which format, and where each goes."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nmt.base.errors import NmtError
from nmt.documents.known_formats import BILINGUAL, LINES, format_called, format_of


class FileJob(NamedTuple):
    source: Path  # `-` is standard input
    output: Path  # and standard output
    format_name: str


class Plan(NamedTuple):
    jobs: list[FileJob]
    left_out: list[Path]
    is_folder: bool  # in which one bad file does not stop the others


def plan_for(source: Path, output: Path, format_name: str | None) -> Plan:
    """A folder is mirrored. There, `format_name` picks the files of that format."""
    format_name = format_name and format_called(format_name)
    if not source.is_dir():
        return Plan([FileJob(source, output, format_name or format_of(source) or LINES)], [], False)
    if str(output) == "-" or (output.exists() and not output.is_dir()):
        raise NmtError(f"{source} is a folder, so its translation is one too. Name a folder with -o.")
    if format_name == LINES:
        raise NmtError(f"{source} is a folder, whose files are read by their formats. Leave out --format.")
    in_place = output.resolve() == source.resolve()
    jobs, left_out = [], []
    for file in _visible_files(source, output.resolve()):
        found = format_of(file)
        # In place, only a bilingual file still holds its source afterwards, and a template must stay one.
        is_safe = not in_place or (found in BILINGUAL and file.suffix.lower() != ".pot")
        if found and (found == format_name if format_name else is_safe) and not _is_special(file):
            jobs.append(FileJob(file, output / file.relative_to(source), found))
        else:
            left_out.append(file)
    if not jobs:
        wanted = format_name or ("PO or XLIFF" if in_place else "a format that can be translated")
        raise NmtError(f"{source} holds no file in {wanted}. Check the folder, and the one given to -o.")
    if not in_place:
        _refuse_overlap(jobs)
    return Plan(jobs, left_out, True)


def _visible_files(folder: Path, output: Path) -> Iterator[Path]:
    """In sorted order, and without an earlier run's output that lies inside."""

    def refuse(error: OSError) -> None:
        raise NmtError(f"Cannot read {error.filename}: {error.strerror}. Check your right to use it.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(one for one in folders if one[0] != "." and Path(parent, one).resolve() != output)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _is_special(file: Path) -> bool:
    """A pipe or a device, which might never end."""
    return file.exists() and not file.is_file()


def _refuse_overlap(jobs: list[FileJob]) -> None:
    sources = {os.path.realpath(job.source) for job in jobs}
    for job in jobs:
        if os.path.realpath(job.output) in sources:
            raise NmtError(f"{job.output} is also an input, which would be lost. Give -o another folder.")
