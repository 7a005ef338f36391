"""The translation of one line."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.errors import NmtError
from nmt.base.links import WordAlignment
from nmt.base.notebook import Shown
from nmt.base.results import Inspection

FlagKind = Literal["cut", "placement", "count", "repetition", "length", "coverage", "markup"]
NEARLY_IDENTICAL = 0.99  # the likeness of sources that differ in protected text, case or tags


class Flag(NamedTuple):
    kind: FlagKind
    message: str


class Match(NamedTuple):
    """What a memory holds for a source."""

    source: str
    target: str
    likeness: float  # of the two sources, from 0 to 1, which only an identical one has


class SentencePieces(NamedTuple):
    source_pieces: list[str]
    pieces: list[str]
    attention: Floats  # [pieces, source_pieces]


class Details(Protocol):
    """What plain text does not need, and what is therefore worked out on first use."""

    def sentences(self) -> list[SentencePieces]: ...

    def alignment(self) -> WordAlignment: ...

    def inspection(self) -> Inspection: ...

    def confidence(self) -> float: ...


@dataclass(frozen=True, eq=False)
class Translation(Shown):
    """One line's translation. Pieces and attention are the model's own: with stand-ins, and without tags."""

    source: str = field(repr=False)
    text: str
    score: float  # log-probability / length ** length_penalty; the mean over the line's sentences
    warnings: list[Flag]
    details: Details = field(repr=False)
    match: Match | None = field(default=None, repr=False)

    @cached_property
    def confidence(self) -> float:
        """From 0 to 1: how close to a person's translation this one is expected to be."""
        return self.details.confidence()

    @cached_property
    def sentences(self) -> list[SentencePieces]:
        """The pieces and the attention of each run of the model."""
        return self.details.sentences()

    @cached_property
    def alignment(self) -> WordAlignment:
        """Links between the words of `source` and `text`. A term or a protected text is one word."""
        return self.details.alignment()

    @property
    def pieces(self) -> list[str]:
        """What the model wrote."""
        return [piece for sentence in self.sentences for piece in sentence.pieces]

    @property
    def source_pieces(self) -> list[str]:
        """What the model read."""
        return [piece for sentence in self.sentences for piece in sentence.source_pieces]

    @cached_property
    def attention(self) -> Floats:
        """[pieces, source_pieces], with a block on the diagonal for each sentence."""
        blocks = [sentence.attention for sentence in self.sentences]
        whole = np.zeros([sum(block.shape[axis] for block in blocks) for axis in (0, 1)], np.float32)
        row = column = 0
        for block in blocks:
            whole[row : row + len(block), column : column + block.shape[1]] = block
            row, column = row + len(block), column + block.shape[1]
        return whole

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the details themselves, and not the model that could work them out."""
        try:
            settled = _Settled(self.sentences, self.alignment, self.confidence)
        except NmtError as error:
            settled = _Settled(self.sentences, str(error), self.confidence)
        return Translation, (self.source, self.text, self.score, self.warnings, settled, self.match)


class _Settled(NamedTuple):
    pieces: list[SentencePieces]
    links: WordAlignment | str  # or why there are none
    sureness: float = 0.0

    def confidence(self) -> float:
        return self.sureness

    def sentences(self) -> list[SentencePieces]:
        return self.pieces

    def alignment(self) -> WordAlignment:
        if isinstance(self.links, str):
            raise NmtError(self.links)
        return self.links

    def inspection(self) -> Inspection:
        raise NmtError("A copied translation has no model. Give its source to Translator.inspect.")
