"""Whether two sentences translate each other: how much likelier each is given the other than by itself.

That also tells which sentence of a paragraph's translation belongs to which of its source. `nmt.text.pairs`
matches them by their lengths, and so cannot see that a translator swapped two.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, product

import numpy as np

from nmt.alignment.word_model.blocks import Sentences, block_of, in_blocks, runs, starts_of
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.lexicon import LexiconSide
from nmt.alignment.word_model.training_text import MAX_WORDS
from nmt.alignment.word_model.units import Numbering, TokenCutter, number_tokens, unit_spans
from nmt.base.arrays import Floats, Indices
from nmt.base.workers import Workers

CHANCE = 0.2  # about this much of the lexicon's probability is spread over all words, and so of a word's own
SAMPLE = 3000  # pairs that are enough to learn from
CLEAR = 5.0  # nats; where the words are known, an order usually wins by over 50

Paragraph = Sequence[tuple[str, str]]  # its sources and targets, as they were matched by length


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
    evidence = np.zeros(pairs.shape[1], np.float32)
    cells = source.lengths[pairs[0]] * target.lengths[pairs[1]]

    def weigh(numbers: Indices) -> None:
        block = block_of(source.units.take(pairs[0, numbers]), target.units.take(pairs[1, numbers]))
        of_source, of_target = hmm.word_probabilities(block, source.words, target.words)
        evidence[numbers] = source.gain(block.source, of_source) + target.gain(block.target, of_target)

    usable = np.flatnonzero(cells)
    Workers(threads).map(weigh, in_blocks(usable, cells[usable]))
    return evidence


def orderless_word_model(pairs: Sequence[tuple[str, str]]) -> WordHmm:
    """Learnt from uncut pairs, and blind to their order, so that no pair vouches for its own cut."""
    return train_hmm([*pairs, (".", ".")], rounds=0)  # with one that is not too long to learn from


def sentence_orders(hmm: WordHmm, paragraphs: Sequence[Paragraph], margin: float) -> list[list[int] | None]:
    """For each paragraph, the number of each source's target. None if no order wins by the `margin`."""
    orders = []
    for evidence in _all_against_all(hmm, paragraphs):
        as_given, as_likeliest = list(range(len(evidence))), evidence.argmax(axis=1).tolist()
        candidates = (order for order in (as_given, as_likeliest) if sorted(order) == as_given)
        orders.append(next((order for order in candidates if _lead(evidence[:, order]) > margin), None))
    return orders


def _all_against_all(hmm: WordHmm, paragraphs: Sequence[Paragraph]) -> Iterator[Floats]:
    """[sources, targets] for each paragraph."""
    sources = CutTexts([source for own in paragraphs for source, _ in own], hmm.lexicon.source)
    targets = CutTexts([target for own in paragraphs for _, target in own], hmm.lexicon.target)
    sizes = list(map(len, paragraphs))
    numbers = [range(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]
    pairs = np.array([pair for own in numbers for pair in product(own, own)]).T
    parts = np.split(evidence_for(hmm, sources, targets, pairs, 1), np.cumsum(np.square(sizes))[:-1])
    return (part.reshape(size, size) for part, size in zip(parts, sizes, strict=True))


def _lead(evidence: Floats) -> float:
    """The least that the diagonal would lose if two sources exchanged their targets."""
    own = evidence.diagonal()
    losses = own[:, None] + own - evidence - evidence.T
    return float(losses[np.triu_indices(len(own), 1)].min())
