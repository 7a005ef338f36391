"""Which way round the pairs of a corpus are."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from babel.core import Locale, UnknownLocaleError
from numpy.typing import NDArray

from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.text.language_identifier import CLEAR_ODDS, LanguageIdentifier, Words, usual_letter, words_in
from nmt.text.languages import primary_language

Sides = tuple[Sequence[str], Sequence[str]]  # sources and targets

MOST_CHARACTERS = 200  # of a line; they show its language
SAMPLE_PAIRS, FEW_PAIRS, BLOCK_LINES = 2000, 300, 20_000
ROUNDS = 6
ADDED_COUNT = 20  # a word that is counted less often would vouch for the few pairs that have it
DOUBTFUL_SHARE = 0.4  # of the pairs that run the usual way; the least sure of them teach nothing
STRAY_SHARE = 0.01
FEWEST_NAMES = 100


def swapped_pairs(sides: Sides, languages: tuple[str, str]) -> NDArray[np.bool_]:
    """Those that clearly run against the language codes, or if those cannot tell, against most pairs."""
    rows = _sample_rows(len(sides[0]))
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


def identifier_of(texts: Texts) -> LanguageIdentifier:
    """For the language of the sources, and that of the targets."""
    return LanguageIdentifier.taught_by(*map(words_of, sample_of(texts)))


def runs_against(texts: Texts, reference: Texts) -> bool:
    """Whether its sources are clearly in the language of the reference's targets, and the other way round."""
    return identifier_of(reference).runs_other_way(*map(words_of, sample_of(texts)))


def sample_of(texts: Texts) -> Sides:
    sources, targets = map(texts.select(_sample_rows(len(texts))).side, SIDES)
    return sources, targets


def _sample_rows(count: int) -> NDArray[np.int64]:
    """At random, since every tenth line may be a wrong one."""
    return np.random.default_rng(0).choice(count, min(count, SAMPLE_PAIRS), replace=False)


def words_of(lines: Sequence[str]) -> list[Words]:
    return [words_in(line[:MOST_CHARACTERS]) for line in lines]


def _usual_way(sources: list[Words], targets: list[Words]) -> tuple[list[Words], list[Words]]:
    """The pairs that run as most do, by their common words. Each round turns those that lean against."""
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(word, len(numbers)) for word in chain(*sources, *targets)], int)
    texts = np.repeat(np.arange(2 * len(sources)), list(map(len, sources + targets)))
    is_target, pairs = np.divmod(texts, len(sources))
    margins: np.ndarray = np.zeros(len(sources))  # by which each pair runs the usual way
    for _ in range(ROUNDS):
        is_second = is_target != (margins < 0)[pairs]
        counts = np.array([np.bincount(words[is_second == side], minlength=len(numbers)) for side in (0, 1)])
        totals = counts.sum(axis=1, keepdims=True).clip(min=1)
        first, second = np.log(counts / totals + ADDED_COUNT / totals.min())[:, words]
        margins = np.bincount(pairs, np.where(is_target, second - first, first - second), len(sources))
        if np.mean(margins < 0) > 0.5:
            margins = -margins
    rows = np.flatnonzero(margins >= np.quantile(margins[margins >= 0], DOUBTFUL_SHARE))
    return [sources[row] for row in rows], [targets[row] for row in rows]


def _contradicts_codes(sides: list[list[Words]], languages: tuple[str, str]) -> bool:
    texts = ["".join(map("".join, side)) for side in sides]
    fits = np.array([[_share_in_script(text, language) for text in texts] for language in languages])
    if abs(better_swapped := fits[0, 1] + fits[1, 0] - fits.trace()) > 0.5:
        return bool(better_swapped > 0)
    names = [_names_in(primary_language(language)) for language in languages]
    if min(map(len, names)) < FEWEST_NAMES:
        return False
    return LanguageIdentifier.taught_by(*names).runs_other_way(*sides)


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
