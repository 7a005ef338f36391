"""Counting a `PhraseTable` from the links between the pieces of a corpus."""

import zlib
from collections.abc import Sequence
from unicodedata import category

import numpy as np

from nmt.base.arrays import Indices, batches_by_length, padded
from nmt.base.pieces import END
from nmt.corpora.linked_pair import LinkedPair, guidance_mask
from nmt.corpora.piece_links import BATCH_PIECES, PieceLinks
from nmt.corpora.prepared import Rows
from nmt.store.phrase_table import KINDS, PIECE_BITS, TARGET_ONLY, PhraseTable, histories_of, keys_of
from nmt.text.tokenizer import RESERVED_PIECES, SPACE_MARK, Tokenizer

MOST_PIECES = 2_500_000  # of the targets, that one run counts; each adds some 25 bytes to the model


def empty_table(tokenizer: Tokenizer) -> PhraseTable:
    table = PhraseTable.empty(len(tokenizer))
    for piece, name in enumerate(tokenizer.names[RESERVED_PIECES:], RESERVED_PIECES):
        table.letters[piece] = (
            category(name[0])[0] in "LM",
            category(name[-1])[0] in "LM" or name == SPACE_MARK,
        )
    return table


def count_phrases(table: PhraseTable, links: PieceLinks, rows: Rows, marks: Indices) -> PhraseTable:
    """Add those pairs that the table lacks. `marks` has the end mark of each of the `rows`.

    No pair is ever counted twice, since training could then not leave it out.
    """
    lengths = links.corpus.encoded.lengths["target"][rows]
    chosen = np.random.default_rng(0).permutation(len(rows))
    chosen = np.sort(chosen[lengths[chosen].cumsum() <= MOST_PIECES])
    hashes, firsts = np.unique(_hashes(links.pairs(rows[chosen]), marks[chosen]), return_index=True)
    chosen = chosen[firsts[~np.isin(hashes, table.pairs)]]
    if not len(chosen):
        return table
    batches = (chosen[batch] for batch in batches_by_length(lengths[chosen], BATCH_PIECES))
    found = [_sightings(table, links.pairs(rows[batch]), marks[batch])[1] for batch in batches]
    return table.with_sightings(np.concatenate(found), hashes)


def own_sightings(table: PhraseTable, pairs: Sequence[LinkedPair], marks: Indices) -> Indices:
    """[B, ...]: what the table has from each of the pairs, filled up with zeros."""
    numbers, sightings = _sightings(table, pairs, marks)
    hashes = _hashes(pairs, marks).astype(np.int32)
    is_counted = np.searchsorted(table.pairs, hashes, "right") > np.searchsorted(table.pairs, hashes)
    return padded(np.split(sightings * is_counted[numbers], np.searchsorted(numbers, range(1, len(pairs)))))


def _sightings(table: PhraseTable, pairs: Sequence[LinkedPair], marks: Indices) -> tuple[Indices, Indices]:
    """Each one's pair, and itself. A piece is sighted wherever guidance teaches it to attend."""
    source, target = padded([pair.source for pair in pairs]), padded([pair.target for pair in pairs])
    source_keys = table.source_keys(np.where(source == END, marks[:, None], source))
    number, written, read = np.nonzero(guidance_mask(pairs))
    keys = keys_of(source_keys[number, read], histories_of(target)[number, written])
    is_new = np.ones(keys.shape, bool)
    is_new[1:, TARGET_ONLY] = (np.diff(number) != 0) | (np.diff(written) != 0)
    sightings = keys << PIECE_BITS | target[number, written, None]
    return number.repeat(KINDS)[is_new.ravel()], sightings[is_new]


def _hashes(pairs: Sequence[LinkedPair], marks: Indices) -> Indices:
    joined = (np.concatenate([pair.source, pair.target]).astype("<i4").tobytes() for pair in pairs)
    return np.array([zlib.crc32(one, mark) >> 1 for one, mark in zip(joined, marks.tolist(), strict=True)])
