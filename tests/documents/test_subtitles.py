import pytest

from tests.stand_ins import saying, shouting, translate, units

SRT = "1\n00:00:01,000 --> 00:00:02,000 X1:5\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n♪\n"
VTT = "WEBVTT a\n\nNOTE b\n\nSTYLE\n::cue {{ color: red }}\n\nname\n00:01.000 --> 00:02.000 line:0\n{}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{\\an8}<i>a\nb</i>", "{\\an8}<i>A B</i>"),
        ("- a\nb\n<i>-c</i>", "- A B\n<i>-C</i>"),
        ("[music]\na. - b", "[MUSIC]\nA. - B"),
        (
            "a man in a red shirt rides his old\nbicycle down the street",
            "A MAN IN A RED SHIRT RIDES HIS\nOLD BICYCLE DOWN THE STREET",
        ),
    ],
)
@pytest.mark.parametrize(("name", "frame"), [("a.srt", SRT), ("a.vtt", VTT)])
def test_a_cue_is_translated_across_its_lines_and_wrapped_again(name, frame, before, after):
    assert translate(name, frame.format(before), shouting) == frame.format(after)


def test_voices_entities_and_times_inside_a_cue():
    cue = VTT.format("<v Ann>a &amp; b</v>\n<v.loud Bo>c")
    assert units("a.vtt", cue) == ["[0][1]a & b[2][3][4]c"]
    assert translate("a.vtt", cue) == VTT.format("<v Ann>A &amp; B</v>\n<v.loud Bo>C")
    timed = VTT.format("a <00:01.200>b <00:01.500>c")
    assert translate("a.vtt", timed, saying("x [1]y [0]z")) == VTT.format("x <00:01.200>y <00:01.500>z")


def test_text_cannot_become_a_tag_or_a_time():
    said = saying("<i> &\n\n1 --> 2")
    assert translate("a.vtt", VTT.format("a"), said) == VTT.format("&lt;i&gt; &amp; 1 --&gt; 2")
    assert translate("a.srt", SRT.format("a"), said) == SRT.format("‹i> & 1 → 2")


def test_wide_letters_count_twice_and_need_no_space_to_break():
    assert translate("a.srt", SRT.format("a"), saying("犬" * 30)) == SRT.format("犬" * 15 + "\n" + "犬" * 15)


def test_a_missing_blank_line_loses_no_number():
    text = SRT.format("a").replace("\n\n", "\n")
    assert translate("a.srt", text) == text.replace("\na\n", "\nA\n")
