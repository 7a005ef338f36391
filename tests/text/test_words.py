import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt.text.words import word_spans


def words(text, tokenized=False):
    return [text[start:end] for start, end in word_spans(text, tokenized)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said: "run, dog!"', 'He said : " run , dog ! "'),
        ("Don't pay $1,000.50 for a T-Shirt...", "Don't pay $ 1,000.50 for a T-Shirt ..."),
        ("the dogs' bowls - empty", "the dogs ' bowls - empty"),
        ("我有2只狗。", "我 有 2 只 狗 。"),
        ("彼はコーヒーをCafeで飲みました。", "彼 は コーヒー を Cafe で 飲 みました 。"),
        ("나는 개를 좋아해요.", "나는 개를 좋아해요 ."),
        ("कुत्ता दौड़ता है।", "कुत्ता दौड़ता है ।"),
        ("می\u200cروم، خانه", "می\u200cروم ، خانه"),
        ("cafe\u0301\u00a0ok👩\u200d👩\u200d👧", "cafe\u0301 ok 👩\u200d👩\u200d👧"),
        (" \t", ""),
    ],
)
def test_words_of_raw_text(text, expected):
    assert words(text) == expected.split()


def test_tokenized_text_is_cut_at_spaces_only():
    assert words(" hon. members\t, 京都 ", tokenized=True) == ["hon.", "members", ",", "京都"]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_every_visible_character_is_in_exactly_one_word(text):
    assert "".join("".join(words(text)).split()) == "".join(text.split())
