import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from nmt.alignment.word_model import blocks, hmm_training, training_text
from nmt.alignment.word_model import training_text as allowance
from nmt.alignment.word_model.blocks import Sentences, block_of
from nmt.alignment.word_model.hmm_training import agreed_links, ignore_order, train_hmm
from nmt.alignment.word_model.lexicon import BothWays
from nmt.base.errors import NmtError
from nmt.corpora.toy_grammar import generate_pairs

TWO_BY_FOUR = block_of(*(Sentences(np.arange(size, dtype=np.int32), np.array([0, size])) for size in (2, 4)))


def best_translation(hmm, word):
    found = hmm.lexicon.translations()
    first = np.searchsorted(found.source, hmm.lexicon.source.vocabulary.words.index(word))
    return hmm.lexicon.target.vocabulary.words[found.target[first]]


def test_a_link_counts_if_both_directions_have_it_and_a_little_beside_one():
    links = BothWays(*np.array([[1, 1, 0, 0, 0, 0, 0, 1], [1, 0, 0, 0, 0, 0, 0, 0]], np.float32))
    counts, own = agreed_links(TWO_BY_FOUR, links, 0.25)
    assert np.transpose(counts).tolist() == [[0, 0, 1], [0, 1, 0.25]]
    assert own.cells.tolist() == [0, 1]


def test_without_order_each_written_word_shares_itself_out():
    forward, backward = np.random.default_rng(0).random((2, 2, 4), np.float32)
    links = BothWays(forward.flatten(), backward.flatten())
    ignore_order(TWO_BY_FOUR, links)
    np.testing.assert_allclose(links.forward, (forward / forward.sum(axis=0)).ravel(), rtol=1e-6)
    np.testing.assert_allclose(links.backward, (backward / backward.sum(axis=1)[:, None]).ravel(), rtol=1e-6)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 2000)
    one, three = (train_hmm(generate_pairs(300, seed=0), threads=threads) for threads in (1, 3))
    for mine, other in zip(
        [*one.lexicon.counts, *one.forward], [*three.lexicon.counts, *three.forward], strict=True
    ):
        np.testing.assert_array_equal(mine, other)


def test_an_allowance_ends_an_endless_corpus_in_time(monkeypatch):
    """On a clock that moves on each time that it is read."""
    ticks = itertools.count()
    for module in (allowance, hmm_training):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=ticks.__next__))
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 1)
    monkeypatch.setattr(training_text, "CHUNK", 50)
    hmm = train_hmm(itertools.cycle(generate_pairs(500, seed=0)), seconds=2000)
    assert 1500 < next(ticks) < 2000
    assert best_translation(hmm, "key") == "schlüssel"


def test_the_last_rounds_learn_the_words_that_the_early_ones_never_saw(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 500)
    monkeypatch.setattr(hmm_training, "EARLY_BLOCKS", 5)
    hmm = train_hmm([*generate_pairs(500, seed=0), *[("A quokka sleeps.", "Ein Beuteltier schläft.")] * 2])
    assert (best_translation(hmm, "key"), best_translation(hmm, "quokka")) == ("schlüssel", "beuteltier")


def test_no_time_at_all_still_gives_a_model():
    assert best_translation(train_hmm(generate_pairs(500, seed=0), seconds=0), "key") == "schlüssel"


@pytest.mark.parametrize("pairs", [[], [("word " * 201, "Wort " * 201), ("", "leer")]])
def test_a_corpus_with_no_sentences_is_refused(pairs):
    with pytest.raises(NmtError, match="Split the text into sentences"):
        train_hmm(pairs)
