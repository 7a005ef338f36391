"""From the word model's links to the pieces of a corpus: where each should attend, and the lexicon."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from nmt.alignment.word_model.bulk_links import LinkedPairs, link_pairs
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.tokens import Spans
from nmt.data.corpus_cache import SIDES, EncodedPairs, cached, open_cached
from nmt.data.linked_pair import END, FIRST, PARTNER, LinkedPair, link_mask
from nmt.data.prepare import Rows, Subset
from nmt.data.variety import by_stem, stem
from nmt.settings.definition import LEXICON_CHOICES
from nmt.system.messages import progress
from nmt.tokenizing.tokenizer import Tokenizer
from nmt.values.arrays import Floats, Indices, batches_by_length, padded

BLOCK_PAIRS = 16_384
LIKELY, SURE = 0.25, 0.8  # probabilities of a link
REACH = 2  # words; a target word's other links count if they are this near its best
LEXICON_PAIRS = 100_000
SELF_LINKS = 2.0  # each piece starts with these to itself, so that a rare one is copied
SCHEMA = pa.schema([("links", pa.large_list(pa.int16()))])


class PieceLinks:
    def __init__(self, corpus: Subset, tokenizer: Tokenizer, hmm: WordHmm, key: object, threads: int) -> None:
        """`key` names the word model and the tokenizer."""
        self.corpus, self.names = corpus, tokenizer.names

        def write(path: Path) -> None:
            with (
                progress("Linking", "pairs", len(corpus.texts)) as advance,
                pa.ipc.new_file(str(path), SCHEMA) as writer,
            ):
                for first in range(0, len(corpus.texts), BLOCK_PAIRS):
                    block = corpus.texts.table.slice(first, BLOCK_PAIRS)
                    linked = link_pairs(
                        hmm,
                        list(zip(*(block[side].to_pylist() for side in SIDES), strict=True)),
                        threads=threads,
                    )
                    pieces = [
                        corpus.encoded.pieces(side, np.arange(first, first + len(block))) for side in SIDES
                    ]
                    offsets = 3 * np.cumsum([0, *map(len, pieces[1])])
                    links = _links_of(linked, pieces[0], pieces[1], tokenizer)
                    writer.write_batch(
                        pa.record_batch([pa.LargeListArray.from_arrays(offsets, links.ravel())], SCHEMA)
                    )
                    advance(len(block))

        self._links = EncodedPairs(
            open_cached(cached("links.arrow", (corpus.texts.digest, key), write)).read_all()
        )

    def pairs(self, rows: Rows) -> list[LinkedPair]:
        sources, targets = (self.corpus.encoded.pieces(side, rows) for side in SIDES)
        links = (flat.reshape(-1, 3) for flat in self._links.pieces("links", rows))
        return list(map(LinkedPair, sources, targets, links))

    def lexicon(self) -> tuple[np.ndarray, Floats]:
        """Each source piece's likeliest target pieces, and their probabilities. Both are [V, K]."""
        size, rows = len(self.names), self.corpus.rows[:: -(-len(self.corpus) // LEXICON_PAIRS)]
        cells, amounts = [np.arange(size) * (size + 1)], [np.full(size, SELF_LINKS)]
        # A glossary's term is a target word in the source, which may need another ending.
        numbers = {
            name: piece for piece, name in enumerate(self.names) if len(name) > 4 and name[1:].isalpha()
        }
        forms = by_stem(numbers)
        cells.append(
            np.array(
                [
                    piece * size + numbers[form]
                    for name, piece in numbers.items()
                    for form in forms[stem(name)]
                ],
                int,
            )
        )
        amounts.append(np.full(len(cells[-1]), SELF_LINKS / 4))
        for batch in batches_by_length(self.corpus.encoded.lengths["source"][rows], 20_000):
            pairs = self.pairs(rows[batch])
            mask, source, target = (
                link_mask(pairs),
                padded([one.source for one in pairs]),
                padded([one.target for one in pairs]),
            )
            number, written, read = np.nonzero(mask)
            cells.append(source[number, read] * size + target[number, written])
            amounts.append(1 / mask.sum(axis=2)[number, written])
        distinct, places = np.unique(np.concatenate(cells), return_inverse=True)
        counts, (sources, targets) = np.bincount(places, np.concatenate(amounts)), np.divmod(distinct, size)
        order = np.lexsort((-counts, sources))
        ranks = np.arange(len(order)) - np.searchsorted(sources, sources)
        kept, ranks = order[ranks < LEXICON_CHOICES], ranks[ranks < LEXICON_CHOICES]
        pieces, probabilities = (
            np.zeros((size, LEXICON_CHOICES), np.int32),
            np.zeros((size, LEXICON_CHOICES), np.float32),
        )
        pieces[sources[kept], ranks] = targets[kept]
        probabilities[sources[kept], ranks] = counts[kept] / np.bincount(sources, counts)[sources[kept]]
        return pieces, probabilities


class _Side:
    """The words and the pieces of many sentences, as places on one long line of characters."""

    def __init__(self, words: Spans, sentences: list[np.ndarray], tokenizer: Tokenizer) -> None:
        pieces, self.first_pieces = np.concatenate(sentences), np.cumsum([0, *map(len, sentences)])
        widths = np.array(tokenizer.widths)[pieces]
        ends = widths.cumsum()
        starts = ends - widths
        # A sentence's pieces begin with a space that its text lacks.
        word_starts, word_ends = (
            words.places + np.repeat(starts[self.first_pieces[:-1]] + 1, np.diff(words.starts))[:, None]
        ).T
        self.first = np.searchsorted(ends, word_starts, side="right").clip(
            max=len(pieces) - 1
        )  # of each word
        end_markers = np.repeat(self.first_pieces[1:] - 1, np.diff(words.starts))
        self.end = np.minimum(np.searchsorted(ends, word_ends, side="right"), end_markers)
        self.end += (self.end < end_markers) & (starts[self.end] < word_ends)  # a piece that goes on
        self.first -= (self.first > 0) & (pieces[self.first - 1] == tokenizer.spell(" ")[0])
        self.is_whole = (starts[self.first] >= word_starts - 1) & (ends[self.end - 1] == word_ends)
        self.first_words = words.starts


def _links_of(
    linked: LinkedPairs, sources: list[np.ndarray], targets: list[np.ndarray], tokenizer: Tokenizer
) -> np.ndarray:
    """`LinkedPair.links` of all the pairs, end to end."""
    ours, theirs = _Side(linked.source, sources, tokenizer), _Side(linked.target, targets, tokenizer)
    found = linked.links(LIKELY)
    pair = np.repeat(np.arange(len(sources)), np.diff(found.starts))
    source, target = found.source + ours.first_words[pair], found.target + theirs.first_words[pair]

    order = np.argsort(found.probabilities, kind="stable")  # so that each word's best link is written last
    best: Indices = np.zeros(len(theirs.first), np.int64)
    best[target[order]] = source[order]
    near = abs(source - best[target]) <= REACH
    lowest, highest = best.copy(), best.copy()
    np.minimum.at(lowest, target[near], source[near])
    np.maximum.at(highest, target[near], source[near])

    links = np.zeros((theirs.first_pieces[-1], 3), np.int16)
    sizes = (theirs.end - theirs.first).clip(min=0)[target]
    link = np.repeat(np.arange(len(target)), sizes)  # of each linked piece
    piece = theirs.first[target[link]] + np.arange(len(link)) - np.repeat(sizes.cumsum() - sizes, sizes)
    links[piece, FIRST] = ours.first[lowest[target[link]]] - ours.first_pieces[pair[link]]
    links[piece, END] = ours.end[highest[target[link]]] - ours.first_pieces[pair[link]]

    alone = (np.bincount(source)[source] == 1) & (np.bincount(target)[target] == 1)
    partners = alone & (found.probabilities > SURE) & ours.is_whole[source] & theirs.is_whole[target]
    links[theirs.first[target[partners]], PARTNER] = sizes[partners]
    lengths = np.diff(ours.first_pieces)
    links[theirs.first_pieces[1:] - 1] = np.stack(
        [lengths - 1, lengths, 0 * lengths], axis=1
    )  # the end markers
    return links
