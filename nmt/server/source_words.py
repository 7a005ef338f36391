"""The words of a model's source language, and about how common each is, from what its folder records."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import regex
from babel.core import get_global

from nmt.alignment.word_model.vocabulary import fold
from nmt.store.facing import by_direction
from nmt.store.folder import StoredModel
from nmt.text.casing import WORD
from nmt.text.languages import primary_language
from nmt.text.scripts import UNSPACED
from nmt.text.words import word_spans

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
    usage, pieces = model.tokenizer.usage, map(model.tokenizer.text_of, _source_pieces(model))
    if usage:
        counts = _by_rank(usage.source) + _by_rank(piece for piece in pieces if not WORD.search(piece))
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
    return [*model.corpus.unwritten_pieces, *(() if model.tokenizer.usage else every)]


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
