"""Rewriting the words of a close language as those of another, from examples such as *hora* and *góra*.

Close languages differ by regular changes of sound. So each letter is rewritten as it was in the examples
that share the most letters around it, and a result that is a known word is preferred.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from rapidfuzz.distance import Levenshtein

CONTEXTS = (0, 0), (0, 1), (1, 1), (1, 2), (2, 2)  # letters before and after, each within the next
MARGIN = "  "
UNLIKELY = 0.01  # a letter's rewritings below this probability are not tried
BEAM = 12
UNKNOWN_WORD = 0.03  # sightings that a word is taken to have, if it has none

Choices = dict[str, float]


class Respeller:
    def __init__(self, examples: Iterable[tuple[str, str]], known: Mapping[str, int]) -> None:
        """`known` counts the words of the language to write."""
        self.known = known
        self.beginnings = {word[:end] for word in known for end in range(len(word) + 1)}
        self.counts = [defaultdict[str, Counter[str]](Counter) for _ in CONTEXTS]
        for word, respelt in examples:
            for window, written in zip(_windows(word), _by_letter(word, respelt), strict=True):
                for level, counts in enumerate(self.counts):
                    counts[_context(window, level)][written] += 1
        self._choices = cache(self._interpolated)

    def __call__(self, word: str, expected: float) -> str:
        """A result with fewer than the `expected` sightings is probably some other word."""
        letters = [self._choices(window) for window in _windows(word)]
        plainest, probability, begun = "", 1.0, {"": 1.0}
        for choices in letters:
            best = max(choices, key=choices.__getitem__)
            plainest, probability = plainest + best, probability * choices[best]
            longer = [
                (so_far * chance, start + written)
                for start, so_far in begun.items()
                for written, chance in choices.items()
                if start + written in self.beginnings
            ]
            begun = {text: chance for chance, text in sorted(longer)[-BEAM:]}
        begun[plainest or word] = probability
        enough = max(1, expected / 2)
        return max(begun, key=lambda one: begun[one] * min(self.known.get(one, UNKNOWN_WORD), enough))

    def _interpolated(self, window: str) -> Choices:
        """A wider context is trusted by how often it was seen, against how varied it was (Witten-Bell)."""
        choices = {_context(window, 0): 1.0}
        for level, counts in enumerate(self.counts):
            if not (seen := counts.get(_context(window, level))):
                break
            kinds, total = len(seen), len(seen) + seen.total()
            mixed = {one: (seen[one] + kinds * choices.get(one, 0)) / total for one in (*choices, *seen)}
            choices = {one: chance for one, chance in mixed.items() if chance >= UNLIKELY} or choices
        return choices


def _windows(word: str) -> list[str]:
    """Each letter between its neighbours."""
    padded = MARGIN + word + MARGIN
    return [padded[place : place + 2 * len(MARGIN) + 1] for place in range(len(word))]


def _context(window: str, level: int) -> str:
    before, after = CONTEXTS[level]
    return window[len(MARGIN) - before : len(MARGIN) + after + 1]


def _by_letter(word: str, respelt: str) -> list[str]:
    """What each letter becomes. An added letter goes with the one before it, or else with the first."""
    parts = [""] * len(word)
    for edit in Levenshtein.opcodes(word, respelt):
        for offset, letter in enumerate(respelt[edit.dest_start : edit.dest_end]):
            place = max(edit.src_start - 1, 0) if edit.tag == "insert" else edit.src_start + offset
            parts[place] += letter
    return parts
