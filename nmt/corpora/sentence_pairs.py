"""A corpus as the model will meet text at work: in sentences, with placeholders, and without tags."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nmt.alignment.sentence_order import CLEAR, SAMPLE, orderless_word_model, sentence_orders
from nmt.alignment.word_model.hmm import WordHmm
from nmt.base.arrays import Indices
from nmt.base.messages import progress
from nmt.base.processes import in_processes
from nmt.corpora.corpus_cache import SIDES, TEXT_SCHEMA, Texts, cached, open_cached, text_block
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader
from nmt.text.tokenizer import normalize

BLOCK_PAIRS = 1000
WORTH_A_PROCESS = 1.0  # seconds of work; starting one takes about half of that
SCHEMA = TEXT_SCHEMA.append(pa.field("origin", pa.int64()))

Block = tuple[Any, ...]  # its first row, its sources and its targets


def sentence_pairs(
    texts: Texts, reader: Reader, options: TextOptions, processes: int
) -> tuple[Texts, Indices]:
    """Also gives the row of `texts` that each came from."""

    def write(path: Path) -> None:
        check = _CutCheck(texts, reader, options)
        with (
            progress("Cutting", "pairs", len(texts)) as advance,
            pa.ipc.new_file(str(path), SCHEMA) as writer,
        ):
            for block in _blocks(texts, partial(_cut, reader, options), processes):
                writer.write(check.mended(block))
                advance(BLOCK_PAIRS)

    assert reader.conventions
    key = (
        texts.digest,
        reader.language,
        reader.target_language,
        options.split,
        CLEAR,
        hashlib.sha256(reader.conventions.to_bytes()).digest(),
    )
    table = open_cached(cached("sentences.arrow", key, write)).read_all()
    return Texts(table.select(TEXT_SCHEMA.names), Counter()), table["origin"].to_numpy()


def _blocks(texts: Texts, cut: Callable[[Block], pa.RecordBatch], processes: int) -> Iterator[pa.RecordBatch]:
    """Cutting is regular expressions in Python, so it takes processes, if the first blocks show the need."""
    firsts = range(0, len(texts), BLOCK_PAIRS)
    blocks = (
        (first, *(texts.table[side].slice(first, BLOCK_PAIRS).to_pylist() for side in SIDES))
        for first in firsts
    )
    seconds = 0.0
    for block in islice(blocks, 2):  # the first also compiles the patterns
        started = time.thread_time()
        yield cut(block)
        seconds = (time.thread_time() - started) * len(firsts[2:])
    yield from in_processes(cut, blocks, min(processes, len(firsts[2:]), int(seconds / WORTH_A_PROCESS)))


def _cut(reader: Reader, options: TextOptions, block: Block, whole: bool = False) -> pa.RecordBatch:
    (first, *sides), pairs, origins = block, [], []
    for row, given in enumerate(zip(*sides, strict=True), start=first):
        found = read_pair(given[0], given[1], reader, options, whole)
        # A sentence with no words is copied at work. A pair that has no other stays, so that none is lost.
        for source, target in [pair for pair in found if pair.source.has_words] or found[:1]:
            pairs.append((normalize(source.text), normalize(target.text)))
            origins.append(row)
    return text_block(pairs).append_column("origin", pa.array(np.array(origins, np.int64)))


class _CutCheck:
    """A cut stays unless the words speak against it, since a small corpus may say nothing either way."""

    def __init__(self, texts: Texts, reader: Reader, options: TextOptions) -> None:
        self.texts, self.reader, self.options = texts, reader, options

    @cached_property
    def hmm(self) -> WordHmm:
        rows = np.arange(0, len(self.texts), 1 + len(self.texts) // SAMPLE)
        return orderless_word_model(list(self.texts.select(rows).pairs()))

    def mended(self, block: pa.RecordBatch) -> pa.RecordBatch | pa.Table:
        """A pair whose translator put the sentences in another order stays whole."""
        rows, firsts, sizes = np.unique(block["origin"].to_numpy(), return_index=True, return_counts=True)
        if not (is_cut := sizes > 1).any():
            return block
        pairs = list(zip(*(block[side].to_pylist() for side in SIDES), strict=True))
        paragraphs = [pairs[a:b] for a, b in zip(firsts[is_cut], (firsts + sizes)[is_cut], strict=True)]
        orders = sentence_orders(self.hmm, paragraphs, -CLEAR)
        wrong = rows[is_cut][[not order or order != sorted(order) for order in orders]]
        given = ((row, *([self.texts.table[side][row].as_py()] for side in SIDES)) for row in wrong.tolist())
        wholes = [_cut(self.reader, self.options, one, whole=True) for one in given]
        kept = block.filter(~np.isin(block["origin"].to_numpy(), wrong))
        return pa.Table.from_batches([kept, *wholes]).sort_by("origin")
