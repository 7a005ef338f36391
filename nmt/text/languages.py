"""Language codes as people and tools write them: `en`, `EN`, `en-US`, `eng_Latn`. The data is CLDR's."""

import re
from collections.abc import Sequence
from functools import cache

from babel.core import Locale, UnknownLocaleError, get_global

# A language, then scripts and regions. Anything looser would take "de-icing" for German.
CODE = re.compile(r"[a-z]{2,3}(-([a-z]{4}|[a-z]{2}|\d{3})){0,2}")
BRACKETED = re.compile(r"([^()\[\]]+)[(\[]([^()\[\]]+)[)\]]")  # German (Germany), or Term [de]


def primary_language(code: str) -> str:
    """The two-letter code where there is one: `ko` for `kor`, `ko-KR` and `KO`."""
    language = _subtags(code)[0]
    if language == "src":  # far more often "source" than Logudorese Sardinian
        return language
    preferred = _subtags(get_global("language_aliases").get(language, language))[0]
    return "tl" if preferred == "fil" else preferred  # CLDR alone prefers three letters here


def language_name(code: str) -> str:
    """The English name of a language, or the code itself if it names none."""
    language = primary_language(code)
    return Locale("en").languages.get(language, code)


def is_language_code(label: str) -> bool:
    return bool(CODE.fullmatch("-".join(_subtags(label)))) and language_name(label) != label


def language_called(label: str, readers: Sequence[str]) -> str | None:
    """The language that has this name in English, or in the language of one of the `readers`."""
    name = label.partition("(")[0].strip().casefold()
    codes = (_codes_by_name(primary_language(reader)).get(name) for reader in ("en", *readers))
    return next(filter(None, codes), None)


def best_matches(code: str, labels: Sequence[str], reader: str = "en") -> list[int]:
    """The positions of the labels that suit a language best. More than one is an ambiguity.

    A label may be the language's name in English, in itself, or in the language of the `reader`.
    """
    closeness = [_closeness(code, label, reader) for label in labels]
    best = max(closeness, default=0)
    return [position for position, value in enumerate(closeness) if value == best > 0]


def _closeness(code: str, label: str, reader: str) -> int:
    """3 for the same code, 2 for a wider or narrower one or a name, 1 for either with a remark, else 0."""
    wanted, found = _subtags(code), _subtags(label)
    if wanted == found:
        return 3
    if parts := BRACKETED.fullmatch(label.strip()):
        return int(any(_closeness(code, part, reader) for part in parts.groups()))
    if language_called(label, (code, reader)) == primary_language(code) and "(" not in label:
        return 2
    if not CODE.fullmatch("-".join(found)) or primary_language(code) != primary_language(label):
        return 0
    wanted_details, found_details = set(wanted[1:]), set(found[1:])
    # en-GB is not en-US, and zh-Hant is not zh-Hans.
    return 2 if wanted_details <= found_details or found_details <= wanted_details else 0


@cache
def _codes_by_name(language: str) -> dict[str, str]:
    """What a language calls every language."""
    try:
        names = Locale(language).languages
    except (UnknownLocaleError, ValueError):
        return {}
    # en_GB is "British English", which must not pass for any English.
    return {name.casefold(): primary_language(code) for code, name in names.items() if "_" not in code}


def _subtags(code: str) -> list[str]:
    return code.strip().lower().replace("_", "-").split("-")
