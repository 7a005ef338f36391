import numpy as np
import pytest

from nmt.base.pieces import Pieces
from nmt.base.results import Inspection
from nmt.plots.weights import weights_by_sentence, weights_of


@pytest.fixture
def inspection(inspection_of):
    return inspection_of("A snow|man melts|.", "Ein Schnee|mann schmilz|t|.")


def test_words_sum_source_pieces_and_average_target_pieces(inspection):
    weights = weights_of(inspection)
    assert weights.source.marked_labels == ["A", "snowman", "melts", ".", "</s>"]
    assert weights.target.marked_labels == ["Ein", "Schneemann", "schmilzt", ".", "</s>"]
    assert weights.attention[1, 1] == pytest.approx(inspection.attention[1:3, 1:3].sum() / 2)
    np.testing.assert_allclose(weights.attention.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(weights.probabilities, [0.8, 0.64, 0.64, 0.8, 0.8], rtol=1e-5)


def test_pieces_keep_the_models_numbers(inspection):
    weights = weights_of(inspection, "pieces")
    assert weights.source.marked_labels == ["▁A", "▁snow", "man", "▁melts", ".", "</s>"]
    np.testing.assert_allclose(weights.attention, inspection.attention, atol=1e-6)
    np.testing.assert_allclose(weights.scores, inspection.scores, atol=1e-5)


def test_a_link_covers_every_piece_of_its_words(inspection):
    assert weights_of(inspection).cells((1, 2)) == [(1, 2)]
    assert weights_of(inspection, "pieces").cells((1, 2)) == [(1, 3), (1, 4), (2, 3), (2, 4)]


def test_tokenized_words_keep_their_punctuation(inspection):
    assert weights_of(inspection, tokenized=True).source.marked_labels == ["A", "snowman", "melts.", "</s>"]


def test_an_empty_translation_is_one_row(inspection_of):
    weights = weights_of(inspection_of("A dog", ""))
    assert weights.target.marked_labels == ["</s>"]
    assert weights.attention.shape == (1, 3)


def test_pieces_are_labelled_from_the_text_and_none_is_blank():
    labels = ["<upper>", "the", "", "X", "", "", "</s>"]
    spans = [(1, 1), (1, 4), (5, 5), (5, 11), (12, 13), (12, 13), (14, 14)]
    side = Pieces('"The {name} 犬"', list(range(7)), labels, spans)
    even = np.full((7, 7), 1 / 7, np.float32)
    weights = weights_of(Inspection(side, side, even, even, even[0]), "pieces")
    expected = ['"', "<upper>", "▁The", "▁", "{name}", "▁犬 1/2", "犬 2/2", '"', "</s>"]
    assert (weights.source.marked_labels, weights.source.unseen) == (expected, [0, 7])


def test_an_emoji_within_a_token_still_stands_among_the_pieces():
    side = Pieces("run🐕.", [4, 5, 3], ["run", ".", "</s>"], [(0, 3), (4, 5), (5, 5)])
    even = np.full((3, 3), 1 / 3, np.float32)
    weights = weights_of(Inspection(side, side, even, even, even[0]), "pieces", tokenized=True)
    assert weights.source.marked_labels == ["▁run", "🐕", ".", "</s>"]


def test_a_link_is_drawn_in_its_own_sentence(paragraph):
    first, second = weights_by_sentence(paragraph, "words")
    assert (first.source.text, second.source.text) == ("Dogs 🐕 run.", "<b>Cats</b> too.")
    assert [first.cells((1, 1)), second.cells((1, 1)), second.cells((3, 4))] == [[(2, 2)], [], [(0, 1)]]
