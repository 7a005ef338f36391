"""The details of a line with text from the memory. The model reads it as a given translation."""

from typing import NamedTuple

from nmt.base.links import WordAlignment
from nmt.base.results import Inspection
from nmt.base.translation import SentencePieces
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.translation.details import LineDetails


class ReusedDetails(NamedTuple):
    line: LineDetails
    options: TextOptions

    def sentences(self) -> list[SentencePieces]:
        decoding, tokenizer = self.line.linker.decoding, self.line.linker.model.tokenizer
        pairs = read_pair(self.line.source, self.line.text, self.line.linker.reader, self.options)
        sources, targets = (tokenizer.encode([pair[side].text for pair in pairs]) for side in (0, 1))
        return [
            SentencePieces(tokenizer.locate(source).labels, tokenizer.locate(target).labels, one.attention)
            for source, target, one in zip(sources, targets, decoding.read(sources, targets), strict=True)
            if one
        ]

    def alignment(self) -> WordAlignment:
        return self.line.linker.aligner.align(self.line.source, self.line.text)

    def inspection(self) -> Inspection:
        from nmt.translation.inspection import inspect_given  # only a picture needs it

        source, text, _, linker = self.line
        linker.model.require_attention()
        return inspect_given(source, text, linker.reader, self.options, linker.decoding)

    def confidence(self) -> float:
        return self.line.confidence()
