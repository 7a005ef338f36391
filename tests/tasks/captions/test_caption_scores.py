import math

import pytest

from nmt.tasks.captions.caption_scores import caption_bleu, caption_words, cider_d


def test_words_lose_case_and_punctuation():
    assert caption_words('A man\'s T-shirt , "red".') == ["a", "man's", "t-shirt", "red"]


def test_bleu_clips_by_any_reference_and_takes_the_nearest_length():
    captions = ["A a dog runs fast.", "two cats sit here"]
    references = [["a dog runs fast today now"], ["two cats", "cats sit here", "one two three four five six"]]
    # 4 + 4 of 9 words, 3 + 3 of 7 pairs, 2 + 1 of 5 triples and 1 + 0 of 3; the nearest lengths are 6 and 3.
    precisions = [8 / 9, 6 / 7, 3 / 5, 1 / 3]
    expected = [100 * math.prod(precisions[:n]) ** (1 / n) for n in (1, 2, 3, 4)]
    assert caption_bleu(captions, references) == pytest.approx(expected)


def test_short_captions_pay_the_brevity_penalty():
    assert caption_bleu(["a b c d"], [["a b c d e f"]]) == pytest.approx([100 * math.exp(1 - 6 / 4)] * 4)


def test_cider_d_worked_by_hand():
    references = [["a dog"], ["a cat"]]
    # "a" is in every image, and weighs nothing. Orders 3 and 4 are empty.
    assert cider_d(["a dog", "a cat"], references) == pytest.approx(1000 * 2 / 4)
    # A doubled word is clipped to half, its pair is unknown, and the other caption is one word short.
    assert cider_d(["dog dog", "cat"], references) == pytest.approx(1000 * (0.5 + math.exp(-1 / 72)) / 4 / 2)
