"""From the settings' corpora to a tokenizer, training pieces and validation sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nmt.data.corpus_cache import EncodedPairs, Texts, cached, cached_pieces, cached_texts
from nmt.data.defaults import default_vocab_size
from nmt.data.rehearsal import rehearsal_weights, rehearsed_rows
from nmt.data.sentence_pairs import sentence_pairs
from nmt.errors import NmtError
from nmt.formats.corpus import Corpus
from nmt.settings.definition import CorpusSettings, DataSettings, Settings, TokenizerSettings
from nmt.text.learning import learn_usage
from nmt.text.options import TextOptions
from nmt.text.reader import Reader
from nmt.tokenizing.tokenizer import Tokenizer, train_tokenizer
from nmt.tokenizing.usage import Usage

Rows = NDArray[np.int64]
HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000
SAMPLE_SEED = 1  # not the run's seed, so that runs on one corpus share a tokenizer and its cache
LARGEST_SAMPLE = 30_000_000  # characters; SentencePiece's memory grows with them


@dataclass(frozen=True)
class Subset:
    """The rows of a corpus that are used, and why the others are not."""

    texts: Texts  # as the model reads them
    encoded: EncodedPairs
    rows: Rows
    dropped: Counter[str]
    given: Texts  # as the user wrote them
    origins: Rows  # for each of `texts`, its row in `given`

    def __len__(self) -> int:
        return len(self.rows)

    def lengths(self, side: str) -> NDArray[np.int32]:
        return self.encoded.lengths[side][self.rows]

    @cached_property
    def given_rows(self) -> Rows:
        return np.unique(self.origins[self.rows])

    def rows_from(self, given_rows: Rows) -> Rows:
        return self.rows[np.isin(self.origins[self.rows], given_rows)]


class _Part(NamedTuple):
    """A `Subset` that has no pieces yet."""

    texts: Texts
    rows: Rows
    dropped: Counter[str]
    given: Texts
    origins: Rows


@dataclass(frozen=True)
class Prepared:
    tokenizer: Tokenizer | None  # speech has none
    train: Subset
    valid: Subset
    weights: NDArray[np.float32]  # for each of `train.rows`, how often an epoch shows it

    @property
    def digests(self) -> dict[str, str]:
        return {"training": self.train.given.digest, "validation": self.valid.given.digest}


@dataclass(frozen=True)
class PreparedData(Prepared):
    tokenizer: Tokenizer


def prepare(settings: Settings, tokenizer: Tokenizer | None = None, threads: int = 1) -> PreparedData:
    """For translation. All the slow steps are cached."""
    data = settings.data
    corpora = texts_of(data.train, data)
    valid_texts = texts_of([data.valid], data)[0] if data.valid else None
    train, valid, weights = _parts(corpora, valid_texts, data)
    usage = None
    if not tokenizer or tokenizer.usage:  # a model of format 1 goes on reading its pairs as they stand
        usage = _usage_of(train, settings.tokenizer)
        if tokenizer and tokenizer.usage:
            tokenizer = Tokenizer(tokenizer.model, usage := tokenizer.usage.extended(usage))
        reader = Reader((str(data.source_lang), str(data.target_lang)), usage)
        train, valid = (
            _in_sentences(part, reader, TextOptions(data.split), threads) for part in (train, valid)
        )
    tokenizer = tokenizer or _tokenizer_for(train, settings.tokenizer, usage)
    return _encoded(train, valid, weights, tokenizer, data, threads)


def prepare_texts(
    corpora: list[Texts],
    valid_texts: Texts | None,
    settings: Settings,
    tokenizer: Tokenizer | None,
    threads: int,
) -> PreparedData:
    """For captions and classes. It trains a tokenizer unless one is given."""
    train, valid, weights = _parts(corpora, valid_texts, settings.data)
    tokenizer = tokenizer or _tokenizer_for(train, settings.tokenizer, None)
    return _encoded(train, valid, weights, tokenizer, settings.data, threads)


def _parts(
    corpora: list[Texts], valid: Texts | None, data: DataSettings
) -> tuple[_Part, _Part, NDArray[np.float32]]:
    """For training and for validation, which is held out unless it is given."""
    texts, weights = joined(corpora, data)
    if data.rehearsal is not None:  # every new pair is to be learnt, and validation shows whether it is
        valid = valid or Texts(texts.table, Counter())
    if data.rehearsal:
        old = _as_one(texts_of(data.rehearsal, data))
        old = old.select(rehearsed_rows(old, texts, HELD_OUT_SHARE))
        texts, weights = _as_one([texts, old]), np.append(weights, rehearsal_weights(len(old), weights))
    rows, dropped = np.arange(len(texts)), texts.skipped.copy()
    if valid is None:
        rows, held_out = _hold_out(texts, data)
        valid = texts.select(held_out)
        dropped["held out for validation"] = len(texts) - len(rows)
    train, every_row = _Part(texts, rows, dropped, texts, np.arange(len(texts))), np.arange(len(valid))
    return train, _Part(valid, every_row, valid.skipped, valid, every_row), weights


def _in_sentences(part: _Part, reader: Reader, options: TextOptions, threads: int) -> _Part:
    texts, origins = sentence_pairs(part.given, reader, options, threads)
    return part._replace(texts=texts, rows=np.flatnonzero(np.isin(origins, part.rows)), origins=origins)


def _encoded(
    train: _Part,
    valid: _Part,
    weights: NDArray[np.float32],
    tokenizer: Tokenizer,
    data: DataSettings,
    threads: int,
) -> PreparedData:
    kept = _within_length(train, tokenizer, data, threads, "training")
    held_out = _within_length(valid, tokenizer, data, threads, "validation")
    return PreparedData(tokenizer, kept, held_out, weights[kept.origins[kept.rows]])


def joined(corpora: list[Texts], data: DataSettings) -> tuple[Texts, NDArray[np.float32]]:
    """One table, and each row's weight."""
    weights = np.array([corpus.weight for corpus in data.train], np.float32)
    return _as_one(corpora), np.repeat(weights, list(map(len, corpora)))


