"""The word HMM: a lexicon, and the jumps of both directions."""

from dataclasses import dataclass

import numpy as np

from nmt.alignment.word_model.blocks import Block, Sentences
from nmt.alignment.word_model.forward_backward import OTHER_WORDS, UNCOUNTED, JumpCounts, Jumps, walk
from nmt.alignment.word_model.lexicon import BothWays, Emissions, Lexicon, Words
from nmt.base.arrays import Floats


@dataclass(frozen=True)
class WordHmm:
    lexicon: Lexicon
    forward: Jumps  # over the source, as the target is written
    backward: Jumps  # over the target, as the source is written

    def link_probabilities(
        self,
        block: Block,
        source: Words,
        target: Words,
        emissions: Emissions,
        counts: tuple[JumpCounts, JumpCounts] = (UNCOUNTED, UNCOUNTED),  # get the jumps of each direction
    ) -> BothWays:
        """The block's ids are places in `source` and `target`."""
        (forward, backward), source_null, target_null = emissions
        source_rows, target_rows = _jump_rows(block.source, source), _jump_rows(block.target, target)
        return BothWays(
            walk(self.forward, forward, target_null, source_rows, target_rows, True, counts[0]),
            walk(self.backward, backward, source_null, target_rows, source_rows, False, counts[1]),
        )

    def word_probabilities(self, block: Block, source: Words, target: Words) -> tuple[Floats, Floats]:
        """Of each source unit and of each target unit, given the other side and the units before it."""
        (forward, backward), source_null, target_null = self.lexicon.emissions(block, source, target)
        source_rows, target_rows = _jump_rows(block.source, source), _jump_rows(block.target, target)
        of_source, of_target = np.empty_like(source_null), np.empty_like(target_null)
        walk(self.forward, forward, target_null, source_rows, target_rows, True, chances=of_target)
        walk(self.backward, backward, source_null, target_rows, source_rows, False, chances=of_source)
        return of_source, of_target


def _jump_rows(text: Sentences, words: Words) -> Sentences:
    return Sentences(np.minimum(words.keys[0, text.ids], OTHER_WORDS), text.starts)
