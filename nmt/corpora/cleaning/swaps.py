"""Which way round pairs are, by the runs of one to three characters that each language favours."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from babel.core import Locale, UnknownLocaleError, get_global
from numpy.typing import NDArray

from nmt.base.arrays import Floats, Indices
from nmt.text.languages import primary_language

Sides = tuple[Sequence[str], Sequence[str]]  # sources and targets

GRAM_HASHES = 1 << 18
MOST_CHARACTERS = 200  # of a line; they show its language
SAMPLE_PAIRS, BLOCK_LINES = 2000, 10_000
ROUNDS, OWN_COUNT = 4, 50  # a run that is counted less often would vouch for the pairs that have it
STRAY_SHARE = 0.01
CLEAR_LEAN, CLEAR_TOTAL = 0.15, 20.0  # nats, for each run of characters and for a whole line
CLEAR_DIFFERENCE = 0.1  # nats for each run, between the two sides of a corpus
FEWEST_NAMES = 100
# CLDR's codes for writing systems that are not one script of Unicode's.
MIXED_SCRIPTS = {"Jpan": ("Hani", "Hira", "Kana"), "Kore": ("Hang",), "Hans": ("Hani",), "Hant": ("Hani",)}


def swapped_pairs(sides: Sides, languages: tuple[str, str]) -> NDArray[np.bool_]:
    """Those that clearly run against the language codes, or if those cannot tell, against most pairs."""
    sample = _usual_way(sides)
    leanings = _leanings(sample)
    leans = np.array([_leans(side, leanings) for side in sides])
    (source, target), clear = leans[:, 0], np.maximum(CLEAR_TOTAL, CLEAR_LEAN * leans[:, 1])
    against = (source < -clear[0]) & (target > clear[1])
    if not _contradicts_codes(sample, languages):
        return against
    if against.mean() < STRAY_SHARE:
        return np.ones_like(against)
    return (source > clear[0]) & (target < -clear[1])


def sample_rows(count: int) -> Indices:
    """At random, since every tenth line may be a wrong one."""
    return np.random.default_rng(0).choice(count, min(count, SAMPLE_PAIRS), replace=False)


def _usual_way(sides: Sides) -> Sides:
    """A sample in which every pair runs as most do. Each round turns those that lean the other way."""
    rows = sample_rows(len(sides[0]))
    given = sample = np.array([[side[row] for row in rows] for side in sides], object)
    for _ in range(ROUNDS):
        leanings = _leanings((sample[0], sample[1]), OWN_COUNT)
        turned = _leans(given[0], leanings)[0] < _leans(given[1], leanings)[0]
        sample = np.where(turned ^ (turned.mean() > 0.5), given[::-1], given)
    return sample[0], sample[1]


def runs_other_way(sides: Sides, reference: Sides) -> bool:
    """Whether the sources are more like the reference's targets than the targets are."""
    leanings = _leanings(reference)
    source, target = (leanings[_grams(side)[0]].mean() for side in sides)
    return bool(target - source > CLEAR_DIFFERENCE)


def _contradicts_codes(sides: Sides, languages: tuple[str, str]) -> bool:
    source, target = map(primary_language, languages)
    texts = [" ".join(line[:MOST_CHARACTERS] for line in side[:200]) for side in sides]
    fits = np.array([[_share_in_script(text, language) for text in texts] for language in (source, target)])
    if abs(better_swapped := fits[0, 1] + fits[1, 0] - fits.trace()) > 0.5:
        return bool(better_swapped > 0)
    names = _names_in(source), _names_in(target)
    return min(map(len, names)) >= FEWEST_NAMES and runs_other_way(sides, names)


def _share_in_script(text: str, language: str) -> float:
    """Of the letters, those in the language's usual script. It is 0 for an unknown language."""
    try:
        script = get_global("likely_subtags")[language].split("_")[1]
        own = regex.compile("|".join(rf"\p{{Script={one}}}" for one in MIXED_SCRIPTS.get(script, [script])))
    except (KeyError, regex.error):
        return 0.0
    letters = "".join(filter(str.isalpha, text))
    return len(own.findall(letters)) / max(1, len(letters))


@cache
def _names_in(language: str) -> list[str]:
    """CLDR's words for countries, languages, currencies and scripts, which show how a language is spelt."""
    try:
        locale = Locale(language)
    except (UnknownLocaleError, ValueError):
        return []
    tables = locale.territories, locale.languages, locale.currencies, locale.scripts
    return [name for table in tables for name in table.values()]


def _leanings(sides: Sides, added_count: int = 2) -> Floats:
    """For each run of characters, the logarithm of how much more the sources use it than the targets."""
    source, target = (np.bincount(_grams(side)[0], minlength=GRAM_HASHES) for side in sides)
    unseen = added_count / min(source.sum(), target.sum())
    return np.log((source / source.sum() + unseen) / (target / target.sum() + unseen), dtype=np.float32)


def _leans(lines: Sequence[str], leanings: Floats) -> np.ndarray:
    """[2, lines]: the sum of each line's leanings, and how many they are."""
    blocks = (_grams(lines[first : first + BLOCK_LINES]) for first in range(0, len(lines), BLOCK_LINES))
    return np.hstack(
        [[np.bincount(owners, leanings[grams]), np.bincount(owners)] for grams, owners in blocks]
    )


def _grams(lines: Sequence[str]) -> tuple[Indices, Indices]:
    """The hashes, and the line of each."""
    padded = [f" {line[:MOST_CHARACTERS].lower()} " for line in lines]
    codes = np.frombuffer("".join([*padded, "  "]).encode("utf-32-le"), np.uint32).astype(np.int64)
    ones = codes[:-2]
    twos = ones * 7919 + codes[1:-1]
    threes = twos * 7919 + codes[2:]
    owners = np.repeat(np.arange(len(padded)), list(map(len, padded)))
    return np.concatenate([ones, twos, threes]) % GRAM_HASHES, np.tile(owners, 3)
