"""The pairs of a gettext catalogue."""

import gettext
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from nmt.formats.direction import Direction, OtherLanguages, direction_of
from nmt.formats.po_parser import Catalogue, Entry
from nmt.formats.request import Pair, Request
from nmt.system.messages import warn
from nmt.text.languages import primary_language
from nmt.text.patterns import PLACEHOLDER

MANY = 25  # past the numbers that have forms of their own, and not ending in one of them


def read_catalogue(path: Path, request: Request) -> Iterator[Pair]:
    catalogue = Catalogue(path, request.encoding)
    reverse = _is_reversed(catalogue, request)
    forms = _forms_for_one_and_many(catalogue)
    if obsolete := catalogue.count_obsolete():
        request.skipped["obsolete"] += obsolete
    for entry in catalogue.entries():
        if entry.is_header:
            continue
        if entry.unopened:  # a slip of hand editing, which harms no other entry
            warn(f'{path}, line {catalogue.line_of(entry.unopened[0])}: the string has no opening ". Add it.')
            request.skipped["broken entries"] += 1
            continue
        if "fuzzy" in entry.flags:
            request.skipped["fuzzy"] += 1
            continue
        for original, translation in _pairs(entry, forms):
            if not translation.strip():
                request.skipped["untranslated"] += 1
            elif "msgid_plural" in entry.parts and _placeholders(original) != _placeholders(translation):
                request.skipped["plural forms with other placeholders"] += 1
            else:
                yield Pair(translation, original) if reverse else Pair(original, translation)


def foreign_catalogues(paths: Sequence[Path], request: Request) -> set[Path]:
    """Catalogues into several languages translate one original, which by gettext's custom is English.

    Taken alone, the one for en_GB would pass for a translation from the other language that was asked for.
    """
    languages = {path: _language(Catalogue(path, request.encoding)) for path in paths}
    counts = Counter(primary_language(language) for language in languages.values() if language)
    if len(counts) < 2:
        return set()
    # A catalogue that names no language is in that of nearly all the others, or else is named for its own.
    usual = next((language for language, count in counts.items() if count >= 0.9 * counts.total()), None)
    wanted = request.source_lang, request.target_lang
    return {
        path
        for path, language in languages.items()
        if direction_of("en", language or usual or path.stem, *wanted) is Direction.OTHER_LANGUAGES
    }


def _language(catalogue: Catalogue) -> str | None:
    """The header's, or that of the folder in gettext's layout: de/LC_MESSAGES/app.po."""
    folder = catalogue.path.parent
    declared = catalogue.header("Language") or (folder.parent.name if folder.name == "LC_MESSAGES" else "")
    return re.split(r"[^\w-]", declared)[0] or None  # sr_RS of sr_RS.UTF-8@latin


def _is_reversed(catalogue: Catalogue, request: Request) -> bool:
    if not (language := _language(catalogue)):
        # Nothing is declared, but by gettext's custom a msgid is English.
        return primary_language(request.target_lang) == "en" != primary_language(request.source_lang)
    direction = direction_of(None, language, request.source_lang, request.target_lang)
    if direction is Direction.OTHER_LANGUAGES:
        raise OtherLanguages(
            f"{catalogue.path} holds translations into {language}, which is neither {request.source_lang} "
            f"nor {request.target_lang}. Check -s and -t, or correct the file's Language header."
        )
    return direction is Direction.REVERSED


def _forms_for_one_and_many(catalogue: Catalogue) -> tuple[int, int] | None:
    """None if the header has no rule that works, as in a template."""
    try:
        rule = gettext.c2py(re.findall(r"\bplural\s*=([^;]*)", catalogue.header("Plural-Forms"))[0])
        return rule(1), rule(MANY)
    except (IndexError, ValueError, SyntaxError, ArithmeticError):
        return None


def _pairs(entry: Entry, forms: tuple[int, int] | None) -> list[Pair]:
    singular, translations = entry.parts["msgid"].text, entry.translations
    if "msgid_plural" not in entry.parts or not any(translations):
        return [Pair(singular, translations[0])]
    # Without a rule, the plural is known only where there is just one.
    numbers = forms or ((0, 1) if len(translations) == 2 else (0,))
    originals, by_number = (singular, entry.parts["msgid_plural"].text), dict(enumerate(translations))
    return [Pair(text, by_number.get(number, "")) for text, number in zip(originals, numbers, strict=False)]


def _placeholders(text: str) -> list[str]:
    """A translation may number them to change their order: %2$s is %s."""
    return sorted(re.sub(r"^%\d+\$", "%", found) for found in PLACEHOLDER.findall(text))
