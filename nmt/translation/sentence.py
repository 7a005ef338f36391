"""One run of the model: a segment becomes pieces, and the pieces that the model wrote become text."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nmt.backends.decoding import Decoding
from nmt.base.arrays import Floats
from nmt.base.pieces import END
from nmt.base.translation import Flag, Match
from nmt.search.constraints import Constraint
from nmt.search.history import Hypothesis
from nmt.store.folder import StoredModel
from nmt.text import flags
from nmt.text.assembly import Written, fill
from nmt.text.punctuation import ends_in_full_stop, wanted_ending
from nmt.text.slots import Filling, fill_placeholders, fill_slots, miscounted_numbers, slot_pieces
from nmt.text.source import Segment
from nmt.text.tokenizer import Tokenizer
from nmt.text.words import word_spans


class Source(NamedTuple):
    segment: Segment
    ids: list[int]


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
    match: Match | None = None
    is_reused: bool = False  # `text` is the memory's, and the model never ran

    @property
    def size(self) -> int:
        """Its weight among the sentences of a line."""
        return max(1, self.segment.span[1] - self.segment.span[0])

    @property
    def attention(self) -> Floats:
        """[T, S]. For a model without attention, the guess that the word order stays."""
        attention = self.hypothesis.attention
        if attention.shape[1]:
            return attention
        targets, sources = len(attention), len(self.source_ids)
        return np.eye(sources, dtype=np.float32)[np.arange(targets) * sources // targets]


def encode(segment: Segment, model: StoredModel) -> Source:
    return Source(segment, model.tokenizer.encode([segment.text])[0])


def constraints_of(source: Source, tokenizer: Tokenizer) -> list[Constraint]:
    """They steer the search towards writing each slot's expected text."""
    pieces = tokenizer.pieces_of(source.segment.text)
    wanted = tokenizer.encode([slot.expected for slot in source.segment.slots])
    return [
        Constraint(slot_pieces(slot, pieces), ids[:-1])
        for slot, ids in zip(source.segment.slots, wanted, strict=True)
    ]


def decode(source: Source, found: Hypothesis, decoding: Decoding, inflect: bool) -> Sentence:
    """The text gets the source's case and end mark, and each slot gets back what was kept from the model."""
    model, segment, limit = decoding.model, source.segment, decoding.length_limit(len(source.ids))
    signs = flags.decoding_flags(source.ids, found.pieces, found.attention, limit, found.after_loop)
    found = _with_ending_of(
        segment, _without_spare_placeholders(found, source, model.tokenizer), model.tokenizer
    )
    text = model.tokenizer.decode(found.pieces)
    sentence = Sentence(
        segment, source.ids, found, text, text, [flags.CUT, *signs] if segment.is_cut else signs
    )
    if flags.has_unclosed_markup(segment.text, text):
        sentence.flags.append(flags.MARKUP)
    if segment.slots:
        sentence.fillings = fill_placeholders(segment, text) or fill_slots(
            segment,
            model.tokenizer.pieces_of(segment.text),
            model.tokenizer.locate(found.pieces),
            sentence.attention,
            word_spans(text),
            model.tokenizer.conventions is not None,
            inflect,
        )
        if not segment.has_words:  # nothing of the model's is left
            sentence.flags.clear()
        sentence.flags += [
            flags.guessed(slot.output)
            for (start, end), slot in sentence.fillings
            if start == end or not model.has_attention
        ]
        sentence.flags += map(flags.miscounted, miscounted_numbers(text, sentence.fillings))
    sentence.text = fill(segment, text, sentence.fillings, model.target_lang)
    return sentence


def _without_spare_placeholders(found: Hypothesis, source: Source, tokenizer: Tokenizer) -> Hypothesis:
    """Of each, only as many stay as there are slots to fill them, so none can reach the output."""
    if tokenizer.special.keys().isdisjoint(found.pieces):
        return found
    left = Counter(slot.expected for slot in source.segment.slots if source.segment.has_words)
    kept = []
    for place, piece in enumerate(found.pieces):
        character = tokenizer.special.get(piece)
        left[character or ""] -= 1
        if not character or left[character] >= 0:
            kept.append(place)
    return found._replace(pieces=[found.pieces[place] for place in kept], attention=found.attention[kept])


def _with_ending_of(segment: Segment, found: Hypothesis, tokenizer: Tokenizer) -> Hypothesis:
    if ends_in_full_stop(segment.text):
        return found
    pieces, last = found.pieces, len(found.pieces) - 2
    written = "".join(map(tokenizer.text_of, pieces[-3:]))
    ending = wanted_ending(segment.text, written)
    if ending is None or not tokenizer.text_of(pieces[last]):
        return found
    if ends_in_full_stop(written):
        spelt = tokenizer.spell((tokenizer.text_of(pieces[last])[:-1] + ending).rstrip())
    else:
        spelt = [pieces[last], *tokenizer.spell(ending)]
    rows = [*range(last), *[last] * len(spelt), last + 1]
    return found._replace(pieces=[*pieces[:last], *spelt, END], attention=found.attention[rows])
