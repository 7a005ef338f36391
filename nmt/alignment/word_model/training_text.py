"""From a stream of sentence pairs to the vocabularies and blocks that the word model learns from."""

import math
import random
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from nmt.alignment.word_model.blocks import Block, Sentences, block_of, frequencies_in, in_blocks
from nmt.alignment.word_model.units import Numbering, TokenCutter, find_compounds, number_tokens, unit_spans
from nmt.alignment.word_model.vocabulary import Vocabulary, fold
from nmt.base.errors import NmtError

MAX_WORDS = 200  # a pair costs the cube of its length
CHUNK = 2048  # pairs that are cut at once

Item = TypeVar("Item")


class TimeBudget:
    """Shares out a number of seconds among steps that can each stop early."""

    def __init__(self, seconds: float | None) -> None:
        """With None, there is no end to it."""
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def within(self, items: Iterable[Item], share: float, at_least: int = 1) -> Iterator[Item]:
        """The items, until making and using them has taken that share of the time that is left."""
        deadline = time.monotonic() + share * self.left
        for given, item in enumerate(items, start=1):
            yield item
            if given >= at_least and time.monotonic() > deadline:
                return


class TrainingBlocks(NamedTuple):
    source: Vocabulary
    target: Vocabulary
    blocks: list[Block]


def read_text(
    pairs: Iterable[tuple[str, str]], max_pairs: int | None, seed: int, budget: TimeBudget
) -> TrainingBlocks:
    """Each stage stops when its share of the time is spent, and the next takes what it got through."""
    sample = _sample(budget.within(pairs, 0.2, at_least=CHUNK), max_pairs, seed)
    chunks = (sample[first : first + CHUNK] for first in range(0, len(sample), CHUNK))
    tokens = Numbering(), Numbering()
    texts = [
        [number_tokens(side, numbers) for side, numbers in zip(zip(*chunk, strict=True), tokens, strict=True)]
        for chunk in budget.within(chunks, 0.12)
    ]
    del sample, chunks
    (source_cutter, source_compounds), (target_cutter, target_compounds) = (
        _cutter([chunk[side] for chunk in texts], numbers, budget) for side, numbers in enumerate(tokens)
    )
    blocks = [
        block
        for source, target in budget.within(texts, 0.1)
        if source_cutter.knows(source) and target_cutter.knows(target)
        for block in _blocks(source_cutter.ids(source), target_cutter.ids(target))
    ]
    if not blocks:
        raise NoUsablePairs(
            f"No pair has from 1 to {MAX_WORDS} words a side, as the word model needs. "
            "Split the text into sentences."
        )
    source_words = _vocabulary([block.source for block in blocks], source_cutter, source_compounds)
    target_words = _vocabulary([block.target for block in blocks], target_cutter, target_compounds)
    return TrainingBlocks(source_words, target_words, blocks)


class NoUsablePairs(NmtError):
    """There is nothing to learn from."""


def _sample(pairs: Iterable[tuple[str, str]], size: int | None, seed: int) -> list[tuple[str, str]]:
    """A uniform sample from one pass (reservoir sampling), in random order so that any part of it is fair."""
    generator = random.Random(seed)
    kept: list[tuple[str, str]] = []
    for seen, pair in enumerate(pairs):
        if size is None or seen < size:
            kept.append(pair)
        elif (place := generator.randrange(seen + 1)) < size:
            kept[place] = pair
    return [kept[place] for place in np.random.default_rng(generator.getrandbits(64)).permutation(len(kept))]


def _cutter(
    texts: list[Sentences], tokens: Numbering, budget: TimeBudget
) -> tuple[TokenCutter, dict[str, int]]:
    """For one language, with the compounds that it cuts out."""
    counts = zip(tokens, frequencies_in(texts, len(tokens)).tolist(), strict=True)
    compounds = find_compounds(budget.within(counts, 0.06))
    in_first_chunk = int(texts[0].ids.max()) + 1 if texts else 0
    spans_of = partial(unit_spans, compounds=compounds)
    return TokenCutter(budget.within(tokens, 0.1, in_first_chunk), spans_of), compounds


def _blocks(source: Sentences, target: Sentences) -> list[Block]:
    cells = source.lengths * target.lengths
    usable = np.flatnonzero((cells > 0) & (np.maximum(source.lengths, target.lengths) <= MAX_WORDS))
    return [block_of(source.take(run), target.take(run)) for run in in_blocks(usable, cells[usable])]


def _vocabulary(texts: list[Sentences], cutter: TokenCutter, compounds: dict[str, int]) -> Vocabulary:
    """Also numbers the words of the texts again, in place: folded, and by falling frequency."""
    folded = Numbering()
    folded_ids = np.array([folded[fold(part)] for part in cutter.parts])
    frequencies = np.bincount(folded_ids, frequencies_in(texts, len(folded_ids))).astype(np.int64)
    order = np.argsort(-frequencies, kind="stable")
    new_ids = np.argsort(order)[folded_ids]
    for text in texts:
        text.ids[:] = new_ids[text.ids]
    words, order = list(folded), order[: np.count_nonzero(frequencies)]
    return Vocabulary([words[index] for index in order], frequencies[order], compounds)
