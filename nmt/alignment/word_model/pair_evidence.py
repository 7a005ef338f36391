"""Whether two sentences translate each other: how much likelier each is given the other than by itself."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nmt.alignment.word_model.blocks import (
    Numbering,
    Sentences,
    TokenCutter,
    block_of,
    in_blocks,
    number_tokens,
    runs,
    starts_of,
)
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.lexicon import LexiconSide
from nmt.alignment.word_model.training_text import MAX_WORDS
from nmt.alignment.word_model.units import unit_spans
from nmt.base.arrays import Floats, Indices
from nmt.base.workers import Workers

CHANCE = 0.2  # about this much of the lexicon's probability is spread over all words, and so of a word's own


class CutTexts:
    """One language's texts, each up to its first MAX_WORDS units."""

    def __init__(self, texts: Sequence[str], side: LexiconSide) -> None:
        numbers, vocabulary = Numbering(), side.vocabulary
        tokens = number_tokens(texts, numbers)
        cutter = TokenCutter(numbers, partial(unit_spans, compounds=vocabulary.compounds))
        units = cutter.ids(tokens)
        self.lengths = units.lengths.clip(max=MAX_WORDS)
        self.units = Sentences(units.ids[runs(units.starts[:-1], self.lengths)], starts_of(self.lengths))
        self.words = side.describe(cutter.parts)
        shares = np.append(vocabulary.frequencies, 0) / vocabulary.frequencies.sum()
        self._alone = (shares + CHANCE / len(shares))[self.words.keys[0]]

    def gain(self, texts: Sentences, probabilities: Floats) -> np.ndarray:
        return np.add.reduceat(np.log(probabilities / self._alone[texts.ids]), texts.starts[:-1])


def evidence_for(hmm: WordHmm, source: CutTexts, target: CutTexts, pairs: Indices, threads: int) -> Floats:
    """[pairs], in nats, from both directions. `pairs` is [2, pairs]: a source's number and a target's."""
    evidence, cells = (
        np.zeros(pairs.shape[1], np.float32),
        source.lengths[pairs[0]] * target.lengths[pairs[1]],
    )

    def weigh(numbers: Indices) -> None:
        block = block_of(source.units.take(pairs[0, numbers]), target.units.take(pairs[1, numbers]))
        of_source, of_target = hmm.word_probabilities(block, source.words, target.words)
        evidence[numbers] = source.gain(block.source, of_source) + target.gain(block.target, of_target)

    usable = np.flatnonzero(cells)
    Workers(threads).map(weigh, in_blocks(usable, cells[usable]))
    return evidence
