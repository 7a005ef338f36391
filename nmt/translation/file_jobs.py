"""Which files to translate, in which format, and where each goes. This is settled before any slow work."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import Encodings
from nmt.base.errors import NmtError
from nmt.base.messages import warn
from nmt.base.results import FileReport
from nmt.documents.known_formats import (
    BILINGUAL,
    CATALOGUES,
    LINES,
    PAGES,
    SIDE_BY_SIDE,
    format_called,
    format_of,
    format_to_read,
)
from nmt.documents.overwriting import Output

# A site's builder or its scripts read these, and would not understand a translation.
SITE_DATA = re.compile(
    r"(?!(?:.*/)?(?:i18n|locales?|translations)/)"
    r"(?:.*\.ya?ml|(?:.*/)?(?:_|package|[jt]sconfig|manifest|sidebars|(?:assets|static|public|data)/).*\.json)"
)


class FileJob(NamedTuple):
    source: Path  # `-` is standard input
    output: Output  # and standard output
    format_name: str
    is_in_place: bool


@dataclass
class Plan:
    source: Path
    is_folder: bool  # in which one bad file does not stop the others
    overwrite: bool
    retranslate: bool
    encodings: Encodings
    check: bool  # nothing is translated or written
    jobs: list[FileJob] = field(default_factory=list)
    copies: dict[Path, Path] = field(default_factory=dict)  # a site's other files, and where they go
    report: FileReport = field(default_factory=FileReport)  # so far

    def add(self, source: Path, output: Path, format_name: str) -> None:
        if self.check and format_name not in CATALOGUES:
            if not self.is_folder:
                raise NmtError(f"{source} is no catalogue, and only those can be checked. Leave out --check.")
            return self.report.left_out.append(source)
        if in_place := _is_same(source, output):
            may_fill_in = _keeps_source(source, format_name)
        else:
            may_fill_in = format_name in CATALOGUES and format_of(output) in (format_name, None)
            may_fill_in &= format_name != "xcstrings"  # another file would have sources of its own
        # With --retranslate, --overwrite gives up only the translations that are not confirmed.
        overwrite = self.overwrite and not (self.retranslate and may_fill_in)
        try:
            claim = Output(output, overwrite, gets_document=format_name != LINES, may_fill_in=may_fill_in)
            claim.is_ours &= not may_fill_in  # a catalogue says entry by entry what is nmt's
            self.jobs.append(FileJob(source, claim, format_name, in_place))
        except NmtError as error:
            self.fail(error)

    def fail(self, error: NmtError) -> None:
        if not self.is_folder:
            raise error
        self.report.failures.append(str(error))
        warn(f"nmt: {error}")


def plan_for(
    source: Path,
    output: Path,
    format_name: str | None,
    overwrite: bool,
    retranslate: bool,
    encodings: Encodings,
    check: bool = False,
) -> Plan:
    if check and (overwrite or retranslate or str(output) == "-"):
        raise NmtError(
            "--check compares a source with the catalogue after -o. Name that, and no flag that changes it."
        )
    plan = Plan(source, source.is_dir(), overwrite, retranslate, encodings, check)
    format_name = format_name and format_called(format_name)
    if plan.is_folder:
        _add_folder(plan, source, output, format_name)
    else:
        plan.add(source, output, format_name or format_to_read(source))
    return plan


def _add_folder(plan: Plan, source: Path, output: Path, format_name: str | None) -> None:
    """It is mirrored. `format_name` picks the files of that format."""
    if str(output) == "-" or (output.exists() and not output.is_dir()):
        raise NmtError(f"{source} is a folder, so its translation is one too. Name a folder with -o.")
    if format_name == LINES:
        raise NmtError(f"{source} is a folder, whose files are read by their formats. Leave out --format.")
    in_place = _is_same(source, output)
    files = list(_contents(source, output, output.resolve(), [source.resolve()]))
    sources = set() if in_place else set(map(os.path.realpath, files))
    is_site = not format_name and any(format_of(file) in PAGES for file in files)
    gets_copies = is_site and not output.resolve().is_relative_to(source.resolve())
    for file in files:
        name = file.relative_to(source)
        found = None if is_site and SITE_DATA.fullmatch(name.as_posix()) else format_of(file)
        destination = output / name
        is_wanted = found == format_name if format_name else not in_place or _keeps_source(file, found)
        if not found and gets_copies and file.is_file() and os.path.realpath(destination) not in sources:
            plan.copies[file] = destination
        elif not (found and is_wanted) or (file.exists() and not file.is_file()):  # a pipe might never end
            plan.report.left_out.append(file)
        elif os.path.realpath(destination) in sources:
            raise NmtError(f"{destination} is also an input, which would be lost. Give -o another folder.")
        else:
            plan.add(file, destination, found)
    if not (plan.jobs or plan.report.failures):
        wanted = format_name or (
            "PO, XLIFF, Qt's or Xcode's format" if in_place else "a format that can be translated"
        )
        raise NmtError(f"{source} holds no file in {wanted}. Check the folder, and the one given to -o.")


def _keeps_source(file: Path, format_name: str | None) -> bool:
    """Whether it can be translated in place. A template must stay one."""
    return format_name in (*BILINGUAL, *SIDE_BY_SIDE) and file.suffix.lower() != ".pot"


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _contents(folder: Path, mirror: Path, output: Path, above: list[Path]) -> Iterator[Path]:
    """The visible files in sorted order, and the folders that must not be entered, but never the output."""
    try:
        paths = sorted(one for one in folder.iterdir() if not one.name.startswith((".", "~$")))
        yield from (path for path in paths if not path.is_dir())
    except OSError as error:
        raise NmtError(f"Cannot read {folder}: {error.strerror}. Check your right to use it.") from error
    for path in filter(Path.is_dir, paths):
        real, image = path.resolve(), mirror / path.name
        if real == output:
            continue
        # A link may lead in a circle, or to pages that the output shares.
        if any(one.is_relative_to(real) for one in above) or (path.is_symlink() and _is_same(path, image)):
            yield path
        elif _is_translation(path, output):
            warn(f"Left out {path}, which seems to be a translation. If it is none, translate it by itself.")
            yield path
        else:
            yield from _contents(path, image, output, [*above, real])


def _is_translation(folder: Path, output: Path) -> bool:
    """Such as `docs/de`, beside the output `docs/fr` or with only pages that `docs` has too."""
    if not _names_language(folder):
        return False
    pages = [file for file in folder.rglob("*") if format_of(file)]
    if not pages or any(format_of(page) in BILINGUAL for page in pages):  # those name their own languages
        return False
    parent = folder.parent.resolve()
    is_beside = any(one.parent == parent and _names_language(one) for one in (output, *output.parents))
    return is_beside or all((parent / page.relative_to(folder)).exists() for page in pages)


def _names_language(folder: Path) -> bool:
    """Only one with a locale, since `bin`, `man` and `new` are the codes of languages too."""
    from babel.localedata import exists  # a single file need not wait for these

    from nmt.text.languages import is_language_code

    return is_language_code(folder.name) and exists(folder.name.replace("_", "-").partition("-")[0])
