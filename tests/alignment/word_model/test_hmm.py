import random

import numpy as np
import pytest

from nmt.alignment.combine import link_probabilities
from nmt.alignment.posterior import Evidence
from nmt.alignment.symmetrize import choose_links
from nmt.alignment.word_model.hmm import HMM_FILE, load_hmm, save_hmm
from nmt.alignment.word_model.hmm_training import agreement, train_hmm
from nmt.alignment.word_model.lexicon import emissions_of
from nmt.data.toy_grammar import generate_pairs
from nmt.errors import NmtError
from nmt.text.words import word_spans
from nmt.values.pieces import Pieces


@pytest.fixture(scope="module")
def hmm():
    return train_hmm(generate_pairs(1500, seed=0), rounds=3, max_pairs=1000, seed=0)


def whole_words(text):
    spans = [*word_spans(text), (len(text), len(text))]
    return Pieces(text, [0] * len(spans), [text[start:end] for start, end in spans], spans)


def probabilities(hmm, source, target, favoured=None):
    """The network has no opinion, or gives target word `t` to source word `favoured[t]`."""
    pieces = whole_words(source), whole_words(target)
    weights = np.full((len(pieces[1].ids), len(pieces[0].ids)), 1 / len(pieces[0].ids), np.float32)
    for row, column in (favoured or {}).items():
        weights[row] = np.arange(weights.shape[1]) == column
    return link_probabilities(hmm, Evidence(*pieces, weights), None, word_spans(source), word_spans(target))


def links(hmm, source, target, favoured=None):
    return {link[:2] for link in choose_links(*probabilities(hmm, source, target, favoured))}


def test_it_learns_links_that_cross(hmm):
    found = links(
        hmm,
        "We know that a girl has found the key.",
        "Wir wissen, dass ein Mädchen den Schlüssel gefunden hat.",
    )
    assert found >= {(0, 0), (1, 1), (3, 4), (4, 5), (5, 9), (6, 8), (7, 6), (8, 7), (9, 10)}
    assert len(found) <= 12


def test_an_unseen_name_finds_itself(hmm):
    new_stems = {}
    source = hmm.lexicon.source.describe(["Zoë", "Quimby"], new_stems)
    target = hmm.lexicon.target.describe(["QUIMBYS", "Zoe"], new_stems)
    forward = emissions_of(hmm.lexicon.tables, source, target).forward
    assert min(forward[0, 1], forward[1, 0]) > 10 * forward.diagonal().max()


def test_the_network_decides_what_the_lexicon_cannot(hmm):
    for key in (1, 2):
        forward = probabilities(hmm, "The key key.", "Der Schlüssel.", {1: key}).forward
        assert forward[1].argmax() == key


def test_without_an_hmm_the_links_follow_the_network():
    assert links(None, "a b c", "x y z", {0: 2, 1: 0, 2: 1}) == {(2, 0), (0, 1), (1, 2)}


def test_both_characters_of_a_compound_get_its_link():
    words = {"school": "学校", "teacher": "先生", "train": "電車", "dog": "犬", "cat": "猫", "bank": "銀行"}
    generator = random.Random(0)
    sentences = [generator.sample(list(words), 3) for _ in range(300)]
    pairs = [(" ".join(english), "、".join(words[word] for word in english)) for english in sentences]
    hmm = train_hmm(pairs, rounds=2, max_pairs=300, seed=0)
    assert links(hmm, "dog school", "犬、学校") == {(0, 0), (1, 2), (1, 3)}


def test_a_link_counts_if_both_directions_have_it_and_a_little_beside_one():
    forward = np.array([[1.0, 0], [1, 0], [0, 0], [0, 1]])
    backward = np.array([[1.0, 0, 0, 0], [0, 0, 0, 0]])
    np.testing.assert_allclose(agreement(forward, backward, 0.1), [[1, 0], [0.1, 0], [0, 0], [0, 0]])


def test_a_saved_hmm_gives_the_same_probabilities(hmm, tmp_path):
    save_hmm(hmm, tmp_path)
    pair = "The girls pick up Zoë's keys.", "Die Mädchen heben Zoës Schlüssel auf."
    for loaded, original in zip(
        probabilities(load_hmm(tmp_path), *pair), probabilities(hmm, *pair), strict=True
    ):
        np.testing.assert_allclose(loaded, original, rtol=1e-5)  # the jumps are stored in float32


def test_a_missing_or_cut_file_is_named(hmm, tmp_path):
    with pytest.raises(NmtError, match=HMM_FILE):
        load_hmm(tmp_path)
    save_hmm(hmm, tmp_path)
    (tmp_path / HMM_FILE).write_bytes((tmp_path / HMM_FILE).read_bytes()[:-100])
    with pytest.raises(NmtError, match=HMM_FILE):
        load_hmm(tmp_path)


def test_a_corpus_of_whole_documents_is_refused():
    with pytest.raises(NmtError, match="Split the text into sentences"):
        train_hmm([("word " * 101, "Wort " * 101), ("", "leer")], rounds=1, max_pairs=10, seed=0)
