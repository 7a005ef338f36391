"""Finding everything in a line that must not be left to the model."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cache

import regex

from nmt.text import patterns
from nmt.text.casing import KnownWords
from nmt.text.markup import find_tags
from nmt.text.options import TextOptions
from nmt.text.placeholders import ANGLED, PLACEHOLDER, PLURAL_RANGE, is_count
from nmt.text.quantities import rewritten, with_joined_groups
from nmt.text.reader import Alphabet, Reader
from nmt.text.unit import Kind, Stretch, masked, outermost, replaced
from nmt.text.weblate_codes import find_codes
from nmt.text.words import UNSPACED

BREAK = re.compile(r"[\t\n]+")
GLUED = re.compile(r"[A-Za-z0-9_]+")
# Where a word of the prose may begin and end: not in a path, a file's name or the like.
PROSE_BEFORE, PROSE_AFTER = re.compile(r"(?<![^\s\0])"), re.compile(r"(?=[.,;:!?]*+(?![^\s\0]))")
WORD_AFTER = re.compile(rf"[^\W\d_]{{3,}}+{PROSE_AFTER.pattern}")
WORD_BEFORE = re.compile(rf"{PROSE_BEFORE.pattern}[^\W\d_]{{3,}}+$")
# Quick tests, which spare most lines a slow pattern.
MAY_BE_URL, MAY_BE_EMPHASIS, MAY_BE_EMOJI, DIGIT = map(
    re.compile, [r"\w[.:][\w/]", r"[*_~]", "[©®\u203c-\U0001ffff]", r"\d"]
)


def find_stretches(
    line: str, reader: Reader, options: TextOptions, given: Iterable[Stretch] = ()
) -> list[Stretch]:
    """Sorted, and without overlaps: each class is sought in what the earlier ones have left."""
    search, off = _Search(line), options.unprotect
    search.add(given)
    if "placeholders" not in off and "[X" in line:
        search.add(find_codes(search.rest))
    if "code" not in off and "`" in line:
        search.add(_code(search.rest, [] if "tags" in off else find_tags(line)))
    if "placeholders" not in off and "<" in line:
        search.add_matches(ANGLED)
    if "tags" not in off:
        search.add(find_tags(search.rest.replace("\0", "\1")) if "<" in line else ())
        search.add_matches(patterns.FOOTNOTE, Kind.POINT)
        search.add(_links(search.rest) if "]" in line else ())
        search.add_matches(patterns.SUBTITLE_STYLE, Kind.POINT)
    for pattern in options.protect:
        search.add_own(re.compile(pattern))
    if "urls" not in off and MAY_BE_URL.search(search.rest):
        search.add_matches(patterns.URL)
    if "emails" not in off and "@" in line:
        search.add_matches(patterns.EMAIL)
    if "identifiers" not in off and ":\\" in line:
        search.add_matches(patterns.WINDOWS_PATH)
    if "placeholders" not in off:
        search.add(_placeholders(search.rest, reader.words))
        search.add_matches(patterns.BLANK)
        search.add(_bars(line, search.rest) if "|" in search.rest else ())
    if "tags" not in off:
        search.add(_characters(search.rest))
        search.add(_with_glued_letters(patterns.ENTITIES, search.rest))
    if "tags" not in off and MAY_BE_EMPHASIS.search(line):
        for _ in range(2):  # one may stand inside another
            search.add(_emphasis(search.rest, reader))
    search.add_matches(BREAK, Kind.BREAK)
    if marker := patterns.LIST_MARKER.match(search.rest, _indentation(search.found)):
        search.add([Stretch(*marker.span(), Kind.BREAK)])
    if options.glossary:
        search.add_terms(options.glossary.find(masked(line, search.found, mark=" ")))
    if "emoji" not in off and MAY_BE_EMOJI.search(line):
        search.add(Stretch(*match.span(), Kind.POINT) for match in _emoji().finditer(search.rest))
    # Together, since each may hold the other: 12B, and 2024-05-17T12:30:00Z.
    codes = () if "identifiers" in off else _identifiers(search.rest, reader.words)
    numbers = _numbers(search.rest, reader) if "numbers" not in off and DIGIT.search(search.rest) else ()
    search.add([*numbers, *codes])
    if "unknown" not in off and not reader.alphabet.knows(search.rest.replace("\0", "")):
        search.add(_unknown(search.rest, reader.alphabet))
    return search.found


class _Search:
    def __init__(self, line: str) -> None:
        self.line = line
        self.rest = line.replace("\0", " ")  # and NUL wherever something was found
        self.found: list[Stretch] = []

    def add(self, stretches: Iterable[Stretch]) -> None:
        """A new stretch takes in the earlier ones that lie within it."""
        if not (new := list(stretches)):
            return
        self.found = outermost(self.found + new)
        self.rest = masked(self.rest, self.found)

    def add_matches(self, pattern: re.Pattern[str], kind: Kind = Kind.VERBATIM) -> None:
        self.add(_matches(pattern, self.rest, kind))

    def add_own(self, pattern: re.Pattern[str]) -> None:
        """A user's pattern sees the whole line. A match that lies within a tag or code adds nothing."""
        self.add(one for one in _matches(pattern, self.line) if self.rest[one.start : one.end].strip("\0"))

    def add_terms(self, terms: list[Stretch]) -> None:
        """A term may have tags between its words. They stay, and the term's stretch ends at the first."""
        parts = []
        for term in terms:
            for index, part in enumerate(re.finditer("[^\0]+", self.rest[term.start : term.end])):
                start, end = term.start + part.start(), term.start + part.end()
                parts.append(Stretch(start, end, Kind.TERM, "" if index else term.value))
        self.add(parts)


