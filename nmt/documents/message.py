"""A string that a program fills in and shows: a catalogue's entry, an XLIFF unit or a JSON value.

The translator finds its tags and simple placeholders, as it does in a line. What chooses among forms is in
codes here: the bars between plural forms, and ICU's plural or select, each of whose branches is a message.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nmt.base.translation import Match
from nmt.documents.catalogues import notes_on
from nmt.documents.passage import (
    LINE_BREAK,
    PRIVATE,
    Code,
    Passage,
    Piece,
    PlainPassage,
    check_tag_count,
    flattened,
    hidden,
    joined,
    with_codes,
)
from nmt.documents.plurals import CATEGORIES, Plurals, codes_in, count_among, place_of, with_number
from nmt.text.markup import ANY_TAG
from nmt.text.placeholders import PLACEHOLDER, PLURAL_RANGE
from nmt.text.unit import Kind, Stretch, Unit

CHOICE = re.compile(r"\{\s*+(?P<name>[\w.-]++)\s*+,\s*+(?P<kind>plural|selectordinal|select)\s*+,")
SELECTOR = re.compile(
    r"(?P<offset>\s*+offset:\s*+\d++)?+(?P<space>\s*+)(?P<name>[^\s{}]++)(?P<opening>\s*+\{)"
)
END_OF_CHOICE = re.compile(r"\s*+\}")
# An apostrophe before a brace begins a quotation, and two stand for one.
SYNTAX = re.compile(r"''|'[{}#](?:[^']|'')*+'|[{}#\0]")
BRACES = re.compile(rf"{PLACEHOLDER.pattern}|[{{}}]")
JAVA_CHOICE = re.compile(r"(\A\{\s*+\d++\s*+,\s*+choice\s*+,[^#<≤]*+.|\|[^#<≤|]*+[#<≤]|\}\Z)")
JAVA_QUOTATION = re.compile(r"(''|'[{}](?:[^']|'')*+')")
BAR = re.compile(
    rf"{PLACEHOLDER.pattern}|{ANY_TAG}|`++[^`]*+`++|\w++://[^\s|]++"  # these may hold a bar of their own
    r"|(?P<bar> ?(?<![|\\])\|(?:\|\|\|)?+(?!\|) *+)"
)
# A long line that goes on in the next, as in a program's help.
WRAPPED = re.compile(r"(\n(?<=[^\n]{39}(?:[^\W\d]|[ ,])\n)(?=[^\W\d_A-Z]))")
MAX_CHOICE_DEPTH = 20
MAX_PLURAL_DEPTH = 3  # at which forms are added, since each level multiplies them


class Message(PlainPassage):
    _count: tuple[int, str, Unit] | None = None  # the number that the model sees, for what, and in which unit

    def count_as(self, number: int | None, name: str = "") -> None:
        """Show the model this number in the place of the count, so that the noun agrees with it."""
        unit, text = self.unit, self.unit.text
        codes = {
            one[:2]: re.sub(ANY_TAG, "", self._tokens[text[one.start : one.end]].markup)
            for one in unit.stretches
        }
        place = count_among(codes_in(text) | codes, name)
        if number is None or not place or place_of(number, text):
            return
        start, end = place
        if place_of(number, shown := with_number(text, place, number)):  # not if it runs into another
            shift = len(shown) - len(text)
            after = (
                one._replace(start=one.start + shift, end=one.end + shift)
                for one in unit.stretches
                if one.start >= end
            )
            before = (one for one in unit.stretches if one.end <= start)
            own = Stretch(start, end + shift, Kind.NUMBER, str(number))
            self.unit = unit._replace(text=shown, stretches=(*before, own, *after))
            self._count = number, text[start:end], unit

    def accept(self, text: str, warnings: Iterable[str] = ()) -> None:
        if self._count:
            number, count, self.unit = self._count
            if place := place_of(number, text):
                text = text[: place[0]] + count + text[place[1] :]
            while again := place_of(number, text):  # an echo of it would show with every count
                text = text[: again[0]].rstrip(" ") + text[again[1] :]
        super().accept(text, warnings)

    def reuse(self, translation: Iterable[Piece], match: Match) -> None:
        """Take a person's translation of the whole, with the source's white space around it."""
        self.translation = joined([self._before, *translation, self._after])
        self.is_remembered, self.notes = True, notes_on(1, match)

    def _accept_without_markup(self, text: str) -> None:
        self.problems.append("the translation lacks some of the markup, so the source was kept")

    def _mended(self, text: str) -> str:
        """The model's own bars and braces would be read as syntax, and so are dropped."""
        source = self.unit.text
        if lost := _lost_placeholder(source, text):
            self.problems.append(f"the translation lacks {lost}, so the source was kept")
            return source
        text = text if "|" in source else text.replace("|", "")
        if any(text.count(brace) > source.count(brace) for brace in "{}"):
            allowed = Counter(BRACES.findall(source))

            def kept(found: re.Match[str]) -> str:
                allowed[found[0]] -= 1
                return found[0] if allowed[found[0]] >= 0 else re.sub("[{}]", "", found[0])

            text = BRACES.sub(kept, text)
        return self._with_safe_apostrophes(text)

    def _with_safe_apostrophes(self, text: str) -> str:
        """In ICU, l'{name} would show the braces and not the name. In Java, any apostrophe does that."""
        source = self.unit.text
        if "'" not in source and re.search(r"\{\d", source):
            return text.replace("'", "’")
        return text if "'{" in source else re.sub(r"'(?=\{(?!\{))", "’", text)


