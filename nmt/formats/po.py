"""gettext's PO catalogues. Babel parses a catalogue whole, so this reader alone does not stream."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from nmt.errors import NmtError
from nmt.formats.direction import Direction, direction_of
from nmt.formats.lines import read_lines
from nmt.formats.request import Pair, Request
from nmt.text.languages import primary_language

LANGUAGE_HEADER = re.compile(r"^Language: *([\w-]+)", re.MULTILINE)  # sr_RS of sr_RS.UTF-8@latin


class Entries(Catalog):
    """The entries as written. Babel's own catalogue merges repeats and fails on a header's odd date."""

    num_plurals = 6  # Arabic's, the most that a language has

    def __init__(self) -> None:
        super().__init__()
        self.header = ""
        self.entries: list[Message] = []

    def __setitem__(self, key: object, message: Message) -> None:
        if message.id:
            self.entries.append(message)
        else:
            self.header = self.header or str(message.string)


def read_catalogue(path: Path, request: Request) -> Iterator[Pair]:
    catalogue = _parse(path, request.encoding)
    reverse = _is_reversed(catalogue.header, path, request)
    if catalogue.obsolete:
        request.skipped["obsolete"] += len(catalogue.obsolete)
    for message in catalogue.entries:
        if message.fuzzy:
            request.skipped["fuzzy"] += 1
            continue
        for original, translation in _forms(message):
            if not translation.strip():
                request.skipped["untranslated"] += 1
            else:
                yield Pair(translation, original) if reverse else Pair(original, translation)


def _parse(path: Path, encoding: str | None) -> Entries:
    line_number = 0  # of the last line that Babel took, for errors that name none

    def checked_lines() -> Iterator[str]:
        nonlocal line_number
        for line_number, line in enumerate(read_lines(path, encoding), 1):
            # Babel would take the last letter of a string that was cut short for its closing quote.
            if line.lstrip().startswith(("msg", '"')) and not line.rstrip().endswith('"'):
                raise NmtError(f'{path}, line {line_number}: the string has no closing ". Add it.')
            yield line

    catalogue = Entries()
    try:
        PoFileParser(catalogue, abort_invalid=True).parse(checked_lines())
    except (PoFileError, ValueError, LookupError) as error:
        if isinstance(error, PoFileError):
            line_number = error.lineno + 1
        cause = textwrap.shorten(str(error).removesuffix(f" on {line_number - 1}"), 80)
        raise NmtError(
            f"{path}, line {line_number}: not a valid PO file ({cause}). Mend the entry there."
        ) from error
    return catalogue


def _is_reversed(header: str, path: Path, request: Request) -> bool:
    declared = LANGUAGE_HEADER.search(header)
    if not declared:
        # Nothing is declared, but by gettext's custom a msgid is English.
        return primary_language(request.target_lang) == "en" != primary_language(request.source_lang)
    language = declared[1]
    direction = direction_of(None, language, request.source_lang, request.target_lang)
    if direction is Direction.OTHER_LANGUAGES:
        raise NmtError(
            f"{path} holds translations into {language}, which is neither {request.source_lang} nor "
            f"{request.target_lang}. Check -s and -t, or correct the file's Language header."
        )
    return direction is Direction.REVERSED


def _forms(message: Message) -> list[Pair]:
    """The singular, and the plural too where the language has just one, as English does."""
    if isinstance(message.id, str):
        return [Pair(message.id, str(message.string or ""))]
    singular, plural, *others = list(message.string or ("", ""))
    forms = [Pair(message.id[0], singular)]
    return [*forms, Pair(message.id[1], plural)] if plural and not any(others) else forms
