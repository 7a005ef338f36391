"""Where sentences end, and where to cut one that is too long."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

import sentencex

from nmt.base.pieces import Span
from nmt.text.casing import KnownWords
from nmt.text.languages import locale_of, primary_language

WINDOW = 2000  # characters; on some text, sentencex takes quadratic time
INNER_END = re.compile(r"[^\w ,'-]\s*+\S")  # without this, there is no second sentence
# A whole sentence in brackets, after which sentencex goes on as if nothing had ended.
ASIDE = re.compile(r"(?:^|(?<=[.!?]) ++)\([^()]++(?<=[.!?])\) ++(?=\w)")
ORDINAL = re.compile(r"(?<![\w.,:])(?:\d{1,4}|[IVX]{1,6})\. +$")
NEXT_WORD = re.compile(r"\W{0,2}(\w*)")
# From the best place for a cut to the worst. The cut comes after the match.
CUTS = [
    re.compile(r"(?:(?<!\0)\.|[!?;:])(?=\s)|[。！？；：]|\s[-–—](?=\s)"),
    re.compile(r",(?=\s)|[，、،]"),
    re.compile(r"\S(?=\s)"),
]
PAIRS = ['""', "''", "“”", "‘'", "‚‘", "„“”", "«»", "»«", "()", "[]", "（）", "「」", "『』"]
CLOSERS = {pair[0]: pair[1:] for pair in PAIRS}  # what may close each quotation mark or bracket


def enclosure(text: str) -> tuple[int, int]:
    """How many characters at each end only enclose `text`, as a pair or with no partner in it."""
    if len(text) < 3:
        return 0, 0
    if text[-1] in ".!?。" and text[-2] in CLOSERS.get(text[0], "") and enclosure(text[:-1]) == (1, 1):
        return 1, 2  # the end mark stands outside, as in "Yes".
    first, inner, last = text[0], text[1:-1], text[-1]
    if "'" in (first, last):  # an apostrophe inside a word is no partner
        inner = re.sub(r"(?<=\w)'(?=\w)", "", inner)
    if first in CLOSERS and not any(closer in inner for closer in CLOSERS[first]):
        return last in CLOSERS[first] or first != "'", last in CLOSERS[first]
    openers = [opener for opener, closers in CLOSERS.items() if last in closers]
    return False, last != "'" and bool(openers) and not any(opener in first + inner for opener in openers)


def sentence_spans(text: str, language: str, known: KnownWords) -> list[Span]:
    """Spans that cover `text`, each with the spaces after it."""
    # Without a space, a full stop is more often in a name such as os.Path than after a sentence.
    starts = [n for n in _sentence_starts(text, language) if text[n - 1] not in ".!?"]
    starts = [n for n in starts if not _follows_ordinal(text, n, language, known)]
    asides = (aside.end() for aside in ASIDE.finditer(text) if text[aside.end()].isupper())
    return list(pairwise([0, *sorted({*starts, *asides}), len(text)]))


def _follows_ordinal(text: str, place: int, language: str, known: KnownWords) -> bool:
    """As in "im 4. Stock". Before a capital, a year or a word such as "Dann" shows that a sentence ended."""
    number, word = ORDINAL.search(text, max(0, place - 12), place), NEXT_WORD.match(text, place)
    if not (number and word):
        return False
    if word[1][:1].islower():
        return True
    is_year = number[0][:4].isdecimal() and word[1][:1].isupper()
    return _dots_ordinals(language) and not is_year and not known.opens_sentence(word[1])


def _dots_ordinals(language: str) -> bool:
    """CLDR shows it in the name of the first quarter, or in the day of a date."""
    locale = locale_of(language)
    samples = (locale.quarters["format"]["wide"][1], locale.date_formats["long"].pattern) if locale else ()
    return any(re.search(r"\b[1Id]\.(?: |$)", sample) for sample in samples)


def _sentence_starts(text: str, language: str) -> Iterator[int]:
    if not INNER_END.search(text):
        return
    language, window = primary_language(language), 0
    while True:
        found = sentencex.get_sentence_boundaries(language, text[window : window + WINDOW])
        starts = [window + sentence["start_index"] for sentence in found[1:]]
        if window + WINDOW >= len(text):
            yield from starts
            return
        # Near the window's end, a quotation may be cut short or the next word unseen.
        starts = [start for start in starts if start < window + WINDOW * 3 // 4]
        yield from starts
        window = starts[-1] if starts else window + WINDOW // 2


def clause_spans(text: str, span: Span, most: int, count_pieces: Callable[[int, int], int]) -> Iterator[Span]:
    """Cut a span of `text` into parts of at most `most` pieces. No cut falls inside a run of NUL."""
    start, end = span
    while start < end:
        reach = min(end, start + 8 * most)
        while (pieces := count_pieces(start, reach)) > most and reach > start + 1:
            reach = start + max(1, (reach - start) * most // pieces)
        cut = end if reach == end else _best_cut(text, start, reach, end)
        yield start, cut
        start = cut


def _best_cut(text: str, start: int, reach: int, end: int) -> int:
    earliest = start + (reach - start) // 5  # a scrap translates badly
    for pattern in CUTS:
        ends = (match.end() for match in pattern.finditer(text, earliest, reach + 1))
        if cuts := [cut for cut in ends if cut <= reach]:
            return cuts[-1]
    while reach < end and text[reach - 1] == text[reach] == "\0":
        reach += 1
    if reach < end and unicodedata.category(text[reach])[0] == "M":
        reach += 1
    return reach
