"""Raised and lowered numbers, which belong to what they touch: H₂O, 10³, or a note's number after a word."""

import re
from collections.abc import Iterable

from nmt.documents.passage import Code, Piece, are_partners, joined
from nmt.text.unit import Kind

NUMBER = re.compile(r"[\[(]?[-+−]?\d[\d ,–-]{0,10}[+\])]?|[*†‡®™]")
SYMBOL_BEFORE = re.compile(r"(?<![^\W_])(?:[\d.,]*\d|(?:[A-Z][a-z]?){1,8}|[a-zµ]{1,2})\Z")
SYMBOL_AFTER = re.compile(r"(?:[A-Z][a-z]?){1,8}(?![^\W_])")
WORD_BEFORE = re.compile(r"[\w.,;:!?)”’](?<![\u2e80-\uffff])\Z")  # Chinese touches any number
LONGEST = 5  # pieces, as in <sup><a>[1]</a></sup>


def with_superscripts_attached(pieces: Iterable[Piece]) -> list[Piece]:
    """A formula becomes one code that stands for a word, and a note's number one that follows its word."""
    waiting = joined(pieces)[::-1]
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
