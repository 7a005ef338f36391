"""The long way, for a line that is more than a plain sentence: `nmt.text` joined to a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nmt.decoding.batches import Decoding
from nmt.search.constraints import Constraint
from nmt.store.folder import StoredModel
from nmt.text import flags
from nmt.text.assembly import Linked, fill, write
from nmt.text.by_word import Matrix, pool_weights, word_shares
from nmt.text.joining import gap_between
from nmt.text.options import TextOptions
from nmt.text.reader import Reader
from nmt.text.segments import find_segments
from nmt.text.slots import fill_slots, miscounted_numbers, slot_pieces
from nmt.text.source import Segment
from nmt.text.words import word_spans
from nmt.translation.result import Sentence
from nmt.values.pieces import Pieces

if TYPE_CHECKING:
    from nmt.alignment.aligner import Aligner

HINT = 0.1  # the weight of attention beside a link's confidence


class Source(NamedTuple):
    segment: Segment
    ids: list[int]
    pieces: Pieces | None  # only where there are slots
    constraints: list[Constraint]


class Documents:
    def __init__(self, model: StoredModel, reader: Reader, decoding: Decoding) -> None:
        self.model, self.tokenizer, self.reader, self.decoding = model, model.tokenizer, reader, decoding

    @cached_property
    def _aligner(self) -> "Aligner":
        from nmt.alignment.aligner import Aligner

        return Aligner(self.model, device=self.decoding.device.type, threads=self.decoding.threads)

    def sources(self, line: str, options: TextOptions) -> list[Source]:
        return [self._source(segment) for segment in find_segments(line, self.reader, options)]

    def _source(self, segment: Segment) -> Source:
        if not segment.slots:
            return Source(segment, self.tokenizer.encode([segment.text])[0], None, [])
        pieces = self.tokenizer.pieces_of(segment.text)
        wanted = self.tokenizer.encode([slot.expected for slot in segment.slots])
        constraints = [
            Constraint(slot_pieces(slot, pieces), ids[:-1])
            for slot, ids in zip(segment.slots, wanted, strict=True)
        ]
        return Source(segment, pieces.ids, pieces, constraints if self.model.has_attention else [])

    def restore(self, sources: Sequence[Source], choices: Sequence[list[Sentence]]) -> None:
        """Give each sentence the text that was kept from the model."""
        for source, sentences in zip(sources, choices, strict=True):
            for sentence in sentences:
                if source.segment.is_cut:
                    sentence.flags.insert(0, flags.CUT)
                if source.pieces:
                    self._fill(source.segment, source.pieces, sentence)
        self.link([("", one) for own in choices for one in own if one.segment and one.segment.marks])

    def _fill(self, segment: Segment, source: Pieces, sentence: Sentence) -> None:
        target = self.tokenizer.locate(sentence.hypothesis.pieces)
        fillings = fill_slots(segment, source, target, _attention(sentence), word_spans(target.text))
        sentence.fillings, sentence.text = fillings, fill(target.text, fillings)
        if not segment.has_words:  # nothing of the model's is left
            sentence.flags.clear()
        for (start, end), slot in fillings:
            if start == end or not self.model.has_attention:
                sentence.flags.append(flags.guessed(slot.output))
        sentence.flags += map(flags.miscounted, miscounted_numbers(target.text, fillings))

    def link(self, sentences: Sequence[tuple[str, Sentence]]) -> None:
        """Link the words of each sentence, and put its marks back. A plain one comes with its line."""
        waiting = [(one.segment or _whole(line), one) for line, one in sentences if not one.written]
        if not waiting:
            return
        pairs = [(segment.text, sentence.own_text) for segment, sentence in waiting]
        alignments = self._aligner.align_all(pairs) if self.model.has_attention else None
        for segment, sentence in waiting:
            source_words, target_words = word_spans(segment.text), word_spans(sentence.own_text)
            hints = np.zeros((len(target_words), len(source_words)), np.float32)
            if segment.marks:
                hints += HINT * pool_weights(
                    _attention(sentence),
                    word_shares(self.tokenizer.locate(sentence.hypothesis.pieces).spans, target_words),
                    word_shares(self.tokenizer.pieces_of(segment.text).spans, source_words),
                )
            linked = Linked(source_words, target_words, next(alignments).links if alignments else [], hints)
            sentence.written = write(segment, sentence.own_text, sentence.fillings or [], linked)
            if segment.marks:
                sentence.text = sentence.written.text
                sentence.flags += [flags.guessed(mark.text) for mark in sentence.written.guessed]

    def join(self, line: str, sentences: list[Sentence]) -> tuple[str, list[Sentence]]:
        """The line's translation, and the sentences with their places in it."""
        parts: list[str] = []
        placed: list[Sentence] = []
        start = end = length = 0
        for sentence in sentences:
            assert sentence.segment
            gap = line[end : sentence.segment.span[0]]
            if placed:
                gap = gap_between(gap, line[start:end], parts[-1], self.model.target_lang)
            placed.append(replace(sentence, offset=length + len(gap)))
            parts += [gap, sentence.text]
            (start, end), length = sentence.segment.span, length + len(gap) + len(sentence.text)
        return "".join([*parts, line[end:]]), placed


def _whole(line: str) -> Segment:
    return Segment((0, len(line)), line, [(place, place + 1) for place in range(len(line))])


def _attention(sentence: Sentence) -> Matrix:
    """[T, S]. For a model without attention, the guess that the word order stays."""
    attention = sentence.hypothesis.attention
    if attention.shape[1]:
        return attention
    targets, sources = len(attention), len(sentence.source_ids)
    return np.eye(sources, dtype=np.float32)[np.arange(targets) * sources // targets]
