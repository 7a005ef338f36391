import pytest

from nmt.text.punctuation import gap_between


@pytest.mark.parametrize(
    ("gap", "source", "target", "language", "expected"),
    [
        (" ", "Go.", "行け。", "ja", ""),
        ('</b> <a id="1">', "Go.", "走。", "zh-CN", '</b><a id="1">'),
        (" ", "See a.org", "见 a.org", "zh", " "),
        ("\t", "Go.", "行け。", "ja", "\t"),
        ("", "行け。", "Go.", "en", " "),
        ("</b><i>", "行け。", "Go.", "en", "</b> <i>"),
        ("\u3000", "行け。", "가.", "ko", " "),
        ("  ", "Go.", "Geh.", "de", "  "),
        ("<br>", "Go.", "Geh.", "de", "<br>"),
    ],
)
def test_sentences_are_joined_as_the_target_language_does(gap, source, target, language, expected):
    assert gap_between(gap, source, target, language) == expected
