"""A count, as in "%d files" or "250 files", is read as a number word: "three files".

Digits beside a noun are as often its name, as in "line 3", and a model takes most of them for that. A number
word always counts, and its noun agrees with it. The word that is written for it is replaced like any slot.
"""

import re
from collections.abc import Container, Sequence
from functools import cache

from unicode_rbnf import RbnfEngine

from nmt.text.conventions import Conventions
from nmt.text.languages import MANY, locale_of, primary_language

NUMBERS = 3, 2, *range(4, 11), 1  # the words that are tried, in order
COMMON = 3  # the model has learnt a word well if it is in the first such part of the corpus's list


class Numerals:
    """The number words that a model knows. CLDR spells them."""

    def __init__(self, languages: tuple[str, str], conventions: Conventions) -> None:
        self._rules = [locale.plural_form for locale in map(locale_of, languages) if locale]
        self._words: dict[int, str] = {}
        self.translations: dict[str, list[str]] = {}  # the commonest first, and last the digits
        sides = conventions.source[: len(conventions.source) // COMMON], conventions.target
        for number in NUMBERS:
            ours, theirs = (_spellings(number, *side) for side in zip(languages, sides, strict=True))
            if ours:
                self._words[number], self.translations[ours[0]] = ours[0], [*theirs, str(number)]

    def word_for(self, count: str, taken: Container[str]) -> str | None:
        """One that takes the same plural form in both languages. A placeholder takes the plain plural."""
        number = int(re.sub(r"\D", "", count)) if count[0].isdecimal() else MANY
        alike = (
            word
            for other, word in self._words.items()
            if (other == 1) == (number == 1) and all(rule(other) == rule(number) for rule in self._rules)
        )
        return next((word for word in alike if word not in taken), None)


def _spellings(number: int, language: str, words: Sequence[str]) -> list[str]:
    """Those among `words`, in any gender or case."""
    engine = _engine(primary_language(language))
    forms = set(engine.format_number(number).text_by_ruleset.values() if engine else ())
    return sorted(forms.intersection(words), key=words.index)


@cache
def _engine(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
