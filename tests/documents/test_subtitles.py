import re

import pytest

from tests.stand_ins import read, saying, shouting, translate, units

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


def cues(*texts, pause=0):
    starts = [number * (2 + pause) for number in range(len(texts))]
    return "\n".join(
        f"{n}\n00:00:{start:02},000 --> 00:00:{start + 2:02},000\n{text}\n"
        for n, (start, text) in enumerate(zip(starts, texts, strict=True), 1)
    )


@pytest.mark.parametrize(
    ("texts", "pause", "count"),
    [
        (["A dog runs", "to Paris", "and back.", "It sleeps."], 0, 2),
        (["{\\an8}<i>A dog runs,</i>", "{\\an8}<i>and jumps.</i>"], 2, 1),
        (["A dog runs", "and jumps."], 5, 2),
        (["Chapter one", "A dog runs."], 1, 2),
        (["A dog runs", "- And jumps."], 0, 2),
        (["A dog runs", "ANNA: and jumps."], 0, 2),
        (["(barking)", "a dog runs."], 0, 2),
        (["A dog is --", "a cat."], 0, 2),
        (["a song with", "no full stop"], 0, 2),
        (["<v Al>A dog runs</v>", "<v Bo>and jumps</v>", "<v Bo>and falls.</v>"], 0, 2),
    ],
)
def test_the_cues_of_one_sentence_are_one_unit_and_keep_their_own_tags(texts, pause, count):
    text = cues(*texts, pause=pause)
    assert len(read("a.srt", text).passages) == count
    shouted = [re.sub(r"<.*?>|\{.*?\}|(\w+)", lambda m: m[0].upper() if m[1] else m[0], one) for one in texts]
    assert translate("a.srt", text) == cues(*shouted, pause=pause)


@pytest.mark.parametrize(
    ("said", "parts"),
    [
        ("aa bb cc dd[0] ee ff gg hh ii jj.", ["aa bb cc dd", "ee ff gg hh ii jj."]),
        ("aa bb cc dd ee ff[0] gg hh ii jj.", ["aa bb cc dd ee ff", "gg hh ii jj."]),
        ("aa bb cc dd ee ff gg hh ii jj[0].", ["aa bb cc dd ee ff gg", "hh ii jj."]),
        ("aa bb cc dd ee[0] ff, gg hh ii jj.", ["aa bb cc dd ee ff,", "gg hh ii jj."]),
        ("犬が走[0]って跳ぶ。", ["犬が走", "って跳ぶ。"]),
        ("Word[0].", ["Word.", "Word."]),
    ],
)
def test_a_sentence_is_shared_out_by_its_links_and_no_cue_goes_short(said, parts):
    assert translate("a.srt", cues("A dog runs", "and jumps."), saying(said)) == cues(*parts)


def test_a_cut_does_not_part_a_pair_of_tags():
    said = saying("aa bb [0]cc dd[2] ee[1] ff gg.")
    assert translate("a.srt", cues("A <b>dog</b> runs", "and jumps."), said) == cues(
        "aa bb <b>cc dd ee</b>", "ff gg."
    )


@pytest.mark.parametrize(
    ("name", "rest"), [("ANNA", ""), ("MAN", " 2"), ("DR. MÜLLER", " (off)"), ("ИВАН", ""), ("Anna", "")]
)
def test_a_speaker_s_label_stands_apart(name, rest):
    assert units("a.srt", cues(f"- {name}{rest}: A dog", "runs.")) == ["[0]A dog[1] runs.", name]


@pytest.mark.parametrize(("said", "label"), [("MANN", "MANN"), ("MANN MANN", "MAN")])
def test_a_label_is_translated_but_not_padded(said, label):
    def stand_in(unit):
        return said if unit.text == "MAN" else shouting(unit)

    assert translate("a.srt", cues("MAN: A dog", "runs."), stand_in) == cues(f"{label}: A DOG", "RUNS.")
