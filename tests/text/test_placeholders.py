import pytest

from nmt.text.placeholders import dialects_of, directives, runs_into, swaps_for_order
from nmt.text.unit import replaced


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
    assert replaced(translation, swaps_for_order(source, translation)) == expected


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("%1$s has %2$d", "%2$d hat %1$s"),
        ("%a %d %B", "%d %B %a"),
        ("http://a.org/%20a or http://b.org/%2f", "http://b.org/%2f http://a.org/%20a"),
        ("%s has %d", "%d hat"),
        ("%user% has %count%", "%count% hat %user%"),
        ("%<a>s has %<b>d, %1:s %0:d", "%<b>d hat %<a>s, %0:d %1:s"),
    ],
)
def test_others_may_move(source, translation):
    assert swaps_for_order(source, translation) == []


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [
        ("c-format", "100% done, 5%% of %<PRIu64> and %2$*1$lld", ["% d", "%%", "%<PRIu64>", "%2$*1$lld"]),
        ("possible-python-format", "%(a b)s {x}", ["%(a b)s"]),
        ("php-format", "%'.10d %'x5s", ["%'.10d", "%'x5s"]),
        ("qt-format", "%1s %L2 100%", ["%1", "%L2"]),
        ("boost-format", "%1%s %|2$5|", ["%1%", "%|2$5|"]),
        ("gcc-internal-format", "%qs %<red%>", ["%qs", "%<", "%>"]),
        ("ruby-format", "%<n>5d %{color}", ["%<n>5d", "%{color}"]),
        ("scheme-format", "~a and ~10,2f.~%", ["~a", "~10,2f", "~%"]),
        ("sh-format", "$a ${b} $5 %s", ["$a", "${b}"]),
        ("csharp-format", "{1,5:N2} {{ %s", ["{1,5:N2}", "{{"]),
    ],
)
def test_a_flag_says_what_is_a_directive(flag, text, expected):
    assert directives(dialects_of(["fuzzy", flag])).findall(text) == expected


def test_a_flag_may_deny_that_there_are_any():
    assert directives(dialects_of(["no-c-format", "no-wrap"])) is None


def test_a_name_must_not_take_in_the_letters_after_it():
    assert all(runs_into(placeholder, "s") for placeholder in ("$name", ":name", "%1"))
    assert not any(runs_into(placeholder, "s") for placeholder in ("{name}", "%d", "50%", "Kim"))
