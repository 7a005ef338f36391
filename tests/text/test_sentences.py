import pytest

from nmt.text.casing import KnownWords
from nmt.text.segments import clause_spans, sentence_spans

KNOWN = KnownWords(["dann", "der", "mal", "Mal", "Stock", *map(str, range(500)), "Der", "große"])


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. Smith paid 3.5 dollars. ", "Did he? ", "Open os.Path now."]),
        ("de-AT", ["Er kam am 3. Oktober z. B. mit Prof. Li. ", "Gut."]),
        ("en", ["(It is open.) ", "Close it. ", "(Ask Li.) ", "Use (a, b, etc.) Python lists."]),
        ("de", ["Sie wohnt im 4. Stock. ", "Zum 2. Mal kam der 3. Große Preis am 3. 5. 2020 an."]),
        ("de", ["Es sind 4. ", "Dann sind es 5. ", "Der Krieg begann 1914. ", "Kinder flohen."]),
        ("tr", ["O 4. katta ve II. Dünya Savaşı bitti. ", "Evet."]),
        ("hu", ["A 2. Magyar Hadsereg 1943. január 5. napján."]),
        ("pl", ["Mieszka na 3. piętrze. ", "Ma lat 5. ", "Lubi psy."]),
        ("xx", ["To je 1990. godine."]),
        ("en", ["He is 4. ", "Kim is 5."]),
        ("ja", ["犬が走る。", "猫が寝る。"]),
        ("en", ["Dr. Smith sees the dog. "] * 300),
        ("zh", ["狗在跑。"] * 1500),
        ("en", ["and so on " * 700 + "it goes. ", "The end."]),
    ],
)
def test_sentences_are_found_across_windows(language, sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, language, KNOWN)] == sentences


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
