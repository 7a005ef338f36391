"""Linking the words of translated sentences, which also says where their tags go back."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nmt.backends.decoding import Decoding
from nmt.text import flags
from nmt.text.assembly import Linked, write
from nmt.text.words import pool_weights, word_shares, word_spans
from nmt.translation.sentence import Sentence

if TYPE_CHECKING:
    from nmt.alignment.aligner import Aligner

HINT = 0.1  # the weight of attention beside a link's confidence


class Linker:
    def __init__(self, decoding: Decoding) -> None:
        self.decoding, self.model = decoding, decoding.model
        self.reader = self.model.reader

    @cached_property
    def aligner(self) -> "Aligner":
        from nmt.alignment.aligner import Aligner  # plain text needs no links, and starts sooner

        return Aligner(self.decoding)

    def link(self, sentences: Sequence[Sentence]) -> None:
        """Give each sentence its `written`. Many at once are faster than one by one."""
        if not (waiting := [sentence for sentence in sentences if not sentence.written]):
            return
        tokenizer, pairs = self.model.tokenizer, [(one.segment.text, one.own_text) for one in waiting]
        alignments = self.aligner.align_as_read(pairs) if self.model.has_attention else None
        for sentence in waiting:
            segment = sentence.segment
            source_words, target_words = word_spans(segment.text), word_spans(sentence.own_text)
            hints = np.zeros((len(target_words), len(source_words)), np.float32)
            if segment.needs_links:
                hints += HINT * pool_weights(
                    sentence.attention,
                    word_shares(tokenizer.locate(sentence.hypothesis.pieces).spans, target_words),
                    word_shares(tokenizer.pieces_of(segment.text).spans, source_words),
                )
            linked = Linked(source_words, target_words, next(alignments).links if alignments else [], hints)
            sentence.written = write(
                segment, sentence.own_text, sentence.fillings, linked, self.model.target_lang
            )
            if segment.needs_links:
                sentence.text = sentence.written.text
                sentence.flags += [flags.guessed(mark.text) for mark in sentence.written.guessed]