class _JavaText(Message):
    """For Java's MessageFormat, in which an apostrophe is written twice."""

    def pieces(self) -> list[Piece]:
        if self.is_remembered:
            return super().pieces()
        return joined(
            flattened(one.replace("'", "''") if isinstance(one, str) else one for one in self.translation)
        )

    def _with_safe_apostrophes(self, text: str) -> str:
        return text


class _IcuText(Message):
    """Part of a message that is known to be ICU's."""

    def _mended(self, text: str) -> str:
        text = text if "#" in self.unit.text else text.replace("#", "")
        return re.sub(rf"'++(?=\s*+\Z|\({PRIVATE})|''++", "’", super()._mended(text))


def message_of(
    pieces: Iterable[Piece], address: str, context: str, plurals: Plurals, is_java: bool = False
) -> Message:
    """A string that only looks like ICU's is an ordinary message."""
    pieces = joined(
        with_codes(joined(pieces), WRAPPED, lambda end: Code(Kind.BREAK, end, LINE_BREAK, content=[end]))
    )
    text = "".join(piece if isinstance(piece, str) else "\0" for piece in pieces)
    codes = [piece for piece in pieces if isinstance(piece, Code)]
    check_tag_count(len(codes) + len(re.findall(ANY_TAG, text)), address)
    if CHOICE.search(text) and text.count("\0") == len(codes):
        try:
            return _IcuParser(text, codes, address, context, plurals).text_in(depth=0, in_plural=False)
        except _NotIcu:
            pass
    # With no flag to say so, doubled apostrophes beside a numbered placeholder show that it is Java's.
    if is_java or ("''" in text and "'" not in text.replace("''", "") and re.search(r"\{\d", text)):
        pieces = with_codes(pieces, JAVA_QUOTATION, lambda one: "'" if one == "''" else hidden(one))
        return _JavaText(pieces, address, context)
    return Message(_with_forms_apart(pieces) if "|" in text else pieces, address, context)


def java_choice(directive: str, address: str, context: str) -> Code | None:
    """Such as {0,choice,0#no files|1#one file|1<{0} files}, whose forms are messages."""
    parts = JAVA_CHOICE.split(directive)
    if parts[0] or "'" in directive:
        return None
    content = [one if n % 2 else _IcuText([one], address, context) for n, one in enumerate(parts) if one]
    return Code(Kind.VERBATIM, directive, content=content)


def _with_forms_apart(pieces: list[Piece]) -> Iterator[Piece]:
    """Each bar between plural forms, with any range after it, becomes a break, which never moves."""
    texts = (piece for piece in pieces if isinstance(piece, str))
    bars = {text: [found.span() for found in BAR.finditer(text) if found["bar"]] for text in texts}
    has_bars = any(bars.values())
    for piece in pieces:
        if isinstance(piece, Code):
            yield piece
            continue
        done = 0
        for start, end in [(0, 0)] * (piece is pieces[0] and has_bars) + bars[piece]:
            end = found.end() if (found := PLURAL_RANGE.match(piece, end)) else end
            if end > max(start, done):
                yield from (piece[done:start], hidden(piece[max(start, done) : end], Kind.BREAK))
                done = end
        yield piece[done:]