def _matches(pattern: re.Pattern[str], text: str, kind: Kind = Kind.VERBATIM) -> Iterator[Stretch]:
    return (Stretch(*match.span(), kind) for match in pattern.finditer(text) if match[0])


def _code(text: str, tags: Iterable[Stretch]) -> Iterator[Stretch]:
    """Code may hold a tag, but a backtick in an attribute begins no code. A label is translated."""
    disarmed = [((start, end), text[start:end].replace("`", " ")) for start, end, *_ in tags]
    for code in _matches(patterns.CODE, replaced(text, disarmed)):
        has_address = text[code.start : code.end].rstrip("_").endswith(">`")
        label = has_address and patterns.LABELLED.fullmatch(text, code.start, code.end)
        yield from _around(label, "label") if label else [code]


def _links(text: str) -> Iterator[Stretch]:
    for match in patterns.LINK.finditer(text):
        yield from _around(match, "link")


def _emphasis(text: str, reader: Reader) -> Iterator[Stretch]:
    for match in patterns.EMPHASIS.finditer(text):
        if not reader.is_taught and reader.alphabet.knows(match[1]):
            continue  # the model was trained on text as it stands, and writes these marks by itself
        if reader.copies_emphasis(match[0]):
            yield Stretch(*match.span(), Kind.VERBATIM)
        else:
            yield from _around(match, match[1])


def _around(match: re.Match[str], name: str) -> list[Stretch]:
    return [Stretch(*match.span(1), Kind.OPENING, name), Stretch(*match.span(3), Kind.CLOSING, name)]


def _with_glued_letters(pattern: re.Pattern[str], text: str) -> Iterator[Stretch]:
    """`file_%d` and `caf&eacute;` are one word each."""
    if not (found := list(_matches(pattern, text))):
        return
    words = [word.span() for word in GLUED.finditer(masked(text, found))]
    ends, starts = dict(words), {end: start for start, end in words}
    for start, end, kind, _ in found:
        if text[start] == "\\" or text[start:end] == "&nbsp;":  # these stand between words
            yield Stretch(start, end, Kind.BREAK if text[start] == "\\" else Kind.POINT, "space")
        else:
            yield Stretch(starts.get(start, start), ends.get(end, end), kind)


