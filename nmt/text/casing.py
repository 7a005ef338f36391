"""Case as a property of a word: the model reads each word as its corpus writes it, and the case goes back on.

"DOG", "Dog" at the start of a sentence and "dog" are then one word, in training and at work.
"""

import math
import re
from collections.abc import Container, Iterable
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import NamedTuple
from unicodedata import normalize

from nmt.base.pieces import Span
from nmt.text.unit import Kind, Stretch, replaced

STEM, ENDING = 4, 3  # letters: the least of a known word in a longer one, and the most that follow it
COMMONEST, RARER = 200, 20  # a number of words, and a ratio of ranks
EVERYDAY, LONGEST_ACRONYM = 1000, 5  # a number of words, and one of letters
ACCENT = re.compile("[\u0300-\u036f]")
# An invisible accent, which keeps a line's offsets where a word gets shorter. The model never reads it.
PADDING = "\u034f"
# Letters of the blocks that have case, with any loose accents. Cherokee is written in what Unicode calls
# capitals alone, so it counts as having no case.
_LETTER = r"[^\W\d_\u0590-\u109f\u1100-\u1c7f\u2e80-\ua63f\uac00-\uffff]"
WORD = re.compile(rf"{_LETTER}++(?:[\u0300-\u036f]++{_LETTER}*+)*+")
SENTENCE_START = re.compile(r"[.!?:]\W*\s\W*$")
FIRST_WORD = re.compile(r"(\W*+)(\w)(\w*+)")
SHORT = 3  # letters; a title leaves such words in lower case
DOTTED_I = {"tr", "az"}
GREEK_CAPITALS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ", "\u0301")  # a word in capitals has no accent


class KnownWords:
    """The words that a model has seen."""

    def __init__(self, forms: Iterable[str], is_complete: bool = True, written: Container[str] = ()) -> None:
        """`forms` come commonest first. A model with no list of words knows only those that are pieces.

        `written` are the words of its translations.
        """
        self._listed, self._written = list(forms), written
        self.forms, self.is_complete = frozenset(self._listed), is_complete
        self._usual = {_folded(form): form for form in reversed(self._listed)}

    def lists(self, word: str) -> bool:
        """Whether the corpus has the word in this very case."""
        return normalize("NFC", word) in self.forms

    def usual(self, word: str) -> str | None:
        """How the word is most often written, padded to as many characters."""
        form = self._usual.get(_folded(word))
        if not form and len(word) > 1 and word.isupper():
            form = self._by_capitals.get(without_accents(word))
        return form.ljust(len(word), PADDING) if form and len(form) <= len(word) else None

    def has(self, word: str) -> bool:
        """Whether the corpus has the word in any case, or what is left of it without an ending."""
        folded = _folded(word)
        ends = range(max(STEM, len(folded) - ENDING), len(folded))
        return folded in self._usual or any(folded[:end] in self._usual for end in ends)

    def is_acronym(self, word: str) -> bool:
        """Such as CSV, where the corpus has only "csv": no everyday word, and one that the targets have."""
        lower = _lower(word)
        is_rare = self._ranks.get(lower, math.inf) > EVERYDAY
        return word.isupper() and len(word) <= LONGEST_ACRONYM and is_rare and lower in self._written

    def opens_sentence(self, word: str) -> bool:
        """Whether it is a very common word, such as "The", that hardly has its capital anywhere else."""
        lower_rank, rank = (self._ranks.get(form, math.inf) for form in (_lower(word), word))
        return lower_rank < min(COMMONEST, rank / RARER)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {form: rank for rank, form in enumerate(self._listed[: COMMONEST * RARER], start=1)}

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """Capitals spell ß as SS, and often go without their accents."""
        forms = (form for form in reversed(self._listed) if not form.isascii())
        return {without_accents(form.upper()): form for form in forms}


def _lower(word: str) -> str:
    """With as many letters, which `str.lower` does not promise."""
    return word.replace("İ", "i").lower()


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return _lower(normalize("NFC", word.rstrip(PADDING))).replace("ı", "i")


def without_accents(word: str) -> str:
    return ACCENT.sub("", normalize("NFD", word))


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
    cased = (len(word[0]) for word in words)
    upper = text.replace("ß", "").isupper() and sum(cased) >= max(2, sum(map(str.isalpha, text)))
    uniform = upper or (len(words) > 1 and _is_title([word[0] for word in words[opens:]], known))
    changes, shouted, names = [], [], []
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
            form = form or _lower(word)
            form = word[0] + form[1:] if is_first else form  # as it saw every sentence
        elif is_capitals and not upper and known.is_acronym(word):
            names.append(match.span())
            form = word
        elif not (is_expected or is_capitals) or not (form or known.has(word)):
            names.append(match.span())
            form = form or (_lower(word) if upper and len(word) > STEM else word)
        form = form or _lower(word)
        if is_capitals and not upper and form != word:
            shouted.append(match.span())
        changes.append((match.span(), form))
    capitalised = opens and first[0][0].isupper()
    whole_names = _whole_names(words, set(names), uniform) if names else ()
    return Casing(replaced(text, changes), capitalised, upper, tuple(shouted), whole_names)


def read_case_through_entities(
    line: str, span: Span, stretches: list[Stretch], known: KnownWords
) -> tuple[Casing, list[Stretch]]:
    """An entity may spell a letter, as in `Z&uuml;rich`. Its stretch comes back in the right case."""
    start, end = span
    letters = {one.start: one for one in stretches if one.kind is Kind.READING}
    if not letters:
        return read_case(line[start:end], known), stretches
    hidden = {place for one in letters.values() for place in range(one.start + 1, one.end)}
    places = [place for place in range(start, end) if place not in hidden]
    case = read_case("".join(letters[n].value if n in letters else line[n] for n in places), known)
    read = dict(zip(places, case.text, strict=True))
    edges = [place - start for place in (*places, end)]
    shouted, names = (tuple((edges[a], edges[b]) for a, b in own) for own in (case.shouted, case.names))
    text = "".join(read.get(place, " ") for place in range(start, end))
    stretches = [one._replace(value=read[one.start]) if one.start in letters else one for one in stretches]
    return case._replace(text=text, shouted=shouted, names=names), stretches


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
    with_capitals = filterfalse(str.islower, words)
    usually_lower = sum(
        is_capitalised(word) and (known.usual(word) or "").islower() for word in with_capitals
    )
    if all(word[0].isupper() for word in words):
        return usually_lower > 0
    long_and_lower = (word.islower() and len(word) > SHORT for word in words)
    return usually_lower > 1 and usually_lower > 1 + 2 * sum(long_and_lower)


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
