"""Lines in another script than the rest of their side."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nmt.cleaning.copies import WORD

USUAL_SHARE = 0.25  # of a side's lines; Serbian, for one, is written in two scripts
LEAST_USUAL = 0.1  # of a line's letters
FEWEST_LETTERS = 4
WRITTEN_WITH_HAN = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}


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
    line, other = (unicodedata.normalize("NFKC", text).casefold() for text in (line, other))
    own = "".join(word for word in WORD.findall(line) if word not in other)
    return Counter(map(_script, filter(str.isalpha, own)))


@cache
def _script(letter: str) -> str:
    """Unicode's name for a letter begins with its script."""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in WRITTEN_WITH_HAN else name
