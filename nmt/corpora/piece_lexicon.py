"""The lexicon of `nmt.model.lexical_bias`, counted from the links between the pieces of a corpus."""

from collections.abc import Iterator

import numpy as np

from nmt.base.arrays import Floats, Indices, batches_by_length, padded
from nmt.base.pieces import END, LANGUAGE_ENDS, SYNTHETIC_END
from nmt.corpora.linked_pair import link_mask
from nmt.corpora.piece_links import PieceLinks
from nmt.settings.definition import LEXICON_CHOICES

MOST_PAIRS = 100_000
BATCH_PIECES = 20_000
TO_ITSELF = 2.0  # links that each piece starts with, so that one which is rare in the sources is copied

Counts = tuple[Indices, Indices, np.ndarray]  # source pieces, target pieces, and their links


def count_lexicon(links: PieceLinks, weights: Floats, size: int) -> dict[str, np.ndarray]:
    """Each source piece's likeliest target pieces and their probabilities, both [V, K].

    A pair counts by its weight, so that a direction that is sampled up is not crowded out.
    """
    prior = np.arange(size), np.arange(size), np.full(size, TO_ITSELF)
    linked = _linked(links, weights / weights.mean())
    read, written, amounts = map(np.concatenate, zip(prior, *linked, strict=True))
    cells, places = np.unique(read * size + written, return_inverse=True)
    counts, (sources, targets) = np.bincount(places, amounts), np.divmod(cells, size)

    order = np.lexsort((-counts, sources))
    ranks = np.arange(len(order)) - np.searchsorted(sources, sources)
    kept, ranks = order[ranks < LEXICON_CHOICES], ranks[ranks < LEXICON_CHOICES]
    pieces = np.zeros((size, LEXICON_CHOICES), np.int32)
    probabilities = np.zeros(pieces.shape, np.float32)
    pieces[sources[kept], ranks] = targets[kept]
    probabilities[sources[kept], ranks] = counts[kept] / np.bincount(sources, counts)[sources[kept]]
    for table in pieces, probabilities:
        table[[SYNTHETIC_END, *LANGUAGE_ENDS]] = table[END]
    return {"lexicon.pieces": pieces, "lexicon.probabilities": probabilities}


def _linked(links: PieceLinks, weights: Floats) -> Iterator[Counts]:
    """A target piece that is linked to several source pieces gives each a share."""
    corpus = links.corpus
    stride = -(-len(corpus) // MOST_PAIRS)
    rows, weights = corpus.rows[::stride], weights[::stride]
    for batch in batches_by_length(corpus.encoded.lengths["source"][rows], BATCH_PIECES):
        pairs = links.pairs(rows[batch])
        source, target = padded([pair.source for pair in pairs]), padded([pair.target for pair in pairs])
        number, written, read = np.nonzero(mask := link_mask(pairs))
        shares = weights[batch][number] / mask.sum(axis=2)[number, written]
        yield source[number, read], target[number, written], shares
