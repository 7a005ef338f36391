"""What a word and its stem are, and how numbers about pieces become numbers about words.

T and S count target and source pieces, and TW and SW count words.
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.pieces import Pieces, Span

STEM, ENDING = 3, 2  # letters: the fewest that the forms of a word share, and the most in which they differ

# The blocks of scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)
SPACED_LETTER = rf"(?:(?![{UNSPACED}\uac00-\ud7af])\w)"
# Quicker and rougher than `word_spans`, for comparing texts.
TOKEN = rf"[^\W{UNSPACED}]+|\S"

# Scripts written without spaces. Cutting them into true words takes a dictionary for each language.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--{_UNSPACED}]"
# Joiners and the soft hyphen are invisible, and stand inside Persian, Indic and German words.
_LETTERS = rf"(?:{_LETTER}[\p{{M}}\u200c\u200d\u00ad]*)+"
_INNER_PUNCTUATION = r"['’\-‐‑]|(?<=\d)[.,:](?=\d)"

_WORD = rf"""
      \p{{Katakana}}[\p{{Katakana}}ーｰﾞﾟ\p{{M}}]*         # a loanword or a name
    | \p{{Hiragana}}[\p{{Hiragana}}ー\p{{M}}]*           # an ending or a particle
    | {_LETTERS}(?:(?:{_INNER_PUNCTUATION}){_LETTERS})*  # dog, don't, T-Shirt, 3.5
    | \.{{2,}}
    | \p{{Regional_Indicator}}{{2}}\p{{M}}*              # a flag, which \X finds in quadratic time
    | (?![\s\p{{Cf}}])\X                                 # a Han character, a punctuation mark, an emoji
"""


@cache
def _pattern(tokenized: bool) -> Any:
    import regex  # plain lines are translated without it, and sooner

    return regex.compile(r"\S+" if tokenized else _WORD, regex.VERBOSE | regex.VERSION1)


def word_spans(text: str, tokenized: bool = False) -> list[Span]:
    """Where each word starts and ends, so that `text[start:end]` is the word.

    With `tokenized`, the spaces alone decide. Otherwise punctuation is a word of its own unless it
    stands inside one, and so is each Han character and each run of hiragana or katakana.
    """
    return [match.span() for match in _pattern(tokenized).finditer(text)]


def stem(word: str) -> str:
    return word[: max(STEM, len(word) - ENDING)]


def character_counts(lines: Sequence[str]) -> Counter[str]:
    """Several times quicker than `Counter` alone."""
    counts = np.zeros(sys.maxunicode + 1, np.int64)
    for first in range(0, len(lines), 1000):
        np.add.at(counts, np.frombuffer("".join(lines[first : first + 1000]).encode("utf-32-le"), "<u4"), 1)
    return Counter({chr(code): int(counts[code]) for code in np.flatnonzero(counts)})


def word_shares(pieces: Sequence[Span], words: Sequence[Span]) -> Floats:
    """[words, pieces]: the share of each piece that belongs to each word.

    A piece that reaches over several words, as Chinese ones do, is divided by its characters. One that
    is only a space belongs to the next word. The end marker, an empty last piece, belongs to none.
    """
    piece_starts, piece_ends = np.array(pieces, dtype=np.int64).reshape(-1, 2).T
    word_starts, word_ends = np.array(words, dtype=np.int64).reshape(-1, 2).T
    overlap = np.minimum(word_ends[:, None], piece_ends) - np.maximum(word_starts[:, None], piece_starts)
    characters = overlap.clip(min=0).astype(np.float32)

    spaces = np.flatnonzero(piece_starts[:-1] == piece_ends[:-1])
    next_words = np.searchsorted(word_ends, piece_starts[spaces], side="right")
    followed = next_words < len(words)
    characters[next_words[followed], spaces[followed]] = 1
    return characters / characters.sum(axis=0).clip(min=1)


def pool_weights(weights: Floats, target_shares: Floats, source_shares: Floats) -> Floats:
    """[T, S] -> [TW, SW]: the sum over a source word's pieces, the mean over a target word's.

    A row that summed to 1 still does, less what it gave to pieces that belong to no word.
    """
    return _mean_over_pieces(weights @ source_shares.T, target_shares)


class WordWeights(NamedTuple):
    source: list[Span]
    target: list[Span]
    weights: Floats  # [TW, SW]


def word_weights(source: Pieces, target: Pieces, attention: Floats, gap: str = " ") -> WordWeights:
    """The attention between words. Each character that the pattern `gap` matches counts as a space."""
    read, written = (word_spans(re.sub(gap, " ", side.text)) for side in (source, target))
    shares = word_shares(target.spans, written), word_shares(source.spans, read)
    return WordWeights(read, written, pool_weights(attention, *shares))


def pool_scores(scores: Floats, target_shares: Floats, source_shares: Floats) -> Floats:
    """[T, S] -> [TW, SW], for scores before the softmax.

    A source word's score is the log-sum-exp of its pieces', the one score that would win it the same
    attention as they do together.
    """
    highest = scores.max(axis=1, keepdims=True)
    totals = np.exp(scores - highest, dtype=np.float64) @ source_shares.T
    pooled = np.log(totals.clip(min=np.finfo(np.float64).tiny)) + highest
    return _mean_over_pieces(pooled.astype(np.float32), target_shares)


def pool_probabilities(probabilities: Floats, target_shares: Floats) -> Floats:
    """[T] -> [TW]: a word is as probable as the product of its pieces."""
    return np.prod(probabilities**target_shares, axis=1).astype(np.float32)


def _mean_over_pieces(rows: Floats, target_shares: Floats) -> Floats:
    totals = target_shares.sum(axis=1, keepdims=True)
    return (target_shares / np.where(totals > 0, totals, 1)).astype(np.float32) @ rows
