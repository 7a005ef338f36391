from functools import partial

import pytest

from nmt.alignment.word_model.units import Numbering, TokenCutter, number_tokens
from nmt.text.words import word_spans

TEXTS = [
    "Don't  stop, 3.5!",
    "",
    " ",
    "\ta\xa0b\x1cc\nd ",
    "東京のタワー 🐕\u200b x",
    "stop a\u0308 \u0308",
    "stop",
]


@pytest.mark.parametrize("tokenized", [False, True])
def test_cutting_in_bulk_equals_cutting_each_text(tokenized):
    numbers = Numbering()
    tokens, expected = number_tokens(TEXTS, numbers), [word_spans(text, tokenized) for text in TEXTS]
    cutter = TokenCutter(numbers, partial(word_spans, tokenized=tokenized))
    assert list(cutter.spans(tokens).as_lists()) == expected
    parts = [text[start:end] for text, spans in zip(TEXTS, expected, strict=True) for start, end in spans]
    assert [list(cutter.parts)[number] for number in cutter.ids(tokens).ids] == parts
