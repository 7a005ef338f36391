"""gettext's PO catalogues. Babel parses a catalogue whole, so this reader alone does not stream."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po

from nmt.data.languages import primary_language
from nmt.data.lines import read_lines
from nmt.data.readers.direction import Direction, direction_of
from nmt.data.readers.request import Pair, Request
from nmt.errors import NmtError


def read_catalogue(path: Path, request: Request) -> Iterator[Pair]:
    catalogue = _parse(path, request.encoding)
    reverse = _is_reversed(catalogue, path, request)
    if catalogue.obsolete:
        request.skipped["obsolete"] += len(catalogue.obsolete)
    for message in catalogue:
        if not message.id:  # the header
            continue
        if message.fuzzy:
            request.skipped["fuzzy"] += 1
            continue
        for original, translation in _forms(message):
            if not translation.strip():
                request.skipped["untranslated"] += 1
            else:
                yield Pair(translation, original) if reverse else Pair(original, translation)


def _parse(path: Path, encoding: str | None) -> Catalog:
    line_number = 0

    def checked_lines() -> Iterator[str]:
        nonlocal line_number
        for line_number, line in enumerate(read_lines(path, encoding), 1):
            # Babel would take the last letter of a string that was cut short for its closing quote.
            if line.lstrip().startswith(("msg", '"')) and not line.rstrip().endswith('"'):
                raise NmtError(f'{path}, line {line_number}: the string has no closing ". Add it.')
            yield line

    try:
        return read_po(checked_lines(), abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        if isinstance(error, PoFileError):
            line_number = error.lineno + 1
        cause = str(error).removesuffix(f" on {line_number - 1}")
        raise NmtError(
            f"{path}, line {line_number}: not a valid PO file ({cause}). Mend the entry there."
        ) from error


def _is_reversed(catalogue: Catalog, path: Path, request: Request) -> bool:
    if not catalogue.locale_identifier:
        # Nothing is declared, but by gettext's custom a msgid is English.
        return primary_language(request.target_lang) == "en" != primary_language(request.source_lang)
    language = catalogue.locale_identifier.partition("@")[0].partition(".")[0]  # sr_RS.UTF-8@latin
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
    translations = list(message.string or [""])
    originals = message.id if len(translations) == 2 else message.id[:1]
    return [Pair(*form) for form in zip(originals, translations, strict=False)]
