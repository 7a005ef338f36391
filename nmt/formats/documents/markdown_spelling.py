"""Ways to spell text and codes as Markdown, from the plainest to the most guarded.

Whether a `*` is text or emphasis depends on its neighbours and on the whole paragraph. So nothing here is
sure to be right, and the caller takes the first spelling that parses back into the same pieces.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from nmt.formats.documents.markdown_inline import EMPHASIS
from nmt.formats.documents.passage import Code, Piece, joined
from nmt.text.stretches import Kind

INLINE_SYNTAX = re.compile(r"[\\`*\[\]<~{$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!\Z|#(?=#*\Z)|:(?=[\w+-]+:)")
# GitHub makes a link of a bare address, and would keep a backslash in it.
ADDRESS_OR_SYNTAX = re.compile(rf"(?P<address>https?://[\w./~?=%+#:-]*[^\W_])|{INLINE_SYNTAX.pattern}")
BLOCK_SYNTAX = re.compile(r"\A(\d+(?=[.)])|(?=[-+=#>|:!?]))")


def spellings(pieces: list[Piece], escapes: Mapping[int, str]) -> Iterator[str]:
    """`escapes` is how the source spelt some characters, which may matter to another dialect."""
    yield "".join(piece.translate(escapes) if isinstance(piece, str) else piece.markup for piece in pieces)
    parts: list[str] = []
    for piece in pieces:
        at_line_start = not parts or parts[-1].rstrip(" \t").endswith("\n")
        parts.append(_escaped(piece, at_line_start, escapes) if isinstance(piece, str) else piece.markup)
    yield "".join(parts)
    # An underscore is no emphasis inside a word, but a star is.
    starred = [
        part.replace("_", "*") if _is_emphasis(one) else part for one, part in zip(pieces, parts, strict=True)
    ]
    yield "".join(starred)
    yield _set_off(pieces, starred)
    yield _set_off(pieces, parts)


def tidied(pieces: list[Piece]) -> list[Piece]:
    """Emphasis cannot begin or end with a space, and a line cannot either."""
    result: list[Piece] = []
    for piece in pieces:
        space = ""
        if _is_emphasis(piece, Kind.CLOSING) and isinstance(last := result[-1], str):
            result[-1], space = last.rstrip(), last[len(last.rstrip()) :]
        elif isinstance(piece, str):
            index = len(result)
            while index and _is_emphasis(result[index - 1], Kind.OPENING):
                index -= 1
            result.insert(index, piece[: len(piece) - len(piece.lstrip())])
            piece = piece.lstrip()
        result += filter(None, [piece, space])
    result = joined(result)
    for index, piece in enumerate(result):
        if isinstance(piece, str):
            before, after = result[index - 1] if index else None, result[index + 1 : index + 2]
            if not isinstance(before, Code) or before.markup.endswith("\n"):
                piece = piece.lstrip(" ")
            if not after or (isinstance(after[0], Code) and after[0].markup.lstrip(" ").startswith("\n")):
                piece = piece.rstrip(" ")
            result[index] = piece.replace("\t", " ")
    return joined(result)


def spaced_out(pieces: list[Piece]) -> list[Piece]:
    """With a space wherever two codes touch that would merge, as `a``b` and *a**b* do."""
    result = pieces[:1]
    for before, piece in pairwise(pieces):
        if isinstance(before, Code) and isinstance(piece, Code):
            is_between = _is_emphasis(before, Kind.CLOSING) and piece.kind is not Kind.CLOSING
            is_between |= _is_emphasis(piece, Kind.OPENING) and before.kind is not Kind.OPENING
            result += [" "] * (is_between or before.markup[-1:] == piece.markup[:1] == "`")
        result.append(piece)
    return result


def _escaped(text: str, at_line_start: bool, escapes: Mapping[int, str]) -> str:
    text = ADDRESS_OR_SYNTAX.sub(lambda found: found["address"] or f"\\{found[0]}", text)
    text = BLOCK_SYNTAX.sub(r"\1\\", text) if at_line_start else text
    return text.translate({code: spelt for code, spelt in escapes.items() if code > 0x7F})


def _set_off(pieces: list[Piece], parts: list[str]) -> str:
    """A letter that touches emphasis from outside becomes an entity, which counts as punctuation."""
    parts = list(parts)
    for index, piece in enumerate(pieces):
        if _is_emphasis(piece, Kind.OPENING) and index and isinstance(pieces[index - 1], str):
            parts[index - 1] = re.sub(r"[^\W_]\Z", _entity, parts[index - 1])
        if (
            _is_emphasis(piece, Kind.CLOSING)
            and index + 1 < len(parts)
            and isinstance(pieces[index + 1], str)
        ):
            parts[index + 1] = re.sub(r"\A[^\W_]", _entity, parts[index + 1])
    return "".join(parts)


def _entity(letter: re.Match[str]) -> str:
    return f"&#{ord(letter[0])};"


def _is_emphasis(piece: Piece, kind: Kind | None = None) -> bool:
    return isinstance(piece, Code) and piece.name in EMPHASIS and kind in (None, piece.kind)
