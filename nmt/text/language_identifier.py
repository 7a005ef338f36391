"""Telling languages apart by their words and their spelling. It learns from examples, so any will do."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import regex

from nmt.text.languages import script_of
from nmt.text.words import UNSPACED

Words = Sequence[str]  # of one text, from `words_in`

LONGEST_WORD = 30  # letters; the probability of a much longer one would round to 0
SPELT_WORDS = 5000  # the commonest words, which teach a language's spelling
KNOWN = 0.7  # the share of a language's running words that its list is expected to have
FOREIGN = 0.02  # the share that may be of any language, such as names
UNSEEN_LETTER = 1e-4
CODE_BITS = 21  # of a character, so that three make one number
CLEAR_ODDS = 12.0  # nats
CLEAR_DIFFERENCE = 1.0  # nats for each word, between the two sides of a corpus

SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]+"
LETTERS = regex.compile(rf"(?V1){SPACED}(?:['’-]{SPACED})*|\p{{L}}\p{{M}}*")
# CLDR's codes for writing systems that are not one script of Unicode's.
MIXED_SCRIPTS = {"Jpan": "Hani Hira Kana", "Kore": "Hang Hani", "Hans": "Hani", "Hant": "Hani"}


def words_in(text: str) -> list[str]:
    """Those that begin with a letter. Where a script has no spaces, each letter is one."""
    words = LETTERS.findall(unicodedata.normalize("NFKC", text).casefold())
    return [word[:LONGEST_WORD] for word in words if word[0].isalpha()]


class LanguageIdentifier:
    def __init__(self, counts: Iterable[Counter[str]]) -> None:
        """Each language's words, with how common they are."""
        self._profiles = list(map(_Profile, counts))

    @classmethod
    def taught_by(cls, *examples: Iterable[Words]) -> "LanguageIdentifier":
        """Texts in each language."""
        return cls(Counter(chain.from_iterable(texts)) for texts in examples)

    def odds(self, texts: Sequence[Words]) -> np.ndarray:
        """[languages, texts], in nats, against letters in a random order."""
        numbers: dict[str, int] = {}
        running = [numbers.setdefault(word, len(numbers)) for text in texts for word in text]
        owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        spelt = _Spellings(list(numbers))
        letters = np.max([profile.of_letters(spelt) for profile in self._profiles], axis=0)
        by_chance = spelt.products(letters.clip(min=UNSEEN_LETTER))
        odds = (np.log(FOREIGN + (1 - FOREIGN) * one.of_words(spelt) / by_chance) for one in self._profiles)
        return np.array([np.bincount(owners, own[running], len(texts)) for own in odds], float)

    def probabilities(self, text: Words) -> list[float]:
        """Of each language. What they leave of 1 is for one that it does not know."""
        odds = self.odds([text])[:, 0]
        return (np.exp(odds - np.logaddexp.reduce([0, *odds])) * bool(text)).tolist()

    def leans(self, texts: Sequence[Words]) -> np.ndarray:
        """How much likelier each is in the first language than in the second. `CLEAR_ODDS` is clearly."""
        first, second = self.odds(texts)
        return first - second

    def runs_other_way(self, sources: Sequence[Words], targets: Sequence[Words]) -> bool:
        """Whether, clearly, the sources are in the second language and the targets in the first."""
        sides = [[word for text in side for word in text] for side in (sources, targets)]
        source, target = self.leans(sides) / [max(1, len(side)) for side in sides]
        return bool(target - source > max(CLEAR_DIFFERENCE, CLEAR_ODDS / max(1, min(map(len, sides)))))


class _Spellings:
    """Every letter of some words, and each word's end, with the none, one and two letters before it."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.owners = np.repeat(np.arange(len(words)), [len(word) + 1 for word in words])
        text = "".join(f"  {word} " for word in words)
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
        places = np.arange(len(self.owners)) + 2 * (self.owners + 1)
        one_before = codes[places - 1]
        self.contexts = np.array([0 * places, one_before, codes[places - 2] << CODE_BITS | one_before])
        self.runs = self.contexts << CODE_BITS | codes[places]

    def products(self, probabilities: np.ndarray) -> np.ndarray:
        """From those of the letters to those of the words."""
        return np.exp(np.bincount(self.owners, np.log(probabilities), len(self.words)))


class _Tally:
    """A `Counter` for whole arrays of numbers."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys, self.counts = np.unique(np.append(keys, -1), return_counts=True)

    def of(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.keys, keys, side="right") - 1
        return self.counts[places] * (self.keys[places] == keys)


class _Profile:
    """How probable a word is in one language: as one of its known words, or by its spelling."""

    def __init__(self, counts: Counter[str]) -> None:
        self.counts, self.total = counts, counts.total() or 1
        spelt = _Spellings([word for word, _ in counts.most_common(SPELT_WORDS)])
        self.runs, self.contexts = _Tally(spelt.runs), _Tally(spelt.contexts)
        self.followers = _Tally(self.runs.keys >> CODE_BITS)

    def of_letters(self, spelt: _Spellings) -> np.ndarray:
        return self.runs.of(spelt.runs[0]) / self.contexts.of(spelt.contexts[0]).clip(min=1)

    def of_words(self, spelt: _Spellings) -> np.ndarray:
        letters = np.full(len(spelt.owners), UNSEEN_LETTER)
        for runs, contexts in zip(spelt.runs, spelt.contexts, strict=True):
            # Witten-Bell smoothing trusts a context that has few different followers.
            followers = self.followers.of(contexts).clip(min=1)
            letters = (self.runs.of(runs) + followers * letters) / (self.contexts.of(contexts) + followers)
        known = np.array([self.counts.get(word, 0) for word in spelt.words]) / self.total
        return KNOWN * known + (1 - KNOWN) * spelt.products(letters)


def usual_letter(code: str) -> regex.Pattern[str] | None:
    """Of the script that a language code names, or else that CLDR expects."""
    if script := script_of(code):
        names = MIXED_SCRIPTS.get(script, script).split()
        with suppress(regex.error):  # it is none of Unicode's
            return regex.compile("|".join(rf"\p{{Script={name}}}" for name in names))
    return None
