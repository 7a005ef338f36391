"""Breaking a subtitle into as few lines as fit, of about the same length."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from nmt.formats.documents.passage import Piece
from nmt.text.stretches import Kind

# After a space, but not where a dash would then begin a line. Chinese and Japanese break between letters.
_WIDE_LETTER = "[\u3041-\u30fa\u3400-\u9fff]"
BREAK_HERE = re.compile(rf"(?<= )(?![ \-‐–—!?:;»])|(?<={_WIDE_LETTER}|[、。，！？])(?={_WIDE_LETTER})")


@dataclass
class _Word:
    written: str = ""  # with its tags, and the space after it
    columns: int = 0


def wrapped(pieces: Iterable[Piece], width: int, escape: Callable[[str], str]) -> str:
    """A code that is a line feed begins a speaker's turn, which has lines of its own."""
    turns = [[_Word()]]
    for piece in pieces:
        words = turns[-1]
        if isinstance(piece, str):
            for index, part in enumerate(BREAK_HERE.split(piece)):
                words += [_Word()] * bool(index)
                words[-1].written += escape(part)
                words[-1].columns += sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in part)
        elif piece.markup == "\n":
            turns.append([_Word()])
        else:
            # A tag that closes stays on the line of the word before it.
            word = (
                words[-2] if piece.kind is Kind.CLOSING and words[1:] and not words[-1].written else words[-1]
            )
            word.written += piece.markup
            word.columns += 0 if piece.markup.startswith(("<", "{")) else len(piece.markup)
    return "\n".join(line for words in turns for line in _balanced(words, width) if line)


def _balanced(words: list[_Word], width: int) -> list[str]:
    fewest = len(_filled(words, width))
    return _filled(
        words, bisect_left(range(width), True, key=lambda tried: len(_filled(words, tried)) <= fewest)
    )


def _filled(words: list[_Word], width: int) -> list[str]:
    lines: list[list[str]] = [[]]
    used = 0
    for word in words:
        if used and word.columns and used + word.columns - word.written.endswith(" ") > width:
            lines.append([])
            used = 0
        lines[-1].append(word.written)
        used += word.columns
    return ["".join(line).strip() for line in lines]
