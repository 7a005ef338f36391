"""A training corpus's word model, and its links between pieces, which say where each should attend."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from nmt.alignment.word_model.blocks import Spans
from nmt.alignment.word_model.bulk_links import LinkedPairs, link_pairs
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.hmm_file import WordModel, save_word_file
from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.training_text import NoUsablePairs
from nmt.base.arrays import Indices
from nmt.base.errors import NmtError
from nmt.base.messages import progress, say
from nmt.corpora.corpus_cache import SIDES, EncodedPairs, cached, open_cached
from nmt.corpora.linked_pair import END, FIRST, PARTNER, LinkedPair
from nmt.corpora.prepared import Rows, Subset
from nmt.settings.definition import Settings
from nmt.text.tokenizer import Tokenizer

BUDGET_SHARE = 0.035  # of a budget in minutes; linking the corpus takes about a third as long again
BLOCK_PAIRS = 16_384
LIKELY, SURE = 0.25, 0.8  # probabilities of a link
REACH = 2  # words; a target word's other links count if they are this near its best
SCHEMA = pa.schema([("links", pa.large_list(pa.int16()))])


def word_model_file(corpus: Subset, settings: Settings, threads: int) -> Path:
    """In the cache, so that all processes get the same one."""
    alignment, minutes = settings.alignment, settings.training.minutes
    seconds = None if minutes is None else BUDGET_SHARE * 60 * minutes

    def write(path: Path) -> None:
        started = time.monotonic()
        try:
            hmm = train_hmm(
                _pairs(corpus),
                threads=threads,
                seconds=seconds,
                rounds=alignment.rounds,
                max_pairs=alignment.sample_size,
            )
        except NoUsablePairs as error:
            raise NmtError(f"{error} Or set alignment.hmm=false.") from error
        save_word_file(WordModel(hmm), path)
        say(f"The word model took {time.monotonic() - started:.0f} s")

    key = corpus.texts.digest, len(corpus), alignment.rounds, alignment.sample_size, seconds
    return cached("words.safetensors", key, write)


def _pairs(corpus: Subset) -> Iterator[tuple[str, str]]:
    for block in corpus.texts.select(corpus.rows).table.to_batches():
        yield from zip(*(block[side].to_pylist() for side in SIDES), strict=True)


class PieceLinks:
    def __init__(self, corpus: Subset, tokenizer: Tokenizer, hmm: WordHmm, key: object, threads: int) -> None:
        """`key` names the word model and the tokenizer."""
        self.corpus, count = corpus, len(corpus.texts)

        def block_from(first: int) -> pa.RecordBatch:
            texts = corpus.texts.table.slice(first, BLOCK_PAIRS)
            pairs = list(zip(*(texts[side].to_pylist() for side in SIDES), strict=True))
            sources, targets = (corpus.encoded.pieces(side, first + np.arange(len(pairs))) for side in SIDES)
            links = _links_of(link_pairs(hmm, pairs, threads=threads), sources, targets, tokenizer)
            offsets = 3 * np.cumsum([0, *map(len, targets)])
            return pa.record_batch([pa.LargeListArray.from_arrays(offsets, links.ravel())], SCHEMA)

        def write(path: Path) -> None:
            with progress("Linking", "pairs", count) as advance, pa.ipc.new_file(str(path), SCHEMA) as writer:
                for block in map(block_from, range(0, count, BLOCK_PAIRS)):
                    writer.write_batch(block)
                    advance(len(block))

        path = cached("links.arrow", (corpus.texts.digest, key), write)
        self._links = EncodedPairs(open_cached(path).read_all())

    def pairs(self, rows: Rows) -> list[LinkedPair]:
        sources, targets = (self.corpus.encoded.pieces(side, rows) for side in SIDES)
        links = (flat.reshape(-1, 3) for flat in self._links.pieces("links", rows))
        return list(map(LinkedPair, sources, targets, links))


class _Side:
    """Which pieces spell each word of many sentences, found on one long line of their characters.

    Word `n` has the pieces from `first[n]` up to `end[n]`, and `is_whole[n]` if they spell nothing else.
    """

    def __init__(self, words: Spans, sentences: list[np.ndarray], tokenizer: Tokenizer) -> None:
        pieces, counts = np.concatenate(sentences), np.diff(words.starts)
        self.first_pieces, self.first_words = np.cumsum([0, *map(len, sentences)]), words.starts
        widths = np.array(tokenizer.widths)[pieces]
        starts, ends = widths.cumsum() - widths, widths.cumsum()
        offsets = starts[self.first_pieces[:-1]] + 1  # a sentence's pieces begin with a space that it lacks
        word_starts, word_ends = (words.places + np.repeat(offsets, counts)[:, None]).T
        end_markers = np.repeat(self.first_pieces[1:] - 1, counts)

        self.first = np.minimum(np.searchsorted(ends, word_starts, side="right"), end_markers)
        self.first -= (self.first > 0) & (pieces[self.first - 1] == tokenizer.spell(" ")[0])
        self.end = np.minimum(np.searchsorted(ends, word_ends, side="right"), end_markers)
        self.end += (self.end < end_markers) & (starts[self.end] < word_ends)  # a piece that goes on
        self.is_whole = (starts[self.first] >= word_starts - 1) & (ends[self.end - 1] == word_ends)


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
    end_markers, lengths = theirs.first_pieces[1:] - 1, np.diff(ours.first_pieces)
    links[end_markers, FIRST], links[end_markers, END], links[end_markers, PARTNER] = lengths - 1, lengths, 0
    return links