def _as_one(corpora: list[Texts]) -> Texts:
    table = pa.concat_tables(corpus.table for corpus in corpora)
    return Texts(table, sum((corpus.skipped for corpus in corpora), Counter()), corpora[0].text_sides)


def held_out_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> Texts:
    """What a run on these corpora validates on, if it is given nothing else."""
    texts = _as_one(texts_of(corpora, data))
    return texts.select(_hold_out(texts, data)[1])


def texts_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Texts]:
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


def _sample(part: _Part, settings: TokenizerSettings) -> Texts:
    texts, rows = part.texts, part.rows
    size = min(settings.sample_size, len(rows), LARGEST_SAMPLE * len(texts) // texts.table.nbytes + 1)
    return texts.select(np.random.default_rng(SAMPLE_SEED).choice(rows, size, replace=False))


def _usage_of(part: _Part, settings: TokenizerSettings) -> Usage:
    def write(path: Path) -> None:
        sample = _sample(part, settings)
        path.write_bytes(
            learn_usage(zip(sample.side("source"), sample.side("target"), strict=True)).to_bytes()
        )

    key = part.texts.digest, len(part.rows), settings.sample_size
    return Usage.from_bytes(cached("usage.json", key, write).read_bytes())


def _tokenizer_for(part: _Part, settings: TokenizerSettings, usage: Usage | None) -> Tokenizer:
    def write(path: Path) -> None:
        sample = _sample(part, settings)
        lines = [line for side in sample.text_sides for line in sample.side(side)]
        if not any(lines):
            raise NmtError("The training corpus holds only markup, and no text. Check --train and --columns.")
        vocab_size = settings.vocab_size or default_vocab_size(len(part.rows), lines)
        path.write_bytes(train_tokenizer(lines, vocab_size, settings.algorithm, usage).model)

    recipe = settings.vocab_size, settings.algorithm, settings.sample_size, usage is None
    key = part.texts.digest, part.texts.text_sides, len(part.rows), recipe
    return Tokenizer(cached("model", key, write).read_bytes(), usage)


def _within_length(
    part: _Part, tokenizer: Tokenizer, data: DataSettings, threads: int, purpose: str
) -> Subset:
    encoded, rows = cached_pieces(part.texts, tokenizer, threads), part.rows
    kept = rows[np.max(list(encoded.lengths.values()), axis=0)[rows] <= data.max_length]
    if not len(kept):
        raise NmtError(
            f"Every {purpose} pair is longer than data.max_length, {data.max_length} pieces. "
            "Put one sentence on each line, or raise that setting."
        )
    lost = len(np.unique(part.origins[rows])) - len(np.unique(part.origins[kept]))
    dropped = part.dropped + Counter({f"longer than {data.max_length} pieces": lost})
    return Subset(part.texts, encoded, kept, dropped, part.given, part.origins)
