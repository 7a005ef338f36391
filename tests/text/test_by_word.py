import numpy as np
from numpy.testing import assert_allclose

from nmt.text.words import pool_probabilities, pool_scores, pool_weights, word_shares

# "a b|c" and its end marker, as the words "a" and "bc".
SHARES = word_shares([(0, 1), (2, 3), (3, 4), (4, 4)], [(0, 1), (2, 4)])


def test_the_end_marker_belongs_to_no_word():
    assert SHARES.tolist() == [[1, 0, 0, 0], [0, 1, 1, 0]]


def test_a_piece_over_several_words_is_divided_by_its_characters():
    assert word_shares([(0, 4)], [(0, 3), (3, 4)]).tolist() == [[0.75], [0.25]]


def test_a_space_and_the_bytes_of_a_character_go_to_that_character():
    pieces = [(0, 1), (2, 2), (2, 3), (2, 3), (3, 3)]
    assert word_shares(pieces, [(0, 1), (2, 3)]).tolist() == [[1, 0, 0, 0, 0], [0, 1, 1, 1, 0]]


def test_an_empty_text_pools_to_no_rows():
    nothing = word_shares([(0, 0)], [])
    assert pool_weights(np.full((1, 4), 0.25, np.float32), nothing, SHARES).shape == (0, 2)


def test_weights_add_over_the_source_and_average_over_the_target():
    weights = np.array(
        [[0.7, 0.1, 0.1, 0.1], [0, 0.5, 0.5, 0], [0.4, 0.2, 0.2, 0.2], [0, 0, 0, 1]], np.float32
    )
    assert_allclose(pool_weights(weights, SHARES, SHARES), [[0.7, 0.2], [0.2, 0.7]], rtol=1e-6)


def test_pooled_scores_give_the_pooled_weights_even_when_large():
    scores = np.array([[500, 501, 499, -900]], np.float32)
    one_piece = np.ones((1, 1), np.float32)
    weights = np.exp(scores - 501) / np.exp(scores - 501).sum()
    pooled = np.exp(pool_scores(scores, one_piece, SHARES) - 501)
    assert_allclose(pooled / pooled.sum(), pool_weights(weights, one_piece, SHARES), rtol=1e-4)


def test_a_word_is_as_probable_as_all_its_pieces():
    assert_allclose(
        pool_probabilities(np.array([0.9, 0.5, 0.2, 0], np.float32), SHARES), [0.9, 0.1], rtol=1e-6
    )
