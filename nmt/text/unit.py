"""What a file's format hands over, and the stretches of it that the model does not simply translate."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from nmt.base.pieces import Span

Change = tuple[Span, str]  # a part of a text, and what replaces it


class Kind(Enum):
    # These fill a slot: the model reads a word, and what it writes for that word is replaced.
    VERBATIM = auto()
    NUMBER = auto()
    TERM = auto()
    # These are marks: the model does not see them, and they go back beside the matching word.
    OPENING = auto()
    CLOSING = auto()
    POINT = auto()  # an empty element, an emoji, an unknown symbol
    # The model reads something else: the character that &#39; spells.
    READING = auto()
    # No sentence reaches over this: a tab, or the tag of a paragraph or a table cell.
    BREAK = auto()


COPIED = frozenset({Kind.VERBATIM, Kind.NUMBER})
SLOTS = COPIED | {Kind.TERM}
MARKS = frozenset({Kind.OPENING, Kind.CLOSING, Kind.POINT})


class Stretch(NamedTuple):
    start: int
    end: int
    kind: Kind
    value: str = ""  # a tag's name, a term's or a quantity's translation, or a reading

    @property
    def quantity(self) -> str:
        """A number as the translation has it, if that is not as the line has it."""
        return self.value if self.kind is Kind.NUMBER else ""


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def replaced(text: str, changes: Iterable[Change], span: Span | None = None) -> str:
    """`changes` are in order, and inside any `span`, which is all that is kept."""
    parts, (done, last) = [], span or (0, len(text))
    for (start, end), new in changes:
        parts += [text[done:start], new]
        done = end
    return "".join([*parts, text[done:last]])


def masked(line: str, stretches: Iterable[Stretch], slot: str = "\0", mark: str = "\0") -> str:
    """`line` with each character of the sorted `stretches` overwritten, so that no offset changes."""

    def filler(kind: Kind) -> str:
        return slot if kind in SLOTS else mark if kind in MARKS else "\0" if kind is Kind.BREAK else "\2"

    return replaced(line, [((start, end), filler(kind) * (end - start)) for start, end, kind, _ in stretches])


def outermost(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Sorted, and without those that lie within another. Two that overlap are copied as one."""
    merged: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: (stretch.start, -stretch.end)):
        if not merged or stretch.start >= merged[-1].end:
            merged.append(stretch)
        elif stretch.end > merged[-1].end:
            merged[-1] = Stretch(merged[-1].start, stretch.end, Kind.VERBATIM)
    return merged


class Unit(NamedTuple):
    """A paragraph, a message or a subtitle, with the markup that its format knows already marked.

    The text of each stretch comes out exactly once, and pairs stay properly nested.
    """

    text: str
    stretches: tuple[Stretch, ...] = ()  # sorted, and without overlaps
    unprotect: tuple[str, ...] = ()  # classes of protected text that are not to be sought in it
    context: str = ""  # by which a memory chooses among translations of the same text
