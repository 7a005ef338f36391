import pytest

from nmt.alignment.word_model.vocabulary import likeness, signatures_of
from nmt.backends.cpu.kernels.compiler import kernel


@kernel
def likeness_of(signatures):
    return likeness(signatures[0], signatures[1])


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ("night", "nacht", 2 * 2 / 12),
        ("zoë", "zoe", 2 * 3 / 8),
        ("london", "лондон", 2 * 5 / 12),
        ("atom", "άτομο", 2 * 4 / 11),
        ("2024", "٢٠٢٤", 2 * 4 / 10),
        ("dog", "hund", 0),
        ("", "ь", 0),
    ],
)
def test_likeness_comes_from_the_shared_pairs_of_letters(one, other, overlap):
    assert likeness_of(signatures_of([one, other])) == pytest.approx((max(overlap - 0.2, 0) / 0.8) ** 2)
