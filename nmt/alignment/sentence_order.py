"""Which sentence of a paragraph's translation belongs to which of its source.

`nmt.text.pairs` matches them by their lengths, and so cannot see that a translator swapped two.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, product

import numpy as np

from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.pair_evidence import CutTexts, evidence_for
from nmt.base.arrays import Floats

SAMPLE = 3000  # pairs that are enough to learn from
CLEAR = 5.0  # nats; where the words are known, an order usually wins by over 50

Paragraph = Sequence[tuple[str, str]]  # its sources and targets, as they were matched by length


def orderless_word_model(pairs: Sequence[tuple[str, str]]) -> WordHmm:
    """Learnt from uncut pairs, and blind to their order, so that no pair vouches for its own cut."""
    return train_hmm([*pairs, (".", ".")], rounds=0)  # with one that is not too long to learn from


def sentence_orders(hmm: WordHmm, paragraphs: Sequence[Paragraph], margin: float) -> list[list[int] | None]:
    """For each paragraph, the number of each source's target. None if no order wins by the `margin`."""
    orders = []
    for evidence in _evidence(hmm, paragraphs):
        as_given, as_likeliest = list(range(len(evidence))), evidence.argmax(axis=1).tolist()
        candidates = (order for order in (as_given, as_likeliest) if sorted(order) == as_given)
        orders.append(next((order for order in candidates if _lead(evidence[:, order]) > margin), None))
    return orders


def _evidence(hmm: WordHmm, paragraphs: Sequence[Paragraph]) -> Iterator[Floats]:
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
