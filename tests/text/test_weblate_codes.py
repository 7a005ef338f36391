import re

import pytest

from nmt.text.unit import Kind, outermost, replaced
from nmt.text.weblate_codes import find_codes, swaps_for_codes

SIGNS = {Kind.OPENING: "<", Kind.CLOSING: ">", Kind.VERBATIM: "_", Kind.POINT: "^", Kind.BREAK: "|"}


def hidden(text):
    """As Weblate sends it."""
    return re.sub(r"<[^>]+>|%[sd]|\{\w+\}|\*+|&\w+;", lambda code: f"[X{code.start()}X]", text)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("A brown <b>dog</b> runs.", "A brown <dog> runs."),
        ('<b>Note:</b> see <a href="x">"this"</a>, **now**', '<Note:> see <"this">, <now>'),
        ("<b><i>Очень</i></b> хорошо", "<<Очень>> хорошо"),
        ('Copy "%s" to (%s) &amp; wait', 'Copy "_" to (_) _ wait'),
        ("%d/%d in file_%d, %dpx", "_/_ in _, _"),
        ("Is <b>%s</b> in <b>%s</b>?", "Is <_> in <_>?"),
        ("<b>%d files</b>, <b>delete %s</b>", "<_ files>, <delete _>"),
        ("Empty.<br>Try again<br>Or not", "Empty.|Try again|Or not"),
        ("<p>One.</p><p>Two.</p>", "<One.>|Two.>"),
        ("Three file%s left", "Three file^ left"),
        ("%d個のファイルを%sに", "_個のファイルを_に"),
    ],
)
def test_a_code_is_known_by_what_it_touches(text, read):
    line = hidden(text)
    assert replaced(line, [(one[:2], SIGNS[one.kind]) for one in outermost(find_codes(line))]) == read


def test_placeholders_like_printfs_keep_their_order():
    swapped = "[X6X] in [X0X]"
    assert replaced(swapped, swaps_for_codes(hidden("%s of %d"), swapped)) == "[X0X] in [X6X]"
    assert not swaps_for_codes(hidden("{a} of {b}"), "[X7X] in [X0X]")
