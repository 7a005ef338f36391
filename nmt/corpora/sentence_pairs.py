"""A corpus as the model will meet text at work: in sentences, with placeholders, and without tags."""

import hashlib
import multiprocessing
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from nmt.base.arrays import Indices
from nmt.base.messages import progress
from nmt.corpora.corpus_cache import SIDES, TEXT_SCHEMA, Texts, cached, open_cached, text_block
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader
from nmt.text.tokenizer import normalize

BLOCK_PAIRS = 2000
SCHEMA = TEXT_SCHEMA.append(pa.field("origin", pa.int64()))

_job: tuple[Texts, Reader, TextOptions]  # a forked process finds it here, with no copying


def sentence_pairs(
    texts: Texts, reader: Reader, options: TextOptions, processes: int
) -> tuple[Texts, Indices]:
    """Also gives the row of `texts` that each came from."""

    def write(path: Path) -> None:
        global _job
        _job = texts, reader, options
        with (
            progress("Cutting", "pairs", len(texts)) as advance,
            pa.ipc.new_file(str(path), SCHEMA) as writer,
        ):
            for block in _blocks(range(0, len(texts), BLOCK_PAIRS), processes):
                writer.write_batch(block)
                advance(BLOCK_PAIRS)
        del _job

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


def _blocks(firsts: range, processes: int) -> Iterator[pa.RecordBatch]:
    # This is regular expressions in Python, which threads cannot share out. Only Linux forks safely.
    if (
        processes == 1
        or len(firsts) < 3
        or sys.platform != "linux"
        or multiprocessing.current_process().daemon
    ):
        yield from map(_block, firsts)
        return
    with multiprocessing.get_context("fork").Pool(processes, _obey_the_pool) as pool:
        yield from pool.imap(_block, firsts)


def _obey_the_pool() -> None:
    """It ends its workers by SIGTERM, and waits for them. A fork has Lightning's handler, which goes on."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _block(first: int) -> pa.RecordBatch:
    texts, reader, options = _job
    block, pairs, origins = texts.table.slice(first, BLOCK_PAIRS), [], []
    for row, given in enumerate(zip(*(block[side].to_pylist() for side in SIDES), strict=True), start=first):
        found = read_pair(given[0], given[1], reader, options)
        # A sentence with no words is copied at work. A pair that has no other stays, so that none is lost.
        for source, target in [pair for pair in found if pair.source.has_words] or found[:1]:
            pairs.append((normalize(source.text), normalize(target.text)))
            origins.append(row)
    return text_block(pairs).append_column("origin", pa.array(np.array(origins, np.int64)))
