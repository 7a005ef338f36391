"""From the settings' corpora to a tokenizer, training pieces and validation sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.corpora.corpus_cache import SIDES, Texts, cached, cached_pieces
from nmt.corpora.defaults import SMALL_CORPUS, algorithm_for_small_corpus, default_vocab_size
from nmt.corpora.mixture import (
    Component,
    has_letters_of,
    held_out_rows,
    mixture_of,
    monolingual_texts,
    texts_of,
)
from nmt.corpora.prepared import PreparedData, Rows, Subset, is_original
from nmt.corpora.related import related_components
from nmt.corpora.sentence_pairs import sentence_pairs
from nmt.settings.definition import CorpusSettings, DataSettings, Settings, TokenizerSettings
from nmt.store.directions import by_direction, together
from nmt.text.conventions import Conventions
from nmt.text.learning import learn_conventions
from nmt.text.options import TextOptions
from nmt.text.reader import Reader
from nmt.text.tokenizer import Tokenizer, train_tokenizer

SAMPLE_SEED = 1  # not the run's seed, so that runs on one corpus share a tokenizer and its cache
LARGEST_SAMPLE = 30_000_000  # characters; SentencePiece's memory grows with them


class _Part(NamedTuple):
    """A `Subset` that has no pieces yet."""

    texts: Texts
    rows: Rows
    dropped: Counter[str]
    given: Texts
    origins: Rows

    @classmethod
    def of(cls, texts: Texts) -> "_Part":
        return cls(texts, np.arange(len(texts)), texts.skipped, texts, np.arange(len(texts)))


def prepare(settings: Settings, tokenizer: Tokenizer | None = None, threads: int = 1) -> PreparedData:
    """For translation. All the slow steps are cached."""
    data, mixture = settings.data, mixture_of(settings.data)
    given = _given_validation(data)
    train, valid = _parts(mixture, given, data)
    if data.related:
        own = _in_directions(train, mixture)[data.direction]
        mixture = mixture_of(data, related_components(data, own.texts.select(own.rows), valid.texts))
        train, valid = _parts(mixture, given, data)
    conventions = None
    if not tokenizer or tokenizer.conventions:  # a model of format 1 goes on reading its pairs as they stand
        parts = _in_directions(train, mixture)
        learnt = {direction: _conventions_of(part, settings.tokenizer) for direction, part in parts.items()}
        if tokenizer and tokenizer.conventions:
            earlier = by_direction(tokenizer.conventions, data.direction)
            learnt |= {key: earlier[key].extended(new) for key, new in learnt.items() if key in earlier}
        conventions = together(learnt)
        tokenizer = tokenizer and Tokenizer(tokenizer.model, conventions)
        cut = [_in_sentences(part, Reader(key, learnt[key]), data, threads) for key, part in parts.items()]
        train = _end_to_end(cut, train)
        valid = _in_sentences(valid, Reader(data.direction, learnt[data.direction]), data, threads)
    elif mixture[-1].direction != data.direction:
        raise NmtError("That tokenizer is too old for several directions. Leave out --tokenizer-from.")
    tokenizer = tokenizer or _tokenizer_for(train, mixture, settings, conventions)
    prepared = _encoded(train, valid, mixture, tokenizer, data, threads)
    return replace(prepared, mono=_monolingual(prepared, settings, threads)) if data.mono else prepared


def prepare_texts(
    corpora: list[Texts],
    valid_texts: Texts | None,
    settings: Settings,
    tokenizer: Tokenizer | None,
    threads: int,
) -> PreparedData:
    """For captions and classes. It trains a tokenizer unless one is given."""
    data = settings.data
    mixture = [
        Component(data.direction, texts, corpus.weight)
        for texts, corpus in zip(corpora, data.train, strict=True)
    ]
    train, valid = _parts(mixture, valid_texts, data)
    tokenizer = tokenizer or _tokenizer_for(train, mixture, settings, None)
    return _encoded(train, valid, mixture, tokenizer, data, threads)


def held_out_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> Texts:
    """What a run on these corpora validates on, if it is given nothing else."""
    data = data.model_copy(update={"train": corpora, "words": (), "rehearsal": None})
    return _parts(mixture_of(data), None, data)[1].texts


def _given_validation(data: DataSettings) -> Texts | None:
    if data.valid and data.direction_of(data.valid) != data.direction:
        raise NmtError(
            f"data.valid is for {data.direction_of(data.valid)}, but validation follows -s and -t, "
            f"which name {data.direction}. Make them agree."
        )
    return texts_of([data.valid], data)[0] if data.valid else None


def _each_row(mixture: list[Component], values: Sequence[float]) -> np.ndarray:
    return np.repeat(values, [len(component.texts) for component in mixture])


def _parts(mixture: list[Component], valid: Texts | None, data: DataSettings) -> tuple[_Part, _Part]:
    """For training and for validation, which is held out unless it is given."""
    train = _Part.of(texts := Texts.joined([component.texts for component in mixture]))
    is_main = _each_row(mixture, [one.direction == data.direction and one.kind == "pairs" for one in mixture])
    if valid is None and data.rehearsal is not None:  # every new pair is to be learnt, as validation shows
        valid = texts.select(train.rows[is_main])
    if valid is None:
        valid = texts.select(train.rows[is_main][held_out_rows(texts.hashes("source")[is_main])])
        if not valid:
            raise NmtError(
                f"{data.train[0].location} has only one source, so none can be held out. Give --valid."
            )
        as_source, as_target = (np.isin(texts.hashes(side), valid.hashes("source")) for side in SIDES)
        held_out = as_source | (as_target & ~is_main)
        is_given = _each_row(mixture, list(map(is_original, mixture)))
        dropped = train.dropped + Counter({"held out for validation": int((held_out & is_given).sum())})
        train = train._replace(rows=train.rows[~held_out], dropped=dropped)
    return train, _Part.of(valid)


def _in_directions(train: _Part, mixture: list[Component]) -> dict[Direction, _Part]:
    parts, first = {}, 0
    for direction in dict.fromkeys(component.direction for component in mixture):
        part = _Part.of(Texts.joined([one.texts for one in mixture if one.direction == direction]))
        parts[direction] = part._replace(rows=part.rows[np.isin(first + part.rows, train.rows)])
        first += len(part.texts)
    return parts


def _end_to_end(parts: list[_Part], whole: _Part) -> _Part:
    """The inverse of `_in_directions`, for parts that have since been cut into sentences."""
    firsts = np.cumsum([0, *(len(part.given) for part in parts[:-1])])
    origins = np.concatenate([first + part.origins for first, part in zip(firsts, parts, strict=True)])
    return _cut_into(Texts.joined([part.texts for part in parts]), origins, whole)


def _in_sentences(part: _Part, reader: Reader, data: DataSettings, threads: int) -> _Part:
    return _cut_into(*sentence_pairs(part.given, reader, TextOptions(data.split), threads), part)


def _cut_into(sentences: Texts, origins: Rows, part: _Part) -> _Part:
    return part._replace(texts=sentences, rows=np.flatnonzero(np.isin(origins, part.rows)), origins=origins)


def _monolingual(prepared: PreparedData, settings: Settings, threads: int) -> Subset:
    """It is read as the reverse direction reads a source, though with words of its own."""
    data, conventions = settings.data, prepared.tokenizer.conventions
    assert conventions
    part = _Part.of(Texts.joined(list(map(monolingual_texts, data.mono))))
    reverse = by_direction(conventions, data.direction)[data.direction.reverse]
    words = _conventions_of(part, settings.tokenizer)
    reader = Reader((data.direction.target,) * 2, replace(reverse, source=words.source, target=words.target))
    part = _in_sentences(part, reader, data, threads)

    references = Texts.of([(text, text) for text in prepared.valid.given.side("target")], Counter(), SIDES)
    unseen = _in_sentences(_Part.of(references), reader, data, threads).texts
    leaks = np.isin(part.origins, part.origins[has_letters_of(part.texts, unseen)])
    leaks |= has_letters_of(part.given, references)[part.origins]
    dropped = part.dropped + Counter({"in the validation set": len(np.unique(part.origins[leaks]))})
    if leaks.all():
        raise NmtError(f"All of {data.mono[0].location} is in the validation set. Give --mono other text.")
    part = part._replace(rows=part.rows[~leaks], dropped=dropped)
    return _within_length(part, prepared.tokenizer, data, threads, "monolingual line")


def _encoded(
    train: _Part,
    valid: _Part,
    mixture: list[Component],
    tokenizer: Tokenizer,
    data: DataSettings,
    threads: int,
) -> PreparedData:
    kept = _within_length(train, tokenizer, data, threads, "training pair")
    held_out = _within_length(valid, tokenizer, data, threads, "validation pair")
    weights: NDArray[np.float32] = _each_row(mixture, [one.weight for one in mixture]).astype(np.float32)
    return PreparedData(tokenizer, kept, held_out, weights[kept.origins[kept.rows]], mixture)


def _sample(part: _Part, settings: TokenizerSettings) -> Texts:
    texts, rows = part.texts, part.rows
    size = min(settings.sample_size, len(rows), LARGEST_SAMPLE * len(texts) // texts.table.nbytes + 1)
    return texts.select(np.random.default_rng(SAMPLE_SEED).choice(rows, size, replace=False))


def _conventions_of(part: _Part, settings: TokenizerSettings) -> Conventions:
    def write(path: Path) -> None:
        path.write_bytes(learn_conventions(_sample(part, settings).pairs()).to_bytes())

    key = part.texts.digest, len(part.rows), settings.sample_size
    return Conventions.from_bytes(cached("usage.json", key, write).read_bytes())


def algorithm_for(settings: Settings, mixture: list[Component]) -> str:
    own = Texts.joined([one.texts for one in mixture if is_original(one) and one.kind != "related"])
    if (
        "algorithm" in settings.tokenizer.model_fields_set
        or not settings.has_lexicon
        or len(own) >= SMALL_CORPUS
    ):
        return settings.tokenizer.algorithm
    return algorithm_for_small_corpus([*own.side("source"), *own.side("target")])


def _tokenizer_for(
    part: _Part, mixture: list[Component], whole: Settings, conventions: Conventions | None
) -> Tokenizer:
    settings, has_lexicon, algorithm = whole.tokenizer, whole.has_lexicon, algorithm_for(whole, mixture)
    pairs = int(_each_row(mixture, list(map(is_original, mixture)))[part.origins[part.rows]].sum())

    def write(path: Path) -> None:
        sample = _sample(part, settings)
        lines = [line for side in sample.text_sides for line in sample.side(side)]
        if not any(lines):
            raise NmtError("The training corpus holds only markup, and no text. Check --train and --columns.")
        vocab_size = settings.vocab_size or default_vocab_size(
            pairs, lines, has_lexicon, bool(whole.data.related)
        )
        path.write_bytes(train_tokenizer(lines, vocab_size, algorithm, conventions).model)

    recipe = settings.vocab_size, pairs, has_lexicon, algorithm, settings.sample_size
    key = part.texts.digest, part.texts.text_sides, len(part.rows), recipe, conventions is None
    return Tokenizer(cached("model", key, write).read_bytes(), conventions)


def _within_length(part: _Part, tokenizer: Tokenizer, data: DataSettings, threads: int, what: str) -> Subset:
    encoded, rows = cached_pieces(part.texts, tokenizer, threads), part.rows
    kept = rows[np.max(list(encoded.lengths.values()), axis=0)[rows] <= data.max_length]
    if not len(kept):
        raise NmtError(
            f"Every {what} is longer than data.max_length, {data.max_length} pieces. "
            "Put one sentence on each line, or raise that setting."
        )
    lost = len(np.unique(part.origins[rows])) - len(np.unique(part.origins[kept]))
    dropped = part.dropped + Counter({f"longer than {data.max_length} pieces": lost})
    return Subset(part.texts, encoded, kept, dropped, part.given, part.origins)
