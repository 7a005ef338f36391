"""Learning `nmt.store.counterparts` from the word model's links in the training corpus.

The links say which words translate which. They cannot say which are needed: "not" is linked to "ne" or to
"pas", and the other then seems to come from nowhere. So that is counted in whole pairs of sentences.
A set of sentences is an integer here, with a bit for each.
"""

import re

import numpy as np

from nmt.base.arrays import Floats, Indices
from nmt.corpora.linked_pair import END, FIRST, LinkedPair
from nmt.corpora.piece_links import PieceLinks
from nmt.store.counterparts import SOURCE, TARGET, Counterparts, Stemmer, Words
from nmt.text.tokenizer import Tokenizer
from nmt.text.words import UNSPACED

LINKED_PAIRS, COUNTED_PAIRS = 60_000, 16_000
LEAST_SHARE = 0.02  # of the rarer word's occurrences, which two counterparts have in links
LEAST_ODDS_RATIO = 4  # of standing in one pair. "Is" has links to the "n" of "n'est", and fails this.
PRIOR = 5  # sentences: the say of a word's links in how often it goes without a counterpart
DOUBT = 1.0  # nats that are taken off, since a good translation may use a word that the corpus did not
COMMON, EVERYWHERE = 0.02, 0.3  # shares of the sentences, between which a word's weight is up to doubled


def count_counterparts(links: PieceLinks, weights: Floats, tokenizer: Tokenizer) -> Counterparts:
    """A pair counts by its weight, so that a few corrections are not crowded out."""
    texts = list(map(tokenizer.text_of, range(len(tokenizer))))
    stemmer = Stemmer.of(texts, [bool(re.search(f"[{UNSPACED}]", text)) for text in texts])
    totals = weights.cumsum(dtype=np.float64)
    drawn = np.searchsorted(totals, np.arange(0.5, totals[-1], max(1, totals[-1] / LINKED_PAIRS)))
    pairs = links.pairs(links.corpus.rows[drawn])
    sides = [stemmer.words([pair[side] for pair in pairs]) for side in (SOURCE, TARGET)]
    keys = np.unique(np.concatenate([[0, np.iinfo(np.int64).max], *(side.stems for side in sides)]))
    sides, size = [side._replace(stems=np.searchsorted(keys, side.stems)) for side in sides], len(keys)
    frequencies = np.array([np.bincount(side.stems, minlength=size) for side in sides])
    stride = -(-len(pairs) // COUNTED_PAIRS)
    holders, total = [_holders(side, stride, size) for side in sides], len(pairs[::stride])

    # Two stems are counterparts if they are often linked, and go together.
    linked, counts = _links(pairs, *sides, size)
    is_kept = linked.all(axis=0) & (counts >= LEAST_SHARE * np.take_along_axis(frequencies, linked, 1).min(0))
    candidates = linked.T[is_kept].tolist()
    is_kept[is_kept] = [_go_together(holders[SOURCE][s], holders[TARGET][t], total) for s, t in candidates]

    # A link that was seen once vouches for its own sentence alone, so it says nothing of the next one.
    is_sure, by_side = is_kept & (counts > 1), []
    for own, other in (SOURCE, TARGET), (TARGET, SOURCE):
        served = holders[other].copy()  # a word is its own counterpart
        for stem, counterpart in linked[[own, other]].T[is_sure].tolist():
            served[stem] |= holders[other][counterpart]
        sure_links = np.minimum(np.bincount(linked[own], counts * is_sure, size), frequencies[own])
        by_side.append(_weights(holders[own], served, 1 - sure_links / (frequencies[own] + 2), total))

    cells = np.union1d((linked[SOURCE] * size + linked[TARGET])[is_kept], np.arange(1, size) * (size + 1))
    starts = np.searchsorted(cells, np.arange(size + 1) * size)
    return Counterparts(stemmer, keys, np.array(by_side, np.float32), starts, cells % size)


def _links(pairs: list[LinkedPair], source: Words, target: Words, size: int) -> tuple[Indices, Indices]:
    """The linked stems, [2, N], and their counts. A word is linked to both ends of its source pieces."""
    source_starts = np.cumsum([0, *(len(pair.source) for pair in pairs)])
    target_starts = np.cumsum([0, *(len(pair.target) for pair in pairs)])
    links = np.concatenate([pair.links for pair in pairs])[target_starts[target.sentences] + target.places]
    written, firsts = np.flatnonzero(links[:, END]), source_starts[source.sentences] + source.places
    first, last = (
        np.searchsorted(firsts, source_starts[target.sentences[written]] + piece, "right") - 1
        for piece in (links[written, FIRST], links[written, END] - 1)
    )
    read, written = np.append(first, last[last > first]), np.append(written, written[last > first])
    cells, counts = np.unique(source.stems[read] * size + target.stems[written], return_counts=True)
    return np.array(np.divmod(cells, size)), counts


def _holders(words: Words, stride: int, size: int) -> list[int]:
    """For each stem, the sentences that hold it, among every `stride`th."""
    is_counted = (words.sentences % stride == 0) & (words.stems > 0)
    stems, (places, bits) = words.stems[is_counted], np.divmod(words.sentences[is_counted] // stride, 8)
    table = np.zeros((size, COUNTED_PAIRS // 8), np.uint8)
    np.bitwise_or.at(table, (stems, places), (1 << bits).astype(np.uint8))
    return [int.from_bytes(row.tobytes(), "little") for row in table]


def _go_together(one: int, other: int, total: int) -> bool:
    """Rare words get the benefit of the doubt."""
    first, second = one.bit_count(), other.bit_count()
    if first * second < total:
        return True
    both = (one & other).bit_count()
    return both * (total - first - second + both) >= LEAST_ODDS_RATIO * (first - both) * (second - both)


def _weights(holders: list[int], served: list[int], unlinked: np.ndarray, total: int) -> np.ndarray:
    """How much likelier a word is to lack a counterpart in any sentence than in its own translation.

    That is little for an article, whose counterparts are everywhere. A common word has shown all its
    counterparts, so their absence is the surer sign. Negations are among the words that this brings out.
    """
    counts, anywhere, at_home = np.array(
        [[a.bit_count(), b.bit_count(), (a & b).bit_count()] for a, b in zip(holders, served, strict=True)]
    ).T
    ratio = (1 - anywhere / (total + 1)) * (counts + PRIOR) / (counts - at_home + PRIOR * unlinked)
    shares = counts / total
    extra = shares / (shares + COMMON) * (3 - 3 * shares / EVERYWHERE).clip(0, 1)
    return (np.log(ratio) * (1 + extra) - DOUBT).clip(min=0)
