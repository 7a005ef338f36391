"""The translation of one line. What plain text does not need is worked out on first use."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.errors import NmtError
from nmt.search.history import Hypothesis
from nmt.text.flags import Flag
from nmt.values.links import Link, WordAlignment

if TYPE_CHECKING:
    from nmt.text.assembly import Written
    from nmt.text.slots import Filling
    from nmt.text.source import Segment
    from nmt.translation.pipeline import LineTranslator


@dataclass(eq=False, slots=True)
class Sentence:
    """One run of the model."""

    segment: "Segment | None"  # None for a plain line, which the model reads as it stands
    source_ids: list[int]
    hypothesis: Hypothesis
    own_text: str  # what the model wrote
    text: str
    flags: list[Flag]
    fillings: "list[Filling] | None" = None
    written: "Written | None" = None  # once the words are linked
    offset: int = 0  # of `text` in the line's translation


class SentencePieces(NamedTuple):
    source_pieces: list[str]
    pieces: list[str]
    attention: NDArray[np.float32]  # [pieces, source_pieces]


@dataclass(frozen=True, eq=False)
class Translation:
    """Pieces and attention are the model's own: with stand-ins for protected text, and without tags."""

    source: str = field(repr=False)
    text: str
    score: float  # log-probability / length ** length_penalty; the mean over the line's sentences
    warnings: list[Flag]
    _sentences: list[Sentence] = field(repr=False)
    _translator: "LineTranslator" = field(repr=False)

    @cached_property
    def sentences(self) -> list[SentencePieces]:
        locate = self._translator.model.tokenizer.locate
        return [
            SentencePieces(
                locate(one.source_ids).labels, locate(one.hypothesis.pieces).labels, one.hypothesis.attention
            )
            for one in self._sentences
        ]

    @property
    def pieces(self) -> list[str]:
        return [piece for sentence in self.sentences for piece in sentence.pieces]

    @property
    def source_pieces(self) -> list[str]:
        return [piece for sentence in self.sentences for piece in sentence.source_pieces]

    @cached_property
    def attention(self) -> NDArray[np.float32]:
        """[pieces, source_pieces], with a block on the diagonal for each sentence."""
        blocks = [sentence.hypothesis.attention for sentence in self._sentences]
        whole = np.zeros([sum(block.shape[axis] for block in blocks) for axis in (0, 1)], np.float32)
        row = column = 0
        for block in blocks:
            whole[row : row + len(block), column : column + block.shape[1]] = block
            row, column = row + len(block), column + block.shape[1]
        return whole

    @cached_property
    def alignment(self) -> WordAlignment:
        """Links between the words of `source` and `text`. A term or a protected text is one word."""
        self._translator.model.require_attention()
        self._translator.link([self])
        whole = WordAlignment(self.source, self.text, [], [], [])
        for sentence in self._sentences:
            written, offset = sentence.written, sentence.offset
            assert written
            sources, targets = len(whole.source_spans), len(whole.target_spans)
            whole.links.extend(Link(sources + s, targets + t, value) for s, t, value in written.links)
            whole.source_spans.extend(written.source_spans)
            whole.target_spans.extend((offset + start, offset + end) for start, end in written.target_spans)
        return whole

    def _repr_html_(self) -> str | None:
        from nmt.plots.entry import Entry  # only a notebook calls this
        from nmt.plots.report import notebook_html
        from nmt.translation.line_inspection import inspect_translation

        try:
            return notebook_html(Entry(inspect_translation(self), self.alignment))
        except NmtError:  # there is no attention to draw, so the notebook shows the text
            return None
