"""Telling languages apart by the words that their models were trained on, so that any language will do."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import regex
from babel.core import get_global

from nmt.alignment.word_model.vocabulary import fold
from nmt.store.directions import by_direction
from nmt.store.folder import StoredModel
from nmt.text.casing import WORD
from nmt.text.languages import primary_language
from nmt.text.words import UNSPACED, word_spans

# The words of a model's source language, and about how common each is, from what its folder records.

LONGEST_WORD = 30  # letters; the probability of a much longer one would round to 0
LEAST_USUAL = 0.2  # of the words; with fewer in the usual script, the corpus is in another
UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}]\p{{M}}*")
MIXED_SCRIPTS = {"Jpan": "Hani Hira Kana", "Kore": "Hang Hani", "Hans": "Hani", "Hant": "Hani"}


def words_in(text: str) -> list[str]:
    """Where a script has no spaces, each letter is one."""
    text = UNSPACED_LETTER.sub(r" \g<0> ", text)
    return [fold(text[start:end])[:LONGEST_WORD] for start, end in word_spans(text) if text[start].isalpha()]


def source_words(model: StoredModel) -> Counter[str]:
    """The known words are only those of scripts with case, so the pieces stand in for the others."""
    conventions, pieces = model.tokenizer.conventions, map(model.tokenizer.text_of, _source_pieces(model))
    if conventions:
        counts = _by_rank(conventions.source) + _by_rank(piece for piece in pieces if not WORD.search(piece))
    else:
        counts = _by_rank(pieces)
    letter = _usual_letter(model.source_lang)
    usual = Counter({word: count for word, count in counts.items() if letter and letter.match(word)})
    return usual if len(usual) > LEAST_USUAL * len(counts) else counts


def _source_pieces(model: StoredModel) -> list[int]:
    """Commonest first. The tokenizer is shared, but each direction records what its targets never held."""
    every = range(len(model.tokenizer))
    for direction, facts in by_direction(model.corpus, model.directions[0]).items():
        if direction.target == model.source_lang:
            return sorted(set(every) - set(facts.unwritten_pieces))
    return [*model.corpus.unwritten_pieces, *(() if model.tokenizer.conventions else every)]


def _by_rank(texts: Iterable[str]) -> Counter[str]:
    """Zipf's law: the nth word is n times as rare as the first."""
    ranked = dict.fromkeys(words_in(" ".join(texts)))
    return Counter({word: len(ranked) // rank for rank, word in enumerate(ranked, 1)})


def _usual_letter(code: str) -> regex.Pattern[str] | None:
    """Of the script that the code names, or else that CLDR expects."""
    likely = get_global("likely_subtags").get(primary_language(code), "")
    if script := re.search(r"[-_]([A-Z][a-z]{3})(?![a-z])", f"{code} {likely}"):
        names = MIXED_SCRIPTS.get(script[1], script[1]).split()
        with suppress(regex.error):  # it is none of Unicode's
            return regex.compile("|".join(rf"\p{{Script={name}}}" for name in names))
    return None


SAMPLE = 1000  # characters of a text that are read
SPELT_WORDS = 5000  # the commonest words, which teach a language's spelling
KNOWN = 0.7  # the share of a language's running words that its list is expected to have
FOREIGN = 0.02  # the share that may be of any language, such as names
UNSEEN_LETTER = 1e-4
EDGE = " "


class Profile:
    """How probable a word is in one language: as one of its known words, or by its spelling."""

    def __init__(self, counts: Counter[str]) -> None:
        self._counts, self._total = counts, counts.total() or 1
        self._runs = Counter[str]()  # of one, two and three letters
        for word, _ in counts.most_common(SPELT_WORDS):
            padded = 2 * EDGE + word + EDGE
            self._runs.update(padded[end - n : end + 1] for end in range(2, len(padded)) for n in range(3))
        self._contexts, self._followers = Counter[str](), Counter[str]()
        for run, count in self._runs.items():
            self._contexts[run[:-1]] += count
            self._followers[run[:-1]] += 1

    def of_word(self, word: str) -> float:
        padded = 2 * EDGE + word + EDGE
        spelling = math.prod(self._of_last(padded[end - 2 : end + 1]) for end in range(2, len(padded)))
        return KNOWN * self._counts[word] / self._total + (1 - KNOWN) * spelling

    def of_letter(self, letter: str) -> float:
        return self._runs[letter] / (self._contexts[""] or 1)

    def _of_last(self, run: str) -> float:
        """Of a letter after the others. Witten-Bell smoothing trusts a context that has few followers."""
        shorter = self._of_last(run[1:]) if len(run) > 1 else UNSEEN_LETTER
        if not (followers := self._followers[run[:-1]]):
            return shorter
        return (self._runs[run] + followers * shorter) / (self._contexts[run[:-1]] + followers)


class Detector:
    def __init__(self, words: Mapping[str, Counter[str]]) -> None:
        """`words` has each language's folded words, with their counts."""
        self._profiles = {language: Profile(counts) for language, counts in words.items()}

    def confidences(self, text: str, among: Sequence[str]) -> dict[str, float]:
        """From 0 to 1, the likeliest first. What they leave of 1 is for a language that no model reads."""
        words = words_in(text[:SAMPLE])
        if not words:
            return dict.fromkeys(among, 0.0)
        odds = dict.fromkeys(self._profiles, 0.0)  # in nats, against letters in a random order
        for word in words:
            chance = math.prod(map(self._of_letter, word + EDGE))
            for language, profile in self._profiles.items():
                odds[language] += math.log(FOREIGN + (1 - FOREIGN) * profile.of_word(word) / chance)
        highest = max(0, *odds.values())
        total = sum(math.exp(one - highest) for one in (0, *odds.values()))
        ranked = sorted(among, key=lambda language: -odds[language])
        return {language: math.exp(odds[language] - highest) / total for language in ranked}

    def _of_letter(self, letter: str) -> float:
        return max(UNSEEN_LETTER, *(profile.of_letter(letter) for profile in self._profiles.values()))
