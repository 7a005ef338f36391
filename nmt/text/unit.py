"""What a file's format hands over to be translated."""

from typing import NamedTuple

from nmt.text.stretches import Stretch


class Unit(NamedTuple):
    """A paragraph, a message or a subtitle, with the markup that its format knows already marked.

    The text of each stretch comes out exactly once, and pairs stay properly nested.
    """

    text: str
    stretches: tuple[Stretch, ...] = ()  # sorted, and without overlaps
    unprotect: tuple[str, ...] = ()  # classes of protected text that are not to be sought in it
    context: str = ""  # by which a memory chooses among translations of the same text
