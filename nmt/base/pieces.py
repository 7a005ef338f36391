"""A text as a model reads or writes it."""

from dataclasses import dataclass

# These have the same number in every vocabulary.
PAD = 0
UNKNOWN = 1  # SentencePiece insists on it, but byte fallback leaves it unused
START = 2
END = 3
# No text holds a control character, so the pieces of those bytes are free to take END's place in a source.
SYNTHETIC_END = 4  # the source is a back-translation
LANGUAGE_ENDS = (END, *range(5, 35))  # one for each language that a model writes

Span = tuple[int, int]
END_LABEL = "</s>"


@dataclass(frozen=True)
class Pieces:
    """A text as the model reads or writes it. The last piece is the end marker, with an empty span.

    A span is `text[start:end]` without the space before it, so a piece that is only a space has an
    empty one. The bytes of a character that has no piece of its own all span that character.
    """

    text: str
    ids: list[int]
    labels: list[str]
    spans: list[Span]
    words: list[Span] | None = None  # where they are not the usual ones: a URL is one word, and a tag none
