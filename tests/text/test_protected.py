import string
from random import Random

import pytest

from nmt.base.errors import NmtError
from nmt.text.conventions import Conventions
from nmt.text.glossary import Glossary
from nmt.text.options import TextOptions
from nmt.text.protected import find_stretches
from nmt.text.reader import Alphabet, Reader
from nmt.text.segments import cut_unit
from nmt.text.unit import Kind, Unit

READER = Reader(
    ("en", "de"),
    Conventions(
        ("a", "dog", "km", "read", "write", "main", "src", "am", "0s", "and/or", "PhD", "*not*"),
        (),
        True,
        True,
    ),
)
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
        *("6842e3c", "#47f51b", "0xde6c", "4a", "4.8.7a", "4(b)(ii)", "A.1", "10-K", "1.0.0-beta.2", "20°C"),
        *("aa:bb:cc:dd:ee:ff", "2001:db8::ff00:42:8a", "aabb.ccdd.eeff", "dGhpcyBpcw==", "5 mm/s"),
        *("src/main", "origin/read", "widgets/dog", "vendor/"),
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


def test_an_ending_that_the_corpus_knows_is_left_to_the_model():
    assert found("At 10am, in the 1990s, 4s or 12345am") == ["10", "1990", "4s", "12345am"]


@pytest.mark.parametrize("seed", range(4))
def test_no_character_of_a_code_falls_between_the_patterns(seed):
    random = Random(seed)

    def code(shape):
        choices = {"x": "0123456789abcdef", "X": "0123456789ABCDEF", "9": string.digits, "z": "abcxyz"}
        return "".join(random.choice(choices.get(character, character)) for character in shape)

    shapes = [
        *("9xxxxxx", "xxxxxx9", "x" * 40, "#xxxxxx", "#9xx", "9z", "99z", "9.9.9z", "v9.99z9", "9zz9zz"),
        *("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX", "xxxx:xxx::x:xx"),
        *("xx:xx:xx:xx:xx:xx", "XX-XX-XX-XX-XX-XX", "sha256:9xxxxxxx", "z9/z9.z", "9.9e-9"),
    ]
    for text in map(code, shapes * 50):
        for before, after in ("a dog ", "."), ("a (", "), a"), ("", " dog"), ("見て", "を"):
            line = before + text + after
            segment, *_ = cut_unit(Unit(line), READER, TextOptions()).segments
            assert [slot.output for slot in segment.slots] == [text]


def test_plural_forms_are_parted_at_their_bars_and_ranges():
    line = "{0} a dog|[1,19] a dog |||| ]20,Inf] a {{PLURAL:$2|a|b}} dog"
    assert found(line) == ["{0} ", "|[1,19] ", "|||| ]20,Inf] ", "{{PLURAL:$2|a|b}}"]
    assert len(cut_unit(Unit(line), READER, TextOptions()).segments) == 3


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
