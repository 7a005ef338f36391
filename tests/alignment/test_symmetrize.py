import numpy as np
import pytest

from nmt.alignment.methods import METHODS
from nmt.alignment.symmetrize import choose_links, grow_diag_final_and
from nmt.values.links import Link

FORWARD = np.array([[0.9, 0.0], [0.3, 0.1], [0.0, 0.8]])  # the null wins the middle target word
BACKWARD = np.array([[0.7, 0.2, 0.0], [0.0, 0.6, 0.3]])


@pytest.mark.parametrize(
    ("method", "expected"),
    [("mean", [(0, 0), (1, 2)]), ("intersection", [(0, 0)]), ("union", [(0, 0), (1, 1), (1, 2)])],
)
def test_methods(method, expected):
    links = choose_links(FORWARD, BACKWARD, method)
    assert [(link.source, link.target) for link in links] == expected
    assert links[0] == Link(0, 0, pytest.approx(0.8))


def test_grow_diag_final_and():
    both = {(0, 0), (1, 1)}
    grown, grown_again, both_taken, both_free, one_free = (1, 2), (2, 3), (0, 1), (6, 6), (4, 0)
    chosen = grow_diag_final_and(both | {grown, both_free}, both | {grown_again, both_taken, one_free})
    assert chosen == both | {grown, grown_again, both_free}


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_side_has_no_links(method):
    assert choose_links(np.zeros((3, 0)), np.zeros((0, 3)), method) == []
