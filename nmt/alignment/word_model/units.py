"""The units that the word HMM counts: words, but with the characters of unspaced scripts joined.

Training for agreement favours links of one unit to one unit, so "rebuilt" would keep 再 and lose 建.
Characters that often stand together are therefore a *compound*, which is one unit.

No unit reaches over a space.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from nmt.base.pieces import Span
from nmt.text.words import word_spans

MIN_COUNT = 3
MIN_LIFT = 3  # times as frequent as chance would make them
SEGMENTED_LENGTH = 4  # characters; text whose tokens average fewer has been through a word segmenter


def find_compounds(tokens: Iterable[tuple[str, int]]) -> dict[str, int]:
    """From one language's tokens and their counts: its compounds, and how often each was seen."""
    letters: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    runs: Counter[str] = Counter()  # the tokens that hold unspaced letters
    for token, count in tokens:
        if token.isascii():
            continue
        for letter in token:
            letters[letter] += count
        spans = word_spans(token)
        for _, pair in _touching_letters(token, spans):
            pairs[pair] += count
        if sum(token[start].isalpha() for start, _ in spans) > 1:
            runs[token] = count
    total = letters.total()
    compounds = {
        pair: count
        for pair, count in pairs.items()
        if count >= max(MIN_COUNT, MIN_LIFT * letters[pair[0]] * letters[pair[1]] / total)
        and _script(pair[0]) == _script(pair[1])
    }
    if sum(len(token) * count for token, count in runs.items()) < SEGMENTED_LENGTH * runs.total():
        compounds |= {token: count for token, count in runs.items() if count >= MIN_COUNT and token.isalpha()}
    return compounds


def unit_spans(text: str, compounds: Mapping[str, int]) -> list[Span]:
    """Where each unit starts and ends."""
    if not compounds:
        return word_spans(text)
    return [
        (offset + start, offset + end)
        for offset, token_end in word_spans(text, tokenized=True)
        for start, end in _token_units(text[offset:token_end], compounds)
    ]


def _token_units(token: str, compounds: Mapping[str, int]) -> list[Span]:
    """Of two compounds that overlap, the more frequent wins."""
    if token in compounds:
        return [(0, len(token))]
    spans = word_spans(token)
    found = [
        (-compounds[pair], index) for index, pair in _touching_letters(token, spans) if pair in compounds
    ]
    firsts: set[int] = set()
    for _, index in sorted(found):
        if index - 1 not in firsts and index + 1 not in firsts:
            firsts.add(index)
    return [
        (start, end + 1 if index in firsts else end)
        for index, (start, end) in enumerate(spans)
        if index - 1 not in firsts
    ]


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _touching_letters(text: str, spans: list[Span]) -> Iterator[tuple[int, str]]:
    """Each two neighbouring words that are one letter each, with the index of the first."""
    for index in range(len(spans) - 1):
        start, end = spans[index][0], spans[index + 1][1]
        if end - start == 2 and text[start:end].isalpha():
            yield index, text[start:end]