def _lost_placeholder(source: str, translation: str) -> str | None:
    """One that touches a word of the translation is there all the same, unless its name runs on."""
    expected = Counter(PLACEHOLDER.findall(source))
    for one in expected - Counter(PLACEHOLDER.findall(translation)):
        runs_on = "(?![A-Za-z0-9_])" if one[0] in "$:!@" and one[-1].isalnum() else ""
        if len(re.findall(re.escape(one) + runs_on, translation)) < expected[one]:
            return one
    return None


class _NotIcu(Exception):
    pass


class _Branch(NamedTuple):
    name: str
    selector: re.Match[str]
    message: Message
    end: int


class _IcuParser:
    """`text` has a NUL in the place of each code."""

    def __init__(self, text: str, codes: list[Code], address: str, context: str, plurals: Plurals) -> None:
        self.text, self.address, self.context, self.plurals = text, address, context, plurals
        self.codes = dict(zip((found.start() for found in re.finditer("\0", text)), codes, strict=True))
        self.offset = 0

    def text_in(self, depth: int, in_plural: bool) -> Message:
        """Read up to the brace that ends a branch, or to the end of the whole message."""
        pieces: list[Piece] = []
        open_braces = 0  # of simple placeholders
        while found := SYNTAX.search(self.text, self.offset):
            pieces.append(self.text[self.offset : found.start()])
            self.offset, token = found.end(), found[0]
            if choice := CHOICE.match(self.text, found.start()):
                pieces.append(self._choice(choice, depth + 1, in_plural or choice["kind"] != "select"))
            elif token == "}" and not open_braces:
                break
            elif token == "\0":
                pieces.append(self.codes[found.start()])
            elif token == "''":
                pieces.append("’")
            elif token.startswith("'") or (token == "#" and in_plural and not open_braces):
                pieces.append(self._literal(token))
            else:
                pieces.append(token)
                open_braces += (token == "{") - (token == "}")
        else:
            pieces.append(self.text[self.offset :])
        if bool(found) != bool(depth):
            raise _NotIcu
        return _IcuText(pieces, self.address, self.context)

    def _choice(self, head: re.Match[str], depth: int, in_plural: bool) -> Code:
        branches: list[_Branch] = []
        self.offset = head.end()
        while not (end := END_OF_CHOICE.match(self.text, self.offset)):
            selector = SELECTOR.match(self.text, self.offset)
            if not selector or "\0" in selector[0] or depth > MAX_CHOICE_DEPTH:
                raise _NotIcu
            self.offset = selector.end()
            message = self.text_in(depth, in_plural)
            branches.append(_Branch(selector["name"], selector, message, self.offset - 1))
        offset = branches[0].selector["offset"] or "" if branches else ""
        if (
            head["kind"] != "select"
            and depth <= MAX_PLURAL_DEPTH
            and any(one.name == "other" for one in branches)
        ):
            branches = self._in_target_forms(head, branches, depth, bool(offset))
        content: list[Piece | Passage] = [head[0] + offset]
        for name, selector, message, _ in branches:
            space = selector["space"] or " " * (len(content) == 1 and bool(offset))
            content += [space + name + selector["opening"], message, "}"]
        self.offset = end.end()
        return Code(Kind.VERBATIM, head[0], content=[*content, end[0]])

    def _in_target_forms(
        self, head: re.Match[str], branches: list[_Branch], depth: int, has_offset: bool
    ) -> list[_Branch]:
        """A branch for an exact number, such as =0, stays. The others are read anew from their sources."""
        exact = [one for one in branches if one.name not in CATEGORIES]
        numbers = [
            int(one.name[1:]) for one in exact if re.fullmatch(r"=\d{1,9}", one.name) and not has_offset
        ]
        sources = {one.name: one for one in branches if one.name in CATEGORIES}
        texts = {
            name: re.sub("[#\0]", "{n}", self.text[one.selector.end() : one.end])
            for name, one in sources.items()
        }
        result = list(exact)
        for category, form in self.plurals.forms(texts, head["kind"] != "plural", numbers).items():
            self.offset = sources[form.source].selector.end()
            message = self.text_in(depth, in_plural=True)
            message.count_as(form.number, head["name"])
            result.append(sources[form.source]._replace(name=category, message=message))
        return result

    def _literal(self, token: str) -> Code:
        if "\0" in token:
            raise _NotIcu
        return hidden(token)
