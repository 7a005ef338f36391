import string
from itertools import product

import pytest

import nmt
from nmt.corpora.defaults import default_vocab_size
from tests.toy import tiny_settings, write_corpus

WORDS = ["".join(letters) for letters in product(string.ascii_lowercase, repeat=4)]


@pytest.mark.parametrize(
    ("words", "has_lexicon", "size"),
    [(100, True, 2000), (10_000, True, 5000), (50_000, True, 16_000), (50_000, False, 2000)],
)
def test_a_lexicon_gets_a_piece_for_every_second_word(words, has_lexicon, size):
    lines = [f"{word}, {word}{number}." for number, word in enumerate(WORDS[:words])]
    assert default_vocab_size(3000, lines, has_lexicon) == size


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
    module.configure_model()
    assert (module.budget.learning_rate, data.full_settings.tokenizer.sampling) == (rate, sampling)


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
    assert data.full_settings.tokenizer.algorithm == algorithm
    assert data.prepared.tokenizer.names == named.prepared.tokenizer.names
