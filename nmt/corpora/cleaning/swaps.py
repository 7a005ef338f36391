"""Which way round the pairs of a corpus are."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from babel.core import Locale, UnknownLocaleError
from numpy.typing import NDArray

from nmt.base.arrays import Indices
from nmt.text.language_identifier import CLEAR_ODDS, LanguageIdentifier, Words, usual_letter, words_in
from nmt.text.languages import primary_language

Sides = tuple[Sequence[str], Sequence[str]]  # sources and targets

MOST_CHARACTERS = 200  # of a line; they show its language
SAMPLE_PAIRS, FEW_PAIRS, BLOCK_LINES = 2000, 300, 20_000
ROUNDS = 6
STRAY_SHARE = 0.01
FEWEST_NAMES = 100


def swapped_pairs(sides: Sides, languages: tuple[str, str]) -> NDArray[np.bool_]:
    """Those that clearly run against the language codes, or if those cannot tell, against most pairs."""
    rows = sample_rows(len(sides[0]))
    sample = _usual_way(*(words_of([side[row] for row in rows]) for side in sides))
    identifier, firsts = LanguageIdentifier.taught_by(*sample), range(0, len(sides[0]), BLOCK_LINES)
    source, target = (
        np.concatenate([identifier.leans(words_of(side[first : first + BLOCK_LINES])) for first in firsts])
        for side in sides
    )
    against = (source < -CLEAR_ODDS) & (target > CLEAR_ODDS)
    if not _contradicts_codes([side[:FEW_PAIRS] for side in sample], languages):
        return against
    if against.mean() < STRAY_SHARE:
        return np.ones_like(against)
    return (source > CLEAR_ODDS) & (target < -CLEAR_ODDS)


def sample_rows(count: int) -> Indices:
    """At random, since every tenth line may be a wrong one."""
    return np.random.default_rng(0).choice(count, min(count, SAMPLE_PAIRS), replace=False)


def words_of(lines: Sequence[str]) -> list[Words]:
    return [words_in(line[:MOST_CHARACTERS]) for line in lines]


def _usual_way(sources: list[Words], targets: list[Words]) -> tuple[list[Words], list[Words]]:
    """The pairs that run as most do. Each half turns the other its way, so no pair vouches for itself."""
    is_turned = np.zeros(len(sources), bool)
    for half in (round % 2 for round in range(ROUNDS)):
        identifier = LanguageIdentifier.taught_by(sources[1 - half :: 2], targets[1 - half :: 2])
        wrong = identifier.leans(sources[half::2]) < identifier.leans(targets[half::2]) - 1
        for row in 2 * np.flatnonzero(wrong) + half:
            sources[row], targets[row], is_turned[row] = targets[row], sources[row], not is_turned[row]
        if wrong.sum() <= STRAY_SHARE * len(wrong):
            break
    usual = is_turned.mean() > 0.5
    rows = np.flatnonzero(is_turned == usual)
    first, second = ([side[row] for row in rows] for side in (sources, targets))
    return (second, first) if usual else (first, second)


def _contradicts_codes(sides: list[list[Words]], languages: tuple[str, str]) -> bool:
    texts = ["".join(map("".join, side)) for side in sides]
    fits = np.array([[_share_in_script(text, language) for text in texts] for language in languages])
    if abs(better_swapped := fits[0, 1] + fits[1, 0] - fits.trace()) > 0.5:
        return bool(better_swapped > 0)
    names = [_names_in(primary_language(language)) for language in languages]
    return min(map(len, names)) >= FEWEST_NAMES and LanguageIdentifier.taught_by(*names).runs_other_way(
        *sides
    )


def _share_in_script(letters: str, language: str) -> float:
    """It is 0 for an unknown language."""
    usual = usual_letter(language)
    return len(usual.findall(letters)) / len(letters) if usual and letters else 0.0


@cache
def _names_in(language: str) -> list[Words]:
    """CLDR's words for countries, languages, currencies and scripts, which show how a language is spelt."""
    try:
        locale = Locale(language)
    except (UnknownLocaleError, ValueError):
        return []
    tables = locale.territories, locale.languages, locale.currencies, locale.scripts
    return [words_in(name) for table in tables for name in table.values()]
