"""Signs that a translation should be checked by a person. Every line is tested, so the tests are cheap."""

from collections.abc import Hashable, Sequence

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.translation import Flag

REPEATED_TRIPLES = 6  # more than the source has
IGNORED = 0.1  # a source piece with less attention in all was not translated
MOST_IGNORED, FEWEST_IGNORED = 0.4, 4  # a share of the source's pieces, and a number of them

CUT = Flag("cut", "a sentence is far longer than the model has seen, and was translated in parts")
REPETITION = Flag("repetition", "the translation repeats itself")
LOOP = Flag("repetition", "the model began to repeat itself, and was stopped")
LENGTH = Flag("length", "the translation reached the length limit")
COVERAGE = Flag("coverage", "much of the source seems to be left out")
MARKUP = Flag("markup", "the translation has asterisks or backticks that do not pair up")


def guessed(text: str) -> Flag:
    return Flag("placement", f"the place of {_shown(text)} is a guess")


def miscounted(text: str) -> Flag:
    return Flag("count", f"{_shown(text)} stands more often in the translation than in the source")


def untranslated(word: str) -> Flag:
    return Flag("untranslated", f"{_shown(word)} is copied, since the model has no translation for it")


def _shown(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")


def decoding_flags(
    source: Sequence[int], target: Sequence[int], attention: Floats, limit: int, after_loop: bool
) -> list[Flag]:
    """`attention` is [T, S], or [T, 0] from a model without it."""
    flags = []
    if repeats_itself(source, target):
        flags.append(REPETITION)
    elif after_loop:
        flags.append(LOOP)
    if len(target) >= limit:
        flags.append(LENGTH)
    ignored = np.count_nonzero(np.add.reduce(attention)[:-1] < IGNORED)
    if ignored >= max(FEWEST_IGNORED, MOST_IGNORED * len(source)):
        flags.append(COVERAGE)
    return flags


def has_unclosed_markup(source: str, target: str) -> bool:
    return any((source.count(mark) - target.count(mark)) % 2 for mark in "*`")


def repeats_itself(source: Sequence[Hashable], target: Sequence[Hashable]) -> bool:
    repeated = _repeated_triples(target)
    return repeated >= REPEATED_TRIPLES and repeated - _repeated_triples(source) >= REPEATED_TRIPLES


def _repeated_triples(pieces: Sequence[Hashable]) -> int:
    if len(pieces) - len(set(pieces)) < 3:
        return 0
    return len(pieces) - 2 - len(set(zip(pieces, pieces[1:], pieces[2:], strict=False)))
