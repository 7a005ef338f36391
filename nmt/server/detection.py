"""Telling languages apart by the words that their models were trained on, so that any language will do."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from nmt.server.source_words import words_in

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
