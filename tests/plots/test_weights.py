import numpy as np
import pytest

from nmt.plots.weights import weights_of


@pytest.fixture
def inspection(inspection_of):
    return inspection_of("A snow|man melts|.", "Ein Schnee|mann schmilz|t|.")


def test_words_sum_source_pieces_and_average_target_pieces(inspection):
    weights = weights_of(inspection)
    assert weights.source.labels == ["A", "snowman", "melts", ".", "</s>"]
    assert weights.target.labels == ["Ein", "Schneemann", "schmilzt", ".", "</s>"]
    assert weights.attention[1, 1] == pytest.approx(inspection.attention[1:3, 1:3].sum() / 2)
    np.testing.assert_allclose(weights.attention.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(weights.probabilities, [0.8, 0.64, 0.64, 0.8, 0.8], rtol=1e-5)


def test_pieces_keep_the_models_numbers(inspection):
    weights = weights_of(inspection, "pieces")
    assert weights.source.labels == inspection.source.labels
    np.testing.assert_allclose(weights.attention, inspection.attention, atol=1e-6)
    np.testing.assert_allclose(weights.scores, inspection.scores, atol=1e-5)


def test_a_link_covers_every_piece_of_its_words(inspection):
    assert weights_of(inspection).cells((1, 2)) == [(1, 2)]
    assert weights_of(inspection, "pieces").cells((1, 2)) == [(1, 3), (1, 4), (2, 3), (2, 4)]


def test_tokenized_words_keep_their_punctuation(inspection):
    assert weights_of(inspection, tokenized=True).source.labels == ["A", "snowman", "melts.", "</s>"]


def test_an_empty_translation_is_one_row(inspection_of):
    weights = weights_of(inspection_of("A dog", ""))
    assert weights.target.labels == ["</s>"]
    assert weights.attention.shape == (1, 3)
