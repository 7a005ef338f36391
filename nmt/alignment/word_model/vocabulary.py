"""One language's words, and the stems that they share with others.

A word is counted at three *levels*: as itself, by its first five letters and by its first three.
"""

import copy
import unicodedata
from collections.abc import Sequence

import numpy as np

from nmt.alignment.word_model.blocks import Ids, Sentences, frequencies_in
from nmt.alignment.word_model.spelling import letters_of, signatures_of
from nmt.values.arrays import Indices

STEM_LENGTHS = 5, 3
LEVELS = 1 + len(STEM_LENGTHS)


def fold(word: str) -> str:
    """The form under which a word is counted."""
    return unicodedata.normalize("NFKC", word).casefold()


class Vocabulary:
    """One language's folded words, the most frequent first, and the compounds that its text is cut into."""

    def __init__(self, words: list[str], frequencies: Indices, compounds: dict[str, int]) -> None:
        self.words = words
        self.frequencies = frequencies
        self.compounds = compounds
        self.signatures = signatures_of(words)
        self._numbers = [
            {form: number for number, form in enumerate(dict.fromkeys(forms))} for forms in _forms(words)
        ]
        self.keys = self.keys_of(words)

    def keys_of(self, words: Sequence[str]) -> Ids:
        """[LEVELS, words]: the numbers of folded words and of their stems. Unseen ones share a spare one."""
        levels = zip(self._numbers, _forms(words), strict=True)
        spare = len(self.words)
        return np.array([[numbers.get(form, spare) for form in forms] for numbers, forms in levels], np.int32)

    def counted_in(self, texts: list[Sentences]) -> "Vocabulary":
        """The same words with their frequencies in these texts, so that the others do not seem unlinked."""
        recounted = copy.copy(self)
        recounted.frequencies = frequencies_in(texts, len(self.words)).clip(min=1)
        return recounted


def _forms(words: Sequence[str]) -> list[Sequence[str]]:
    letters = [letters_of(word) for word in words]
    return [words, *([word[:length] for word in letters] for length in STEM_LENGTHS)]
