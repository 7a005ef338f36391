"""Pairs whose target only repeats the source, and lines in another script than the rest of their side.

Names and code are rightly the same on both sides. The other pairs show which words this corpus leaves alone.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nmt.text.patterns import CODE, EMAIL, URL
from nmt.text.placeholders import PLACEHOLDER
from nmt.text.words import TOKEN

WORD = re.compile(TOKEN)
SURPRISE = 9.0  # nats; a copy is untranslated if keeping all of its words is less probable than this
MOST_CHARACTERS = 2000  # of a line that are searched, since that can take the square of its length
USUAL_SHARE = 0.25  # of a side's lines; Serbian, for one, is written in two scripts
LEAST_USUAL = 0.1  # of a line's letters
FEWEST_LETTERS = 4
WRITTEN_WITH_HAN = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}


def untranslated_pairs(sources: Sequence[str], targets: Sequence[str]) -> NDArray[np.bool_]:
    seen: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    copies: dict[int, set[str]] = {}
    for row, pair in enumerate(zip(sources, targets, strict=True)):
        source, target = map(_words, pair)
        if source == target:
            copies[row] = _words(_without_code(pair[0][:MOST_CHARACTERS]))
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


def in_stray_script(lines: Sequence[str], others: Sequence[str]) -> NDArray[np.bool_]:
    """The words that a line shares with its other side are names or code, and do not count."""
    scripts = [_scripts_of(line, other) for line, other in zip(lines, others, strict=True)]
    mainly = Counter(own.most_common(1)[0][0] for own in scripts if own)
    usual = [script for script, count in mainly.items() if count >= USUAL_SHARE * mainly.total()]
    return np.array(
        [
            own.total() >= FEWEST_LETTERS and sum(own[script] for script in usual) < LEAST_USUAL * own.total()
            for own in scripts
        ]
    )


def _scripts_of(line: str, other: str) -> Counter[str]:
    line, other = (unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).casefold() for text in (line, other))
    own = "".join(word for word in WORD.findall(line) if word not in other)
    return Counter(map(_script, filter(str.isalpha, own)))


@cache
def _script(letter: str) -> str:
    """Unicode's name for a letter begins with its script."""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in WRITTEN_WITH_HAN else name
