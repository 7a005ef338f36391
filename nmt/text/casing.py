"""Case as a property of a word: the model reads each word as its corpus writes it, and the case goes back on.

"DOG", "Dog" at the start of a sentence and "dog" are then one word, in training and at work.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from nmt.text.known_words import STEM, KnownWords, lower
from nmt.values.pieces import Span

# Letters of the blocks that have case, with any loose accents. Cherokee is written in what Unicode calls
# capitals alone, so it counts as having no case.
WORD = re.compile(r"(?:[^\W\d_\u0590-\u109f\u1100-\u1c7f\u2e80-\ua63f\uac00-\uffff][\u0300-\u036f]*+)++")
SENTENCE_START = re.compile(r"[.!?:]\W*\s\W*$")
FIRST_WORD = re.compile(r"(\W*+)(\w)(\w*+)")
SHORT = 3  # letters; a title leaves such words in lower case
DOTTED_I = {"tr", "az"}
GREEK_CAPITALS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ", "\u0301")  # a word in capitals has no accent


class Casing(NamedTuple):
    text: str  # as long as the original
    capitalised: bool = False  # the first word was
    upper: bool = False  # the whole sentence was
    shouted: tuple[Span, ...] = ()  # single words in capitals, which the translation has so too
    names: tuple[Span, ...] = ()  # that the model has not seen


def read_case(text: str, known: KnownWords) -> Casing:
    """In `text`, protected text is masked with U+0001."""
    if not (first := WORD.search(text)):
        return Casing(text)
    opens = not any(character.isalnum() or character == "\1" for character in text[: first.start()])
    words = [first] if text[first.end() :].islower() else list(WORD.finditer(text))
    # Every letter must be a capital, so an acronym among Chinese characters is not enough.
    upper = text.replace("ß", "").isupper() and sum(len(word[0]) for word in words) >= max(
        2, sum(map(str.isalpha, text))
    )
    uniform = upper or (len(words) > 1 and _is_title([word[0] for word in words[opens:]], known))
    parts, done, shouted, names = [], 0, [], []
    for match in words:
        word, start = match[0], match.start()
        if word.islower():
            continue
        is_first = opens and start == first.start()
        # Where any word would have a capital, its having one says nothing.
        is_expected = uniform or is_first or bool(SENTENCE_START.search(text, max(0, start - 8), start))
        is_capitals = len(word) > 1 and word.isupper()
        if known.lists(word) and not (upper or (is_expected and not is_capitals)):
            continue
        form = known.usual(word)
        if not known.is_complete:
            if not (uniform or (is_capitals and (form or len(word) > STEM))):
                continue
            form = form or lower(word)
            form = word[0] + form[1:] if is_first else form  # as that release saw every sentence
        elif not (is_expected or is_capitals) or not (form or known.has_stem(word)):
            names.append(match.span())
            form = form or (lower(word) if upper and len(word) > STEM else word)
        form = form or lower(word)
        if is_capitals and not upper and form != word:
            shouted.append(match.span())
        parts += [text[done:start], form]
        done = match.end()
    capitalised = opens and first[0][0].isupper()
    whole_names = _whole_names(words, set(names), uniform) if names else ()
    return Casing("".join([*parts, text[done:]]), capitalised, upper, tuple(shouted), whole_names)


def _whole_names(words: list[re.Match[str]], names: set[Span], uniform: bool) -> tuple[Span, ...]:
    """Each with the parts that the model happens to know, as in Jean-Luc, O'Connor and J. R. Hartley."""
    chains = [[words[0].span()]]
    for before, word in pairwise(words):
        gap = word.string[before.end() : word.start()]
        is_joined = (
            (gap == "-" and not uniform)
            or (gap in (".", ". ") and (len(before[0]) == 1 or {before.span(), word.span()} <= names))
            or (gap == "'" and len(before[0]) == 1 and word.span() in names and len(word[0]) > 2)
        )
        if not (is_joined and before[0][0].isupper() and word[0][0].isupper()):
            chains.append([])
        chains[-1].append(word.span())
    return tuple((chain[0][0], chain[-1][1]) for chain in chains if not names.isdisjoint(chain))


def is_capitalised(word: str) -> bool:
    """`str.istitle` takes a decomposed accent for the end of a word."""
    return word[0].isupper() and not any(map(str.isupper, word[1:]))


def _is_title(words: list[str], known: KnownWords) -> bool:
    """`words` are those after the first."""
    usually_lower = sum(is_capitalised(word) and (known.usual(word) or "").islower() for word in words)
    if all(word[0].isupper() for word in words):
        return usually_lower > 0
    return usually_lower > 1 + 2 * sum(word.islower() and len(word) > SHORT for word in words)


def in_capitals(text: str, language: str) -> str:
    text = _with_dotted_i(text, language).upper()
    return text.translate(GREEK_CAPITALS) if re.split("[-_]", language)[0] == "el" else text


def with_capital(text: str, language: str) -> str:
    """Unless it begins with a number, or with a word such as iPhone."""
    match = FIRST_WORD.match(text)
    if not match or match[3] != match[3].lower():
        return text
    return match[1] + _with_dotted_i(match[2], language).title() + text[match.end(2) :]


def _with_dotted_i(text: str, language: str) -> str:
    return text.replace("i", "İ") if "i" in text and re.split("[-_]", language)[0] in DOTTED_I else text
