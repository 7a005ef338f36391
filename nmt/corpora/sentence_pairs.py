"""A corpus as the model will meet text at work: in sentences, with placeholders, and without tags."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, count, islice

import numpy as np
import pyarrow as pa

from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.pair_evidence import CLEAR, SAMPLE, orderless_word_model, sentence_orders
from nmt.base.arrays import Indices
from nmt.base.messages import progress
from nmt.base.processes import in_processes
from nmt.corpora.corpus_cache import TEXT_SCHEMA, Texts, cached_table, text_block
from nmt.text.options import TextOptions
from nmt.text.pairs import training_sentences
from nmt.text.reader import Reader

BLOCK_PAIRS = 1000
WORTH_A_PROCESS = 1.0  # seconds of work; starting one takes about half of that
SCHEMA = TEXT_SCHEMA.append(pa.field("origin", pa.int64()))

Pairs = list[tuple[str, str]]


def sentence_pairs(
    texts: Texts, reader: Reader, options: TextOptions, processes: int
) -> tuple[Texts, Indices]:
    """Also gives the row of `texts` that each came from."""
    cut = partial(training_sentences, reader, options)

    @cache
    def hmm() -> WordHmm:
        rows = np.arange(0, len(texts), 1 + len(texts) // SAMPLE)
        return orderless_word_model(texts.select(rows).pairs())

    def blocks() -> Iterator[pa.RecordBatch]:
        with progress("Cutting", "pairs", len(texts)) as advance:
            for first, block in zip(count(0, BLOCK_PAIRS), _cut_blocks(texts, cut, processes)):
                for row in _reordered(block, hmm):
                    [block[row]] = cut(texts.pairs(first + row, 1), whole=True)
                origins = np.repeat(first + np.arange(len(block)), list(map(len, block)))
                yield text_block(list(chain(*block))).append_column("origin", pa.array(origins))
                advance(len(block))

    conventions = hashlib.sha256(reader.conventions.to_bytes()).digest()
    key = texts.digest, reader.language, reader.target_language, options.split, CLEAR, conventions
    table = cached_table("sentences.arrow", key, SCHEMA, blocks())
    return Texts(table.select(TEXT_SCHEMA.names), Counter()), table["origin"].to_numpy()


def _cut_blocks(texts: Texts, cut: Callable[[Pairs], list[Pairs]], processes: int) -> Iterator[list[Pairs]]:
    """Cutting is regular expressions in Python, so it takes processes, if the first blocks show the need."""
    blocks, seconds = texts.blocks(BLOCK_PAIRS), 0.0
    later = max(0, math.ceil(len(texts) / BLOCK_PAIRS) - 2)
    for block in islice(blocks, 2):  # the first also compiles the patterns
        started = time.thread_time()
        sentences = cut(block)
        seconds = (time.thread_time() - started) * later
        yield sentences
    yield from in_processes(cut, blocks, min(processes, later, int(seconds / WORTH_A_PROCESS)))


def _reordered(block: list[Pairs], hmm: Callable[[], WordHmm]) -> list[int]:
    """The rows whose translator put the sentences in another order, and which must therefore stay whole.

    A cut stays unless the words speak against it, since a small corpus may say nothing either way.
    """
    rows = [row for row, sentences in enumerate(block) if len(sentences) > 1]
    orders = sentence_orders(hmm(), [block[row] for row in rows], -CLEAR) if rows else []
    return [row for row, order in zip(rows, orders, strict=True) if not order or order != sorted(order)]
