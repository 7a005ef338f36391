"""Pairs whose target only repeats the source, and should not.

Names and code are rightly the same on both sides. The other pairs show which words this corpus leaves alone.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nmt.text.patterns import CODE, EMAIL, PLACEHOLDER, URL
from nmt.text.scripts import UNSPACED

WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
SURPRISE = 9.0  # nats; a copy is untranslated if keeping all of its words is less probable than this


def untranslated_pairs(sources: Sequence[str], targets: Sequence[str]) -> NDArray[np.bool_]:
    seen: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    copies: dict[int, set[str]] = {}
    for row, pair in enumerate(zip(sources, targets, strict=True)):
        source, target = map(_words, pair)
        if source == target:
            copies[row] = _words(_without_code(pair[0]))
        else:
            seen.update(source | target)
            kept.update(source & target)
    rare = [word for word, count in seen.items() if count == 1]
    new_word_kept = (sum(kept[word] for word in rare) + 0.01) / (len(rare) + 10)
    untranslated = np.zeros(len(sources), bool)
    for row, words in copies.items():
        surprise = -sum(math.log((kept[word] + new_word_kept) / (seen[word] + 1)) for word in words)
        untranslated[row] = surprise > SURPRISE
    return untranslated


def _words(text: str) -> set[str]:
    return set(filter(str.isalpha, WORD.findall(text.casefold())))


def _without_code(text: str) -> str:
    for pattern in CODE, URL, EMAIL, PLACEHOLDER:
        text = pattern.sub(" ", text)
    return text
