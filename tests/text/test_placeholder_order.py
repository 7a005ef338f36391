import pytest

from nmt.text.placeholder_order import swapped, swaps_for_order


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Cannot copy %s to %s: %d errors", "%s %d nach %s", "%s %s nach %d"),
        ("%.2f of %@, 5%% and %(n)s", "%(n)s %@ 5%% %.2f", "%(n)s %.2f 5%% %@"),
        ("{} has {:d}", "{:d} hat {}", "{} hat {:d}"),
        ("%s at http://a.org/%d", "http://a.org/%d, %s 50%ig", "http://a.org/%s, %d 50%ig"),
    ],
)
def test_unnumbered_placeholders_get_the_source_s_order(source, translation, expected):
    assert swapped(translation, swaps_for_order(source, translation)) == expected


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("%1$s has %2$d", "%2$d hat %1$s"),
        ("%a %d %B", "%d %B %a"),
        ("http://a.org/%20a or http://b.org/%2f", "http://b.org/%2f http://a.org/%20a"),
        ("%s has %d", "%d hat"),
    ],
)
def test_others_may_move(source, translation):
    assert swaps_for_order(source, translation) == []
