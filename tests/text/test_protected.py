import string

import pytest

from nmt.base.errors import NmtError
from nmt.text.conventions import Conventions
from nmt.text.glossary import Glossary
from nmt.text.options import TextOptions
from nmt.text.protected import find_stretches
from nmt.text.reader import Alphabet, Reader
from nmt.text.unit import Kind

READER = Reader(("en", "de"), Conventions(("a", "dog", "km", "and/or", "PhD", "*not*"), (), True, True))
READER.alphabet = Alphabet(string.ascii_letters + string.digits + ".,;:!?'\"()-%<>=/ä見てください。を")


def found(line, **options):
    return [line[start:end] for start, end, *_ in find_stretches(line, READER, TextOptions(**options))]


@pytest.mark.parametrize(
    "text",
    [
        *("https://example.com/a_(b)?x=1&y=%20#top", "www.example.org/path", "example.com", "mailto:a@b.org"),
        *("https://ja.wikipedia.org/wiki/東京", "first.last+tag@mail.example.co.uk", "jörg@example.de"),
        *("7", "3.5", "1,234.50", "2024-05-17", "17/05/2024", "12:30", "2024-05-17T12:30:00Z", "-4", "$5"),
        *("50%", "v1.2.3", "mp3", "٣٤", "%s", "%(count)d", "%@", "%1$@", "%.2f", "%lld", "%1", "file_%d"),
        *("{0}", "{name}", "${x}", "{{user.name}}", "{n, plural, one {# dog} other {# dogs}}", "$HOME"),
        *("`a b`", "``a ` b``", ":class:`int`", ":py:func:`len <len>`", "`<b>`", "<code>a <b>b</b></code>"),
        *("/usr/local/bin", "~/my-notes/.today", "../../a/b", r"C:\new\table", "my-file.txt", "*.py"),
        *("--max-line-length", "--color=auto", "AB-CD-12", "C++", "C#", "Ctrl+S", "@kim", "#news"),
        *(
            ":name",
            ":smile:",
            "!link",
            "%name%",
            "%user.name%",
            "%<n>d",
            "%<name>s",
            "%<PRIu64>",
            "%<red dog%>",
        ),
        *(
            "%1%",
            "%L2",
            "%1:s",
            "%'.10d",
            "%,d",
            "%1!s!",
            "%[1]s",
            "%#@dogs@",
            "__x__",
            "__a.b__",
            "$$5",
            "$USER$",
        ),
        *(
            '$t(a, {"name": "old (copy)"})',
            "@:a.b",
            "@.lower:a",
            "[[name]]",
            "[_1]",
            "<%= a.b %>",
            r"\(name)",
        ),
        *("______", "..................", "*|FNAME|*", "{{- color}}", "%{smart_count}"),
        *("|version|", "[^2]", "[#]_"),
        *("👩‍👩‍👧‍👦", "👍🏽", "🇩🇪", "1️⃣", "❤️", "Москва", "café", "naïve-looking", "→", "&amp;", "R&amp;D"),
        *(
            '<span translate="no">Big Dog</span>',
            '<a title="a > b `c`" href=x>',
            "<x:g id='1'/>",
            "<!-- a -->",
            r"<span style=\"color:%2$s;\">",
            r"<a href=\'a b\' %(attributes)s>",
            r"<span translate=\"no\">Big Dog</span>",
            pytest.param(f'<img alt="a dog" src="data:image/png;base64,{"A b" * 4000}">', id="long"),
        ),
    ],
)
def test_protected_text_is_found_whole(text):
    assert found(f"See {text}, please.") == [text]
    assert found(f"See ({text}).") == [text]


@pytest.mark.parametrize(
    "line",
    [
        "If a < b and c > d.",
        "If a<b and c>d.",
        "It isn’t “so”.",
        "A Ba\u0308r.",
        "soft\u00adware",
        "A. Li",
        'A "yes"/"no" or "so"--maybe.',
        "A well-known e-mail, to read/write.",
        "A ﬁne day.",
        "Note:this, and that : so... Go!now....",
    ],
)
def test_ordinary_text_is_left_to_the_model(line):
    assert found(line) == []


def test_a_percentage_is_no_placeholder():
    assert found("Get 50% off, 20 % sure.") == ["50%", "20"]
    assert found("%1: a dog, %(n) is") == ["%1", "%(n)"]
    assert found("A 5%-ish rise, 50%<b>a dog</b>") == ["5%", "50%", "<b>", "</b>"]


def test_a_path_may_follow_a_marker_or_a_tag():
    assert found("- /usr/bin <b>--force</b>/or") == ["- ", "/usr/bin", "<b>", "--force", "</b>"]


def test_a_path_may_touch_japanese():
    assert found("見て/usr/binを見て/a") == ["/usr/bin"]


def test_a_url_ends_where_japanese_goes_on():
    assert found("https://example.com/aを見てください。") == ["https://example.com/a"]


@pytest.mark.parametrize(
    "marker",
    ["- ", "  * ", "1. ", "12) ", "(a) ", "• ", "## ", "> > ", "- [x] ", "\t- ", ".. note:: ", "[^1]: "],
)
def test_list_markers_are_breaks(marker):
    stretches = find_stretches(marker + "A dog", READER, TextOptions())
    assert {stretch.kind for stretch in stretches} == {Kind.BREAK}
    assert stretches[-1].end == len(marker)


def test_a_class_can_be_turned_off_and_a_pattern_added():
    assert found("Fix bug-12 in 3 days") == ["12", "3"]
    assert found("Fix BUG-12 in 3 days", protect=r"[A-Z]+-\d+", unprotect="numbers") == ["BUG-12"]
    assert found('<a id="BUG-1">', protect=r"[A-Z]+-\d+") == ['<a id="BUG-1">']


@pytest.mark.parametrize(
    ("options", "named"), [({"protect": ["("]}, r"\("), ({"unprotect": ["url"]}, "urls")]
)
def test_a_wrong_option_is_named(options, named):
    with pytest.raises(NmtError, match=named):
        TextOptions(**options)


def test_a_term_beats_a_number_but_not_a_url():
    glossary = Glossary([("Windows 11", "Fenster"), ("dog", "Hund")])
    assert found("Windows 11 at www.dog.org", glossary=glossary) == ["Windows 11", "www.dog.org"]
