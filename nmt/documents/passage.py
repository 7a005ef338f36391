"""Text with inline codes, on its way to a translator and back.

In the unit that a translator gets, each code is a token around one private-use character, which no text
holds. So the result can be taken apart again into text, which the format escapes, and codes, which it copies.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH
from nmt.text.markup import ANY_TAG, ENTITY, pair_tags
from nmt.text.unit import Kind, Stretch, Unit

FIRST_TOKEN, MAX_CODES = 0x100000, 10_000
PRIVATE = "[\U00100000-\U0010ffff]"
TOKEN = re.compile(rf"(</?{PRIVATE}>|\({PRIVATE}\))")
TOKEN_IN_WARNING = re.compile(r"(?:</?|\()\\U(0010[0-9a-f]{4})[>)]")  # as `repr` spells it
TOKEN_SHAPES = {Kind.OPENING: "<{}>", Kind.CLOSING: "</{}>", Kind.POINT: "<{}>"}  # joined as tags are
UNPRINTABLE = re.compile(rf"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]|{PRIVATE}")
LETTER = re.compile(r"[^\W\d_]")
# A number such as 1,500 is worth translating too, since languages write it differently.
TRANSLATABLE = re.compile(rf"{LETTER.pattern}|\d[.,'’ \xa0\u202f]\d")
LINE_BREAK = "br"  # the name of a break that a sentence may run across
INSIDE_WORD = "wbr"  # the name of a point that does not part two words


@dataclass(frozen=True, eq=False)
class Code:
    """Something in a passage that the model does not see."""

    kind: Kind
    markup: str  # as the file spells it
    name: str = ""  # the same for an opening and its closing
    start: int | None = None  # of `markup` in the file
    content: "Sequence[Piece | Passage]" = ()  # if there is any, it is written in the place of `markup`


Piece = str | Code


def hidden(text: str, kind: Kind = Kind.VERBATIM) -> Code:
    """Text that is kept from the model, and is then escaped like any other."""
    return Code(kind, text, content=(text,))


def with_codes(
    pieces: Iterable[Piece], pattern: re.Pattern[str], code: Callable[[str], Piece] = hidden
) -> Iterator[Piece]:
    """Make a code of each match in the text. The pattern is one group, and has no other."""
    for piece in pieces:
        if isinstance(piece, str):
            yield from (code(part) if index % 2 else part for index, part in enumerate(pattern.split(piece)))
        else:
            yield piece


def joined(pieces: Iterable[Piece]) -> list[Piece]:
    """With no empty text, and no two texts in a row."""
    result: list[Piece] = []
    for is_text, group in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        members = list(group)
        result += ["".join(map(str, members))] if is_text else members
    return result


def check_tag_count(count: int, address: str) -> None:
    if count > MAX_CODES:
        raise NmtError(f"{address}: more than the limit of {MAX_CODES:,} tags in one unit. Break it up.")


class Passage:
    """A paragraph, a cell or a subtitle. All its markup is in codes, so a tag in its text is only text."""

    unprotect: tuple[str, ...] = ("tags",)
    _kept_from_model = re.compile(f"({ANY_TAG}|{ENTITY}|{PRIVATE}++)")
    _translatable = TRANSLATABLE

    def __init__(self, pieces: Iterable[Piece], address: str, context: str = "") -> None:
        self.address, self.context = address, context
        self.source = _with_empty_pairs_whole(joined(with_codes(joined(pieces), self._kept_from_model)))
        self.translation = self.source
        self.problems: list[str] = []
        self.notes: Sequence[str] = ()  # for a reviewer, where the format has a place for them
        self.is_remembered = False  # the document has its translation from a memory already
        self.is_withheld = False  # its translation was too unsure to be used
        self._codes = [piece for piece in self.source if isinstance(piece, Code)]
        check_tag_count(len(self._codes), address)
        self._encode()
        if len(self.unit.text) > MAX_LINE_LENGTH:
            raise NmtError(
                f"{address}: longer than the limit of {MAX_LINE_LENGTH:,} characters. Break it up."
            )

    def family(self) -> "list[Passage]":
        """Itself, and the passages inside its codes, such as a picture's description."""
        inner = [part for code in self._codes for part in code.content if isinstance(part, Passage)]
        return [self, *(member for passage in inner for member in passage.family())]

    @property
    def has_text(self) -> bool:
        return any(self._translatable.search(member.unit.text) for member in self.family())

    @property
    def is_changed(self) -> bool:
        """A passage that is not keeps its own spelling in the file: its entities, escapes and line ends."""
        return any(member.translation != member.source for member in self.family())

    @property
    def lacks_part(self) -> bool:
        return any(member.is_withheld for member in self.family())

    @property
    def warnings(self) -> list[str]:
        """Its family's, each once."""
        return list(dict.fromkeys(problem for member in self.family() for problem in member.problems))

    def accept(self, text: str, warnings: Iterable[str] = ()) -> None:
        """Take the translation of `unit`. Whatever that holds, each code comes out once, properly nested."""
        self.problems += [TOKEN_IN_WARNING.sub(self._shown, warning) for warning in warnings]
        if text == self.unit.text or not self.unit.text:
            return
        parts = TOKEN.split(self._mended(text).strip())
        parts[::2] = [UNPRINTABLE.sub(self._if_in_source, part) for part in parts[::2]]
        if LETTER.search(self.unit.text) and not any(part.strip() for part in parts[::2]):
            self.problems.append("the translation is empty, so the source was kept")
        elif self._is_intact(parts[1::2]):
            self.translation = joined([self._before, parts[0], *self._decoded(parts[1:]), self._after])
        else:
            self._accept_without_markup("".join(parts[::2]).strip())

    def withhold(self, *reasons: str) -> None:
        self.is_withheld, self.problems = True, list(reasons)

    def pieces(self) -> list[Piece]:
        """What to write: the translation, with the content of codes in their place."""
        return joined(flattened(self.translation))

    def written(self, escape: Callable[[str], str] = str) -> str:
        return "".join(escape(piece) if isinstance(piece, str) else piece.markup for piece in self.pieces())

    def _mended(self, text: str) -> str:
        return re.sub(r"(?<![ \t])[ \t]*+[\r\n]\s*+", " ", text)

    def _encode(self) -> None:
        parts, stretches, length = list[str](), list[Stretch](), 0
        self._tokens: dict[str, Code] = {}
        codes = iter(enumerate(self._roles()))
        for piece in self.source:
            if isinstance(piece, Code):
                number, (kind, name) = next(codes)
                token = TOKEN_SHAPES.get(kind, "({})").format(chr(FIRST_TOKEN + number))
                self._tokens[token], piece = piece, token
                stretches.append(Stretch(length, length + len(token), kind, name))
            parts.append(piece)
            length += len(piece)
        text = "".join(parts)
        start = len(text) - len(text.lstrip())
        self._before, self._after = text[:start], text[start + len(text.strip()) :]
        moved = tuple(one._replace(start=one.start - start, end=one.end - start) for one in stretches)
        self.unit = Unit(text.strip(), moved, self.unprotect)

    def _decoded(self, parts: list[str]) -> Iterator[Piece]:
        """`parts` are tokens, each with the text after it."""
        for token, text in zip(parts[::2], parts[1::2], strict=True):
            code = self._tokens[token]
            would_indent = code.name == LINE_BREAK and f"{token} " not in self.unit.text
            yield from (code, text.lstrip(" ") if would_indent else text)

    def _roles(self) -> Iterator[tuple[Kind, str]]:
        """What each code is to the translator. A tag with no partner becomes a break, which never moves."""
        partners = pair_tags([Stretch(0, 0, code.kind, code.name) for code in self._codes])
        following = dict(zip(self.source, self.source[1:], strict=False))
        for number, code in enumerate(self._codes):
            after = following.get(code)
            if number in partners:
                yield code.kind, str(min(number, partners[number]))
            elif code.kind in (Kind.OPENING, Kind.CLOSING):
                yield Kind.BREAK, ""
            elif code.name == LINE_BREAK and isinstance(after, str) and after.lstrip()[:1].islower():
                yield Kind.POINT, ""
            else:
                yield code.kind, INSIDE_WORD if code.name == INSIDE_WORD else ""

    def _is_intact(self, tokens: list[str]) -> bool:
        """Each code is there once, pairs nest, and nothing has crossed a break."""
        if sorted(tokens) != sorted(self._tokens):
            return False
        stretches = dict(zip(self._tokens, self.unit.stretches, strict=True))
        moved = [stretches[token] for token in tokens]
        furthest = -1
        for found, expected in zip(moved, self.unit.stretches, strict=True):
            if expected.kind is Kind.BREAK and (found != expected or furthest > found.start):
                return False
            furthest = max(furthest, found.start)
        return len(pair_tags(moved)) == sum(one.kind in (Kind.OPENING, Kind.CLOSING) for one in moved)

    def _accept_without_markup(self, text: str) -> None:
        """The codes in the source's order, and the text in the place of the source's longest."""
        texts = [index for index, piece in enumerate(self.source) if isinstance(piece, str)]
        place = max(texts, key=lambda index: len(str(self.source[index]).strip()), default=0)
        before = sum(isinstance(piece, Code) for piece in self.source[:place])
        self.problems.append("the markup was lost in translation, and its place is a guess")
        self.translation = joined(
            [self._before, *self._codes[:before], text, *self._codes[before:], self._after]
        )

    def _if_in_source(self, character: re.Match[str]) -> str:
        return character[0] if character[0] in self.unit.text and ord(character[0]) < FIRST_TOKEN else ""

    def _shown(self, token: re.Match[str]) -> str:
        """A code as the file spells it. An opening is known by the words after it."""
        code = self._codes[int(token[1], 16) - FIRST_TOKEN]
        after = self.source[self.source.index(code) :] if code.kind is Kind.OPENING else []
        words = next((piece for piece in after if isinstance(piece, str)), "")
        return "".join(re.sub(r"(?<=^.{30}).+", "…", " ".join(part.split())) for part in (code.markup, words))


class PlainPassage(Passage):
    """Text in which the translator finds any tags itself, as it does in a line."""

    unprotect = ()
    _kept_from_model = re.compile(f"({PRIVATE}++)")
    _translatable = LETTER  # a program may read a bare number


def _with_empty_pairs_whole(pieces: list[Piece]) -> list[Piece]:
    """An icon or a bookmark wraps no words, and is one point."""
    result: list[Piece] = []
    for piece in pieces:
        last = result[-1] if result else ""
        if isinstance(last, Code) and isinstance(piece, Code) and are_partners(last, piece):
            result[-1] = Code(Kind.POINT, last.markup, INSIDE_WORD, content=(last, piece))
        else:
            result.append(piece)
    return result


def are_partners(opening: Code, closing: Code) -> bool:
    return (opening.kind, closing.kind, opening.name) == (Kind.OPENING, Kind.CLOSING, closing.name)


def flattened(parts: Iterable[Piece | Passage]) -> Iterator[Piece]:
    """Only text, and codes that have no content."""
    for part in parts:
        if isinstance(part, Passage):
            yield from flattened(part.translation)
        elif isinstance(part, Code) and part.content:
            yield from flattened(part.content)
        else:
            yield part
