import pytest

from nmt.text.sentences import clause_spans, sentence_spans


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. Smith paid 3.5 dollars. ", "Did he? ", "Open os.Path now."]),
        ("de-AT", ["Er kam am 3. Oktober z. B. mit Prof. Li. ", "Gut."]),
        ("en", ["(It is open.) ", "Close it. ", "(Ask Li.) ", "Use (a, b, etc.) Python lists."]),
        ("ja", ["犬が走る。", "猫が寝る。"]),
        ("en", ["Dr. Smith sees the dog. "] * 300),
        ("zh", ["狗在跑。"] * 1500),
        ("en", ["and so on " * 700 + "it goes. ", "The end."]),
    ],
)
def test_sentences_are_found_across_windows(language, sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, language)] == sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["one two three;", " four, five six,", " seven eight"],
        ["one two three four", " five six"],
        ["x" * 20, "x" * 5],
        ["\0" * 30, "x"],
    ],
)
def test_a_long_sentence_is_cut_at_the_best_boundary(parts):
    text = "".join(parts)
    spans = clause_spans(text, (0, len(text)), 20, lambda start, end: end - start)
    assert [text[start:end] for start, end in spans] == parts
