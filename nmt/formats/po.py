"""The pairs of a gettext catalogue."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from nmt.formats.direction import Direction, OtherLanguages, direction_of
from nmt.formats.po_parser import Catalogue, Entry, plural_rule
from nmt.formats.request import Pair, Request, in_context
from nmt.system.messages import warn
from nmt.text.languages import primary_language
from nmt.text.patterns import PLACEHOLDER

MANY = 25  # past the numbers that have forms of their own, and not ending in one of them


def read_catalogue(path: Path, request: Request) -> Iterator[Pair]:
    catalogue = Catalogue(path, request.encoding)
    reverse = _is_reversed(catalogue, request)
    rule = plural_rule(catalogue.header("Plural-Forms"))
    forms = (rule.form_for(1), rule.form_for(MANY)) if rule else None
    if obsolete := catalogue.count_obsolete():
        request.skipped["obsolete"] += obsolete
    line, counted = 1, 0
    for entry in catalogue.entries():
        start = entry.parts["msgid"].start
        line, counted = line + catalogue.text.count("\n", counted, start), start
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
            elif "msgid_plural" in entry.parts and placeholders_in(original) != placeholders_in(translation):
                request.skipped["plural forms with other placeholders"] += 1
            else:
                pair = Pair(translation, original) if reverse else Pair(original, translation)
                request.on_line(line)
                yield in_context(pair, entry.context)


def foreign_catalogues(paths: Sequence[Path], request: Request) -> set[Path]:
    """Catalogues into several languages translate one original, which by gettext's custom is English.

    Taken alone, the one for en_GB would pass for a translation from the other language that was asked for.
    """
    languages = {path: Catalogue(path, request.encoding).language() for path in paths}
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


def _is_reversed(catalogue: Catalogue, request: Request) -> bool:
    if not (language := catalogue.language()):
        # Nothing is declared, but by gettext's custom a msgid is English.
        return primary_language(request.target_lang) == "en" != primary_language(request.source_lang)
    direction = direction_of(None, language, request.source_lang, request.target_lang)
    if direction is Direction.OTHER_LANGUAGES:
        raise OtherLanguages(
            f"{catalogue.path} holds translations into {language}, which is neither {request.source_lang} "
            f"nor {request.target_lang}. Check -s and -t, or correct the file's Language header."
        )
    return direction is Direction.REVERSED


def _pairs(entry: Entry, forms: tuple[int, int] | None) -> list[Pair]:
    singular, translations = entry.parts["msgid"].text, entry.translations
    if "msgid_plural" not in entry.parts or not any(translations):
        return [Pair(singular, translations[0])]
    # Without a rule, the plural is known only where there is just one.
    numbers = forms or ((0, 1) if len(translations) == 2 else (0,))
    originals, by_number = (singular, entry.parts["msgid_plural"].text), dict(enumerate(translations))
    return [Pair(text, by_number.get(number, "")) for text, number in zip(originals, numbers, strict=False)]


def placeholders_in(text: str) -> list[str]:
    """A translation may number them to change their order: %2$s is %s."""
    return sorted(re.sub(r"^%\d+\$", "%", found) for found in PLACEHOLDER.findall(text))
