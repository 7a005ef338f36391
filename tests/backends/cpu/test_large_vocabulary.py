"""The sampled softmax and the shortlist, which only a vocabulary of some thousands reaches."""

import itertools

import numpy as np
import pytest

import nmt
from nmt.backends.cpu.backward.output_loss import ScoredPieces
from nmt.cli.main import main
from tests.toy import train_arguments, write_corpus

WORDS = 1200
SETTINGS = {
    "tokenizer.vocab_size": 3500,
    "model.embedding_size": 32,
    "model.encoder_size": 16,
    "model.decoder_size": 32,
    "model.attention_size": 16,
    "model.dropout": 0,
    "training.batch_pieces": 300,
    "training.learning_rate": 0.02,
    "training.steps": 150,
    "training.validate_every": 150,
    "training.variation": 0,
}


def word_for_word(count, seed):
    """Two made-up languages with no letter in common, in which half of the text is ten common words."""
    random = np.random.default_rng(seed)
    languages = [
        ["".join(word) for word in itertools.product(letters, repeat=3)]
        for letters in ("abcdefghijk", "lmnopqrstuv")
    ]
    shares = np.r_[np.full(10, 0.5 / 10), np.full(WORDS - 10, 0.5 / (WORDS - 10))]
    sentences = [random.choice(WORDS, random.integers(3, 7), False, shares) for _ in range(count)]
    return [tuple(" ".join(words[n] for n in sentence) for words in languages) for sentence in sentences]


SOURCES, TARGETS = zip(*word_for_word(100, seed=1), strict=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The model's folder, and the share of the vocabulary that each batch scored."""
    folder, shares, drawn = tmp_path_factory.mktemp("large"), [], ScoredPieces.drawn

    def counted(*given):
        scored = drawn(*given)
        shares.append(len(scored.pieces) / len(scored.columns))
        return scored

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ScoredPieces, "drawn", counted)
        main(
            train_arguments(
                write_corpus(folder / "train", word_for_word(5000, 0)), folder / "model", SETTINGS
            )
        )
    return folder / "model", shares


def test_a_run_that_samples_the_output_layer_learns_the_words(trained, command):
    folder, shares = trained
    assert np.median(shares) < 0.3
    lines = command("translate", folder, stdin="\n".join(SOURCES).encode()).out.splitlines()
    assert sum(line == target for line, target in zip(lines, TARGETS, strict=True)) >= 85


def test_the_shortlist_gives_what_the_plain_network_gives(trained):
    folder, _ = trained
    tuned, plain = (nmt.Translator.load(folder, precision=precision) for precision in ("auto", "float32"))
    pairs = zip(tuned.translate_all(SOURCES), plain.translate_all(SOURCES), strict=True)
    same = [(ours, theirs) for ours, theirs in pairs if ours.text == theirs.text]
    assert len(same) >= 97
    assert np.mean([abs(ours.score - theirs.score) for ours, theirs in same]) < 0.05
    # An n-best list rounds alike but scores every piece, so only a shortlist can differ from it.
    assert sum(abs(ours.score - tuned.n_best(ours.source, 2)[0].score) > 1e-3 for ours, _ in same) > 25
