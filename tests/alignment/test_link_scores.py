import pytest

from nmt.alignment.gold import AlignmentScore
from nmt.base.links import GoldLinks


def test_counts_over_the_corpus_and_not_by_sentence():
    score = AlignmentScore()
    score.add({(0, 0), (1, 2), (3, 3)}, GoldLinks({(0, 0), (1, 1)}, {(0, 0), (1, 1), (1, 2)}))
    score.add({(0, 0)}, GoldLinks({(0, 0)}, {(0, 0), (0, 1)}))
    assert score.precision == pytest.approx(100 * 3 / 4)
    assert score.recall == pytest.approx(100 * 2 / 3)
    assert score.error_rate == pytest.approx(100 * (1 - (2 + 3) / (4 + 3)))


def test_no_links_miss_everything():
    score = AlignmentScore()
    score.add(set(), GoldLinks({(0, 0)}, {(0, 0)}))
    assert (score.precision, score.recall, score.error_rate) == (0, 0, 100)
