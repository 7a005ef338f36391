"""A corpus as the model will meet text at work: in sentences, with placeholders, and without tags."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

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
        with (
            progress("Cutting", "pairs", len(texts)) as advance,
            pa.ipc.new_file(str(path), SCHEMA) as writer,
        ):
            for block in _blocks(texts, partial(_cut, reader, options), processes):
                writer.write_batch(block)
                advance(BLOCK_PAIRS)

    assert reader.conventions
    key = (
        texts.digest,
        reader.language,
        reader.target_language,
        options.split,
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


def _cut(reader: Reader, options: TextOptions, block: Block) -> pa.RecordBatch:
    (first, *sides), pairs, origins = block, [], []
    for row, given in enumerate(zip(*sides, strict=True), start=first):
        found = read_pair(given[0], given[1], reader, options)
        # A sentence with no words is copied at work. A pair that has no other stays, so that none is lost.
        for source, target in [pair for pair in found if pair.source.has_words] or found[:1]:
            pairs.append((normalize(source.text), normalize(target.text)))
            origins.append(row)
    return text_block(pairs).append_column("origin", pa.array(np.array(origins, np.int64)))
