"""What belongs to the word that it touches, though a tag parts them: H₂O, 10³, a note's number, or a sign."""

import re
from collections.abc import Iterable
from dataclasses import replace

from nmt.documents.passage import Code, Piece, are_partners, joined
from nmt.text.unit import Kind

NUMBER = re.compile(r"[\[(]?[-+−]?\d[\d ,–-]{0,10}[+\])]?|[*†‡®™]")
SYMBOL_BEFORE = re.compile(r"(?<![^\W_])(?:[\d.,]*\d|(?:[A-Z][a-z]?){1,8}|[a-zµ]{1,2})\Z")
SYMBOL_AFTER = re.compile(r"(?:[A-Z][a-z]?){1,8}(?![^\W_])")
WORD_BEFORE = re.compile(r"[\w.,;:!?)”’](?<![\u2e80-\uffff])\Z")  # Chinese touches any number
SIGN = re.compile(r"(?<![^\s(])[#@$€£¥§¶]\Z")
LONGEST = 5  # pieces, as in <sup><a>[1]</a></sup>


def with_superscripts_attached(pieces: Iterable[Piece]) -> list[Piece]:
    """A formula becomes one code that stands for a word, and a note's number one that follows its word."""
    waiting = _with_signs_attached(joined(pieces))[::-1]
    result: list[Piece] = []
    while waiting:
        number, before = _number_at(waiting[: -LONGEST - 1 : -1]), result[-1] if result else ""
        in_formula = isinstance(before, Code) and before.name == "formula"
        if not number or not (in_formula or (isinstance(before, str) and WORD_BEFORE.search(before[-1:]))):
            result.append(waiting.pop())
            continue
        del waiting[-len(number) :]
        shown = "".join(piece for piece in number if isinstance(piece, str))
        symbol = SYMBOL_BEFORE.search(before, max(0, len(before) - 20)) if isinstance(before, str) else None
        if not symbol and not in_formula:
            result.append(Code(Kind.POINT, shown, content=number))
            continue
        if symbol:
            result[-1], number = symbol.string[: symbol.start()], [symbol[0], *number]
        if waiting and isinstance(after := waiting[-1], str) and (symbol := SYMBOL_AFTER.match(after)):
            waiting[-1:], number = joined([after[symbol.end() :]]), [*number, symbol[0]]
        result.append(Code(Kind.VERBATIM, shown, "formula", content=number))
    return result


def _with_signs_attached(pieces: list[Piece]) -> list[Piece]:
    """The model would drop the # of #<b>dogs</b> or of <b>#</b>dogs, so it becomes part of a code."""
    result: list[Piece] = []
    for piece in pieces:
        opening, text = ["", "", *result[-2:]][-2:]
        if isinstance(piece, Code) and isinstance(text, str) and SIGN.search(text[-2:]):
            if piece.kind is Kind.OPENING:
                result[-1], piece = text[:-1], replace(piece, content=(text[-1], piece))
            elif len(text) == 1 and isinstance(opening, Code) and are_partners(opening, piece):
                del result[-2:]
                piece = Code(Kind.POINT, text, content=(opening, text, piece))
        result.append(piece)
    return joined(result)


def _number_at(pieces: list[Piece]) -> list[Piece]:
    """The pieces up to the end of a number between pairs of codes, if they begin with one."""
    depth = next(
        (n for n, one in enumerate(pieces) if isinstance(one, str) or one.kind is not Kind.OPENING), 0
    )
    found = pieces[: 2 * depth + 1]
    if not depth or len(found) <= 2 * depth or not NUMBER.fullmatch(str(found[depth])):
        return []
    is_paired = all(
        isinstance(opening, Code) and isinstance(closing, Code) and are_partners(opening, closing)
        for opening, closing in zip(found[:depth], found[:depth:-1], strict=True)
    )
    return found if is_paired else []
