"""Finding the words of a text, as places in it."""

from functools import cache
from typing import Any

from nmt.values.pieces import Span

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
