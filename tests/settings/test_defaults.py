import string
from itertools import product

import numpy as np
import pytest

import nmt
from nmt.settings.defaults import TextCounts, resolve_settings
from tests.toy import tiny_settings, write_corpus

WORDS = ["".join(letters) for letters in product(string.ascii_lowercase, repeat=4)]


@pytest.mark.parametrize(
    ("words", "has_lexicon", "size"),
    [(100, True, 2000), (10_000, True, 5000), (50_000, True, 16_000), (50_000, False, 2000)],
)
def test_a_lexicon_gets_a_piece_for_every_second_word(words, has_lexicon, size):
    given = nmt.load_settings(None, {"model.lexicon": has_lexicon})
    assert resolve_settings(given, 3000, TextCounts(words, 30, 3000, words)).tokenizer.vocab_size == size


@pytest.mark.parametrize(
    ("pairs", "given", "layers", "width", "batch"),
    [
        (1_000_000, {"training.minutes": 30}, 1, 256, 2400),
        (1_000_000, {"training.minutes": 120}, 2, 256, 4800),
        (1_000_000, {"training.minutes": 600}, 2, 384, 4800),
        (1_000_000, {"training.steps": 20_000}, 2, 256, 2400),
        (1_000_000, {"training.minutes": 120, "training.batch_pieces": 1000}, 2, 256, 1000),
        (1_000_000, {"training.minutes": 120, "model.decoder_size": 320}, 1, 320, 4800),
        (1_000_000, {"training.minutes": 120, "model.decoder": "bahdanau"}, 1, 256, 4800),
        (60_000, {"training.minutes": 600}, 1, 256, 1200),
    ],
)
def test_a_long_run_on_a_large_corpus_gets_depth_before_width(pairs, given, layers, width, batch):
    found = resolve_settings(nmt.load_settings(None, given), pairs, None)
    assert (found.model.encoder_layers, found.model.decoder_layers) == (layers, layers)
    assert (found.model.decoder_size, found.training.batch_pieces) == (width, batch)


def regularisation(pairs):
    found = resolve_settings(nmt.load_settings(), pairs, None)
    model, training = found.model, found.training
    return (
        found.tokenizer.sampling,
        model.dropout,
        model.word_dropout,
        training.learning_rate,
        training.weight_decay,
    )


@pytest.mark.parametrize(
    ("sizes", "values"),
    [
        ([5000, 5175, 13_000], (0.1, 0.15, 0.1, 0.005, 0.2)),
        ([28_000, 29_000, 60_000], (0, 0.15, 0.075, 0.003, 0.05)),
        ([262_000], (0, 0.05, 0.025, 0.003, 0.05)),
    ],
)
def test_the_measured_corpora_keep_their_settings(sizes, values):
    assert set(map(regularisation, sizes)) == {values}


def test_a_few_more_pairs_change_no_setting_by_much():
    values = np.array([regularisation(pairs) for pairs in range(10_000, 40_000, 200)])
    assert (abs(np.diff(values, axis=0)).max(axis=0) <= 0.11 * values.max(axis=0)).all()


@pytest.mark.parametrize(
    ("given", "rate", "sampling"),
    [
        ({}, 0.005, 0.1),
        ({"model.decoder": "bahdanau"}, 0.003, 0),
        ({"training.learning_rate": 0.003}, 0.003, 0.1),
    ],
)
def test_a_small_corpus_has_its_own_defaults_which_any_setting_beats(toy_corpus, given, rate, sampling):
    data = nmt.TranslationData(
        tiny_settings(toy_corpus, given | {"training.steps": 10, "training.warmup_steps": 0})
    )
    module = nmt.TranslationModule(data)
    assert (module.budget.learning_rate, data.settings.tokenizer.sampling) == (rate, sampling)


@pytest.mark.parametrize(
    ("words", "given", "algorithm"),
    [
        (11_000, {}, "unigram"),
        (1000, {}, "bpe"),
        (11_000, {"model.decoder": "bahdanau"}, "bpe"),
        (11_000, {"tokenizer.algorithm": "bpe"}, "bpe"),
    ],
)
def test_a_small_corpus_of_many_words_gets_unigram_pieces(tmp_path, words, given, algorithm):
    lines = [" ".join(WORDS[first : first + 10]) for first in range(0, words, 10)]
    corpus = write_corpus(tmp_path / "train", zip(lines, lines[::-1], strict=True))
    data = nmt.TranslationData(tiny_settings(corpus, given))
    named = nmt.TranslationData(tiny_settings(corpus, {"tokenizer.algorithm": algorithm}))
    assert data.settings.tokenizer.algorithm == algorithm
    assert data.prepared.tokenizer.names == named.prepared.tokenizer.names
