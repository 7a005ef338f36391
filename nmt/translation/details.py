"""The parts of a `Translation` that are worked out on first use."""

from typing import NamedTuple

from nmt.base.links import Link, WordAlignment
from nmt.base.results import Inspection
from nmt.base.translation import SentencePieces
from nmt.translation.linker import Linker
from nmt.translation.sentence import Sentence


class LineDetails(NamedTuple):
    source: str
    text: str
    runs: list[Sentence]
    linker: Linker

    def sentences(self) -> list[SentencePieces]:
        locate = self.linker.model.tokenizer.locate
        return [
            SentencePieces(
                locate(one.source_ids).labels, locate(one.hypothesis.pieces).labels, one.hypothesis.attention
            )
            for one in self.runs
        ]

    def alignment(self) -> WordAlignment:
        self.linker.model.require_attention()
        self.linker.link(self.runs)
        whole = WordAlignment(self.source, self.text, [], [], [])
        for sentence in self.runs:
            written, offset = sentence.written, sentence.offset
            assert written
            sources, targets = len(whole.source_spans), len(whole.target_spans)
            whole.links.extend(Link(sources + s, targets + t, value) for s, t, value in written.links)
            whole.source_spans.extend(written.source_spans)
            whole.target_spans.extend((offset + start, offset + end) for start, end in written.target_spans)
        return whole

    def confidence(self) -> float:
        from nmt.translation.confidence import confidence_of  # plain lines do without it

        return confidence_of(self.runs, self.linker)

    def inspection(self) -> Inspection:
        from nmt.translation.inspection import inspect_line  # only a picture needs it

        return inspect_line(self.runs, self.alignment, self.linker.decoding)
