"""From the settings' corpora to a tokenizer, training pieces and validation sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nmt.data.corpus_cache import EncodedPairs, Texts, cached, cached_pieces, cached_texts
from nmt.data.defaults import default_vocab_size
from nmt.errors import NmtError
from nmt.formats.corpus import Corpus
from nmt.settings.definition import CorpusSettings, DataSettings, Settings, TokenizerSettings
from nmt.tokenizing.tokenizer import Tokenizer, train_tokenizer

Rows = NDArray[np.int64]
HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000
SAMPLE_SEED = 1  # not the run's seed, so that runs on one corpus share a tokenizer and its cache
LARGEST_SAMPLE = 30_000_000  # characters; SentencePiece's memory grows with them


@dataclass(frozen=True)
class Subset:
    """The rows of a corpus that are used, and why the others are not."""

    texts: Texts
    encoded: EncodedPairs
    rows: Rows
    dropped: Counter[str]

    def __len__(self) -> int:
        return len(self.rows)

    def lengths(self, side: str) -> NDArray[np.int32]:
        return self.encoded.lengths[side][self.rows]


@dataclass(frozen=True)
class Prepared:
    tokenizer: Tokenizer | None  # speech has none
    train: Subset
    valid: Subset
    weights: NDArray[np.float32]  # for each of `train.rows`, how often an epoch shows it

    @property
    def digests(self) -> dict[str, str]:
        return {"training": self.train.texts.digest, "validation": self.valid.texts.digest}


@dataclass(frozen=True)
class PreparedData(Prepared):
    tokenizer: Tokenizer


def prepare(settings: Settings, tokenizer: Tokenizer | None = None, threads: int = 1) -> PreparedData:
    """For translation. All the slow steps are cached."""
    data = settings.data
    corpora = _texts_of(data.train, data)
    valid_texts = _texts_of([data.valid], data)[0] if data.valid else None
    return prepare_texts(corpora, valid_texts, settings, tokenizer, threads)


def prepare_texts(
    corpora: list[Texts],
    valid_texts: Texts | None,
    settings: Settings,
    tokenizer: Tokenizer | None,
    threads: int,
) -> PreparedData:
    """Train a tokenizer unless one is given, and hold pairs out unless there are `valid_texts`."""
    data = settings.data
    texts, weights = joined(corpora, data)
    rows, dropped = np.arange(len(texts)), texts.skipped.copy()
    if valid_texts is None:
        rows, held_out = _hold_out(texts, data)
        valid_texts = texts.select(held_out)
        dropped["held out for validation"] = len(texts) - len(rows)

    tokenizer = tokenizer or _tokenizer_for(texts, rows, settings.tokenizer)
    train = _within_length(texts, rows, dropped, tokenizer, data, threads, "training")
    every_row = np.arange(len(valid_texts))
    valid = _within_length(
        valid_texts, every_row, valid_texts.skipped, tokenizer, data, threads, "validation"
    )
    return PreparedData(tokenizer, train, valid, weights[train.rows])


def joined(corpora: list[Texts], data: DataSettings) -> tuple[Texts, NDArray[np.float32]]:
    """One table, and each row's weight."""
    table = pa.concat_tables(corpus.table for corpus in corpora)
    texts = Texts(table, sum((corpus.skipped for corpus in corpora), Counter()), corpora[0].text_sides)
    weights = np.array([corpus.weight for corpus in data.train], np.float32)
    return texts, np.repeat(weights, list(map(len, corpora)))


def _texts_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Texts]:
    locations = [Corpus(corpus.location, corpus.columns, corpus.encoding) for corpus in corpora]
    return cached_texts(locations, str(data.source_lang), str(data.target_lang))


def _hold_out(texts: Texts, data: DataSettings) -> tuple[Rows, Rows]:
    """The training rows, and one row for each held-out source. The smallest hashes are a fair sample."""
    hashes = texts.hashes("source")
    sources, first_rows = np.unique(hashes, return_index=True)
    if len(sources) < 2:
        raise NmtError(
            f"{data.train[0].location} has only one source, so none can be held out. Give --valid."
        )
    count = max(1, min(MOST_HELD_OUT, round(HELD_OUT_SHARE * len(sources))))
    return np.flatnonzero(hashes >= sources[count]), first_rows[:count]


def _tokenizer_for(texts: Texts, rows: Rows, settings: TokenizerSettings) -> Tokenizer:
    def write(path: Path) -> None:
        size = min(settings.sample_size, len(rows), LARGEST_SAMPLE * len(texts) // texts.table.nbytes + 1)
        sample = texts.select(np.random.default_rng(SAMPLE_SEED).choice(rows, size, replace=False))
        lines = [line for side in texts.text_sides for line in sample.side(side)]
        vocab_size = settings.vocab_size or default_vocab_size(len(rows), lines)
        path.write_bytes(train_tokenizer(lines, vocab_size, settings.algorithm).model)

    recipe = settings.vocab_size, settings.algorithm, settings.sample_size
    key = texts.digest, texts.text_sides, len(rows), recipe
    return Tokenizer(cached("model", key, write).read_bytes())


def _within_length(
    texts: Texts,
    rows: Rows,
    dropped: Counter[str],
    tokenizer: Tokenizer,
    data: DataSettings,
    threads: int,
    purpose: str,
) -> Subset:
    encoded = cached_pieces(texts, tokenizer, threads)
    kept = rows[np.max(list(encoded.lengths.values()), axis=0)[rows] <= data.max_length]
    if not len(kept):
        raise NmtError(
            f"Every {purpose} pair is longer than data.max_length, {data.max_length} pieces. "
            "Put one sentence on each line, or raise that setting."
        )
    too_long = Counter({f"longer than {data.max_length} pieces": len(rows) - len(kept)})
    return Subset(texts, encoded, kept, dropped + too_long)