def _placeholders(text: str, known: KnownWords) -> Iterator[Stretch]:
    """A count is a number. One that touches a word of the prose, as in `{icon}Dogs run`, is a tag."""
    tags = []
    for match in PLACEHOLDER.finditer(text):
        start, end = match.span()
        after = PROSE_BEFORE.match(text, start) and WORD_AFTER.match(text, end)
        before = PROSE_AFTER.match(text, end) and WORD_BEFORE.search(text, max(0, start - 30), start)
        if (word := after or before) and (known.usual(word[0]) or word[0].istitle()):
            is_tag = text[start] in "%{" and not is_count(match[0])
            tags += [Stretch(start, end, Kind.OPENING if after else Kind.CLOSING, "placeholder")] * is_tag
    yield from tags
    for one in _with_glued_letters(PLACEHOLDER, masked(text, tags)):
        yield one._replace(kind=Kind.NUMBER) if is_count(text[one.start : one.end]) else one


def _bars(line: str, rest: str) -> Iterator[Stretch]:
    """They part the cells of a table, or plural forms, each of which may begin with a range."""
    for bar in re.finditer(r"^(?!\|)|\|++ *+", rest):
        numbers = PLURAL_RANGE.match(line, bar.end())
        if numbers or bar[0]:
            yield Stretch(bar.start(), (numbers or bar).end(), Kind.BREAK)


def _characters(text: str) -> Iterator[Stretch]:
    """An entity that spells a letter or a quotation mark is part of the prose."""
    for match in patterns.ENTITIES.finditer(text):
        character = html.unescape(match[0])
        if len(character) == 1 and (character.isalpha() or character in "'\"’‘“”„«»"):
            yield Stretch(*match.span(), Kind.READING, character)


def _identifiers(text: str, known: KnownWords) -> Iterator[Stretch]:
    """Names in programs, paths and addresses, but for those that the corpus translates."""
    codes = [*patterns.identifiers(text), *patterns.HEX_GROUPS.finditer(text)]
    for path in patterns.RELATIVE_PATH.finditer(text) if "/" in text else ():
        if patterns.FOLDERS.match(path[0]) or not all(map(known.has, re.findall("[A-Za-z]{2,}", path[0]))):
            codes.append(path)
    return (Stretch(*code.span(), Kind.VERBATIM) for code in codes if code[0] not in known.forms)


def _numbers(text: str, reader: Reader) -> Iterator[Stretch]:
    """Each with its unit or its last letters, unless the model has learnt to translate those."""
    for number in patterns.NUMBER.finditer(with_joined_groups(text, reader)):
        end, quantity = number.end(), rewritten(number, reader)
        if unit := patterns.UNIT.match(text, end):
            end = unit.end() if unit[0][0] == unit[1][0] or not reader.words.usual(unit[1]) else end
        elif letters := patterns.LAST_LETTERS.match(text, end - 1):
            is_word = len(letters[1]) > 1 and letters[1].strip("abcdef") and reader.words.has(letters[1])
            if not (
                patterns.MAY_HAVE_ENDING.fullmatch(number[0])
                and (is_word or letters[0] in reader.words.forms)
            ):
                end = letters.end()
        yield Stretch(number.start(), end, Kind.NUMBER, quantity and quantity + text[number.end() : end])


def _indentation(found: list[Stretch]) -> int:
    return found[0].end if found and found[0].start == 0 and found[0].kind is Kind.BREAK else 0


def _unknown(text: str, alphabet: Alphabet) -> Iterator[Stretch]:
    for match in _words_and_symbols().finditer(text):
        if not alphabet.can_read(match[0]):
            yield Stretch(*match.span(), Kind.VERBATIM if match["word"] else Kind.POINT)


@cache
def _emoji() -> regex.Pattern[str]:
    picture = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]|[0-9#*]\ufe0f?\u20e3"
    return regex.compile(rf"(?:(?:{picture})[\ufe0e\ufe0f\u200d\U000e0020-\U000e007f]*+)++")


@cache
def _words_and_symbols() -> regex.Pattern[str]:
    """A word, one letter of a script without spaces, or a symbol."""
    unspaced = f"[{UNSPACED}]"
    letters = rf"(?:(?!{unspaced})[\p{{L}}\p{{N}}][\p{{M}}\p{{Cf}}]*+)++"
    word = rf"{unspaced}\p{{M}}*+|{letters}(?:[_'’-]{letters})*+"
    return regex.compile(rf"(?P<word>{word})|[^\s\0]\p{{M}}*+")
