"""One language's words, and the stems that they share with others.

A word is counted at three *levels*: as itself, by its first five letters and by its first three. Its
*signature* has one bit set for each two letters that follow each other in it. Signatures that are alike give
away names, numbers and loanwords in any pair of languages.
"""

import copy
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from nmt.alignment.word_model.blocks import Ids, Sentences, frequencies_in
from nmt.backends.cpu.kernels.compiler import inlined
from nmt.base.arrays import Indices

STEM_LENGTHS = 5, 3
LEVELS = 1 + len(STEM_LENGTHS)
PARTS = 8  # of 64 bits; with fewer, unlike words share too many by chance
CHANCE = np.float32(0.2)  # the overlap that says nothing

Signatures = NDArray[np.uint64]  # [words, PARTS]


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

    def look_up(self, words: Sequence[str]) -> tuple[Ids, Signatures]:
        """The keys and signatures of folded words. Only those of unseen ones need working out."""
        numbers = np.array([self._numbers[0].get(word, -1) for word in words], np.int64)
        keys, signatures = self.keys.take(numbers, axis=1), self.signatures[numbers]
        unseen = [words[place] for place in np.flatnonzero(numbers < 0).tolist()]
        keys[:, numbers < 0], signatures[numbers < 0] = self.keys_of(unseen), signatures_of(unseen)
        return keys, signatures

    def counted_in(self, texts: list[Sentences]) -> "Vocabulary":
        """The same words with their frequencies in these texts, so that the others do not seem unlinked."""
        recounted = copy.copy(self)
        recounted.frequencies = frequencies_in(texts, len(self.words)).clip(min=1)
        return recounted


def _forms(words: Sequence[str]) -> list[Sequence[str]]:
    letters = [letters_of(word) for word in words]
    return [words, *([word[:length] for word in letters] for length in STEM_LENGTHS)]


def letters_of(word: str) -> str:
    """Without accents. Decomposing also spells a Hangul syllable as its letters."""
    if word.isascii():
        return word
    return "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )


@cache
def _sound(letter: str) -> str:
    """A rough Latin spelling. Unicode names most letters by their sound: BETA, KA, ZHE, and EL for an l."""
    _, is_letter, name = unicodedata.name(letter, "").partition(" WITH ")[0].rpartition(" LETTER ")
    if not is_letter:
        return str(unicodedata.decimal(letter, letter))
    name = name.split()[-1].lower()
    return "" if name == "sign" else name[1] if len(name) == 2 and name[0] == "e" else name[0]


def signatures_of(words: Sequence[str]) -> Signatures:
    """The words are folded. A space before each makes its first letter count twice."""
    spelt = [word if word.isascii() else "".join(map(_sound, letters_of(word))) for word in words]
    joined = " ".join(["", *spelt]).encode("utf-32-le", "replace")
    letters = np.frombuffer(joined, np.uint32).astype(np.uint64)
    # The top bits of a product with large odd numbers are a good hash, and nine of them name a bit.
    mixed = (letters[:-1] * np.uint64(0x9E3779B1) + letters[1:]) * np.uint64(0x9E3779B97F4A7C15)
    bits = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(55)
    owners = np.repeat(np.arange(len(spelt)), [len(word) + 1 for word in spelt])[:-1]
    inside = letters[1:] != ord(" ")
    is_set = np.zeros((len(spelt), 64 * PARTS), bool)
    is_set[owners[inside], bits[inside]] = True
    return np.packbits(is_set, axis=1).view(np.uint64)


@intrinsic
def _count_bits(typing: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def likeness(one: Signatures, other: Signatures) -> np.float32:
    """From 0 to nearly 1, for two of [PARTS]. It is Dice's coefficient, lowered for short words."""
    shared = total = np.uint64(0)
    for part in range(PARTS):
        shared += _count_bits(one[part] & other[part])
        total += _count_bits(one[part]) + _count_bits(other[part])
    overlap = np.float32(2 * np.int32(shared)) / np.float32(np.int32(total) + 2)
    excess = max(overlap - CHANCE, np.float32(0)) * np.float32(1 / (1 - CHANCE))
    return excess * excess
