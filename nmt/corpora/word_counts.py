"""Listing all the words of a corpus, in any script that has spaces. The search keeps to them."""

from collections import Counter
from collections.abc import Sequence

import pyarrow.compute as pc
import regex

from nmt.corpora.corpus_cache import Texts
from nmt.text.words import UNSPACED

WORD = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+", regex.VERSION1)
MOST_WORDS = 200_000  # they are read at every start
BLOCK_LINES = 100_000


def word_counts(corpora: Sequence[Texts], side: str) -> Counter[str]:
    """Arrow counts what stands between spaces, so that Python sees each such token only once in a block."""
    counts = Counter[str]()
    for lines in (texts.table[side] for texts in corpora):
        for first in range(0, len(lines), BLOCK_LINES):
            tokens = pc.value_counts(
                pc.list_flatten(pc.utf8_split_whitespace(lines.slice(first, BLOCK_LINES)))
            )
            for token, count in zip(*(column.to_pylist() for column in tokens.flatten()), strict=True):
                for word in WORD.findall(token.casefold()):
                    counts[word] += count
    return counts


def listed(counts: Counter[str]) -> str:
    return "\n".join(word for word, _ in counts.most_common(MOST_WORDS))


def unseen_share(counts: Counter[str]) -> float:
    """Good and Turing's estimate: new words are as frequent as those that came only once."""
    return sum(count == 1 for count in counts.values()) / max(1, counts.total())
