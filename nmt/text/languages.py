"""Language codes as people and tools write them: `en`, `EN`, `en-US`, `eng_Latn`. The data is CLDR's."""

import re
from collections.abc import Sequence
from functools import cache

from babel.core import Locale, UnknownLocaleError, get_global

# A language, then scripts and regions. Anything looser would take "de-icing" for German.
CODE = re.compile(r"[a-z]{2,3}(-([a-z]{4}|[a-z]{2}|\d{3})){0,2}")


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


def best_matches(code: str, labels: Sequence[str]) -> list[int]:
    """The positions of the labels that suit a language best. More than one is an ambiguity."""
    closeness = [_closeness(code, label) for label in labels]
    best = max(closeness, default=0)
    return [position for position, value in enumerate(closeness) if value == best > 0]


def _closeness(code: str, label: str) -> int:
    """2 for the same code, 1 for a wider or narrower one or the language's name, else 0."""
    wanted, found = _subtags(code), _subtags(label)
    if wanted == found:
        return 2
    if label.strip().casefold() in _names(primary_language(code)):
        return 1
    if not CODE.fullmatch("-".join(found)) or primary_language(code) != primary_language(label):
        return 0
    wanted_details, found_details = set(wanted[1:]), set(found[1:])
    # en-GB is not en-US, and zh-Hant is not zh-Hans.
    return 1 if wanted_details <= found_details or found_details <= wanted_details else 0


@cache
def _names(language: str) -> frozenset[str]:
    """A language's name in English and in itself."""
    try:
        locale = Locale(language)
    except (UnknownLocaleError, ValueError):
        return frozenset()
    return frozenset(name.casefold() for name in (locale.english_name, locale.language_name) if name)


def _subtags(code: str) -> list[str]:
    return code.strip().lower().replace("_", "-").split("-")
