import numpy as np
import pytest

from nmt.alignment.symmetrize import choose_all_links, grow_diag_final_and
from nmt.alignment.word_model.blocks import Spans
from nmt.alignment.word_model.bulk_links import LinkedPairs
from nmt.alignment.word_model.lexicon import BothWays
from nmt.base.links import Link

FORWARD = np.array([[0.9, 0.3, 0.0], [0.0, 0.1, 0.8]])  # the null wins the middle target word
BACKWARD = np.array([[0.7, 0.2, 0.0], [0.0, 0.6, 0.3]])
# After a pair whose target is empty.
LINKED = LinkedPairs(
    Spans(np.zeros((3, 2)), np.array([0, 1, 3])),
    Spans(np.zeros((3, 2)), np.array([0, 0, 3])),
    np.array([0, 0, 6]),
    np.zeros(2, bool),
    BothWays(FORWARD.ravel(), BACKWARD.ravel()),
)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("mean", [(0, 0), (1, 2)]), ("intersection", [(0, 0)]), ("union", [(0, 0), (1, 1), (1, 2)])],
)
def test_methods(method, expected):
    nothing, links = choose_all_links(LINKED, method)
    assert nothing == []
    assert [(link.source, link.target) for link in links] == expected
    assert links[0] == Link(0, 0, pytest.approx(0.8))


def test_grow_diag_final_and():
    both = {(0, 0), (1, 1)}
    grown, grown_again, both_taken, both_free, one_free = (1, 2), (2, 3), (0, 1), (6, 6), (4, 0)
    chosen = grow_diag_final_and(both | {grown, both_free}, both | {grown_again, both_taken, one_free})
    assert chosen == both | {grown, grown_again, both_free}
