"""A string that a program fills in and shows: a catalogue's entry, an XLIFF unit or a JSON value.

The translator finds its tags and simple placeholders, as it does in a line. An ICU plural or select is a code
here, and each of its branches is a message of its own.
"""

import re
from collections import Counter
from collections.abc import Iterable

from nmt.documents.passage import (
    LINE_BREAK,
    PRIVATE,
    Code,
    Passage,
    Piece,
    hidden,
    joined,
    with_codes,
)
from nmt.text.placeholders import PLACEHOLDER
from nmt.text.unit import Kind

CHOICE = re.compile(r"\{\s*+[\w.-]++\s*+,\s*+(plural|selectordinal|select)\s*+,")
SELECTOR = re.compile(r"\s*+(?:offset:\s*+\d++\s*+)?+[^\s{}]++\s*+\{")
END_OF_CHOICE = re.compile(r"\s*+\}")
# An apostrophe before a brace begins a quotation, and two stand for one.
SYNTAX = re.compile(r"''|'[{}#](?:[^']|'')*+'|[{}#\0]")
BRACES = re.compile(rf"{PLACEHOLDER.pattern}|[{{}}]")
NAMED = re.compile(r"\{[\w.]*+\}")
# A long line that goes on in the next, as in a program's help.
WRAPPED = re.compile(r"(\n(?<=[^\n]{39}(?:[^\W\d]|[ ,])\n)(?=[^\W\d_A-Z]))")
MAX_CHOICE_DEPTH = 20


class Message(Passage):
    unprotect = ()
    # Besides: i18next's $t(key), Vue's @:key, and a browser extension's $NAME$.
    _kept_from_model = re.compile(
        rf"(\$t\([^()]{{1,200}}+\)|(?<!\w)@(?:\.[a-z]++)?:\w++(?:[.-]\w++)*+|\$\w++\$|{PRIVATE}++)"
    )

    def _mended(self, text: str) -> str:
        """The model's own braces would be read as a placeholder, and so are dropped."""
        source = self.unit.text
        if lost := [name for name in NAMED.findall(source) if name not in text]:
            self.problems.append(f"the translation lacks {lost[0]}, so the source was kept")
            return source
        if any(text.count(brace) > source.count(brace) for brace in "{}"):
            allowed = Counter(BRACES.findall(source))

            def kept(found: re.Match[str]) -> str:
                allowed[found[0]] -= 1
                return found[0] if allowed[found[0]] >= 0 else re.sub("[{}]", "", found[0])

            text = BRACES.sub(kept, text)
        # In ICU, l'{name} would show the braces and not the name.
        return text if "'{" in source else re.sub(r"'(?=\{(?!\{))", "’", text)


class _IcuText(Message):
    """Part of a message that is known to be ICU's."""

    def _mended(self, text: str) -> str:
        text = text if "#" in self.unit.text else text.replace("#", "")
        return re.sub(rf"'++(?=\s*+\Z|\({PRIVATE})|''++", "’", super()._mended(text))


def message_of(pieces: Iterable[Piece], address: str, context: str = "") -> Message:
    """A string that only looks like ICU's is an ordinary message."""
    pieces = joined(with_codes(pieces, WRAPPED, lambda end: Code(Kind.BREAK, end, LINE_BREAK, content=[end])))
    text = "".join(piece if isinstance(piece, str) else "\0" for piece in pieces)
    codes = [piece for piece in pieces if isinstance(piece, Code)]
    if CHOICE.search(text) and text.count("\0") == len(codes):
        try:
            return _IcuParser(text, codes, address, context).text_in(depth=0, in_plural=False)
        except _NotIcu:
            pass
    return Message(pieces, address, context)


class _NotIcu(Exception):
    pass


class _IcuParser:
    """`text` has a NUL in the place of each code."""

    def __init__(self, text: str, codes: list[Code], address: str, context: str) -> None:
        self.text, self.codes, self.address, self.context = text, iter(codes), address, context
        self.offset = 0

    def text_in(self, depth: int, in_plural: bool) -> Message:
        """Read up to the brace that ends a branch, or to the end of the whole message."""
        pieces: list[Piece] = []
        open_braces = 0  # of simple placeholders
        while found := SYNTAX.search(self.text, self.offset):
            pieces.append(self.text[self.offset : found.start()])
            self.offset, token = found.end(), found[0]
            if choice := CHOICE.match(self.text, found.start()):
                pieces.append(self._choice(choice, depth + 1, in_plural or choice[1] != "select"))
            elif token == "}" and not open_braces:
                break
            elif token == "\0":
                pieces.append(next(self.codes))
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
        content: list[Piece | Passage] = [head[0]]
        self.offset = head.end()
        while not (end := END_OF_CHOICE.match(self.text, self.offset)):
            selector = SELECTOR.match(self.text, self.offset)
            if not selector or "\0" in selector[0] or depth > MAX_CHOICE_DEPTH:
                raise _NotIcu
            self.offset = selector.end()
            content += [selector[0], self.text_in(depth, in_plural), "}"]
        self.offset = end.end()
        return Code(Kind.VERBATIM, head[0], content=[*content, end[0]])

    def _literal(self, token: str) -> Code:
        if "\0" in token:
            raise _NotIcu
        return hidden(token)
