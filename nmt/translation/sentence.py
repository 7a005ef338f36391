"""One run of the model: a segment becomes pieces, and the pieces that the model wrote become text."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nmt.decoding.batches import Decoding
from nmt.search.constraints import Constraint
from nmt.search.history import Hypothesis
from nmt.store.folder import StoredModel
from nmt.text import flags
from nmt.text.assembly import Written, fill
from nmt.text.slots import Filling, fill_slots, miscounted_numbers, slot_pieces
from nmt.text.source import Segment
from nmt.text.words import word_spans
from nmt.values.arrays import Floats
from nmt.values.pieces import Pieces
from nmt.values.translation import Flag


class Source(NamedTuple):
    segment: Segment
    ids: list[int]
    pieces: Pieces | None  # only where there are slots
    constraints: list[Constraint]


@dataclass(eq=False, slots=True)
class Sentence:
    segment: Segment
    source_ids: list[int]
    hypothesis: Hypothesis
    own_text: str  # what the model wrote
    text: str
    flags: list[Flag]
    fillings: list[Filling] = field(default_factory=list)
    written: Written | None = None  # once the words are linked
    offset: int = 0  # of `text` in the line's translation

    @property
    def attention(self) -> Floats:
        """[T, S]. For a model without attention, the guess that the word order stays."""
        attention = self.hypothesis.attention
        if attention.shape[1]:
            return attention
        targets, sources = len(attention), len(self.source_ids)
        return np.eye(sources, dtype=np.float32)[np.arange(targets) * sources // targets]


def encode(segment: Segment, model: StoredModel) -> Source:
    """The search is steered towards writing each slot's expected text."""
    if not segment.slots:
        return Source(segment, model.tokenizer.encode([segment.text])[0], None, [])
    pieces = model.tokenizer.pieces_of(segment.text)
    wanted = model.tokenizer.encode([slot.expected for slot in segment.slots])
    constraints = [
        Constraint(slot_pieces(slot, pieces), ids[:-1])
        for slot, ids in zip(segment.slots, wanted, strict=True)
    ]
    return Source(segment, pieces.ids, pieces, constraints if model.has_attention else [])


def decode(source: Source, found: Hypothesis, decoding: Decoding) -> Sentence:
    """Each slot gets back the text that was kept from the model."""
    model, segment = decoding.model, source.segment
    text, limit = model.tokenizer.decode(found.pieces), decoding.length_limit(len(source.ids))
    signs = flags.decoding_flags(source.ids, found.pieces, found.attention, limit, found.after_loop)
    sentence = Sentence(
        segment, source.ids, found, text, text, [flags.CUT, *signs] if segment.is_cut else signs
    )
    if source.pieces:
        target = model.tokenizer.locate(found.pieces)
        fillings = fill_slots(segment, source.pieces, target, sentence.attention, word_spans(text))
        sentence.fillings, sentence.text = fillings, fill(text, fillings)
        if not segment.has_words:  # nothing of the model's is left
            sentence.flags.clear()
        sentence.flags += [
            flags.guessed(slot.output)
            for (start, end), slot in fillings
            if start == end or not model.has_attention
        ]
        sentence.flags += map(flags.miscounted, miscounted_numbers(text, fillings))
    return sentence
