import pytest

from nmt.text.casing import Casing, KnownWords, in_capitals, read_case, with_capital
from nmt.text.learning import learn_conventions
from nmt.text.punctuation import wanted_ending

COMMON = [
    "a",
    "the",
    "dog",
    "runs",
    "in",
    "with",
    "garden",
    "shirt",
    "bank",
    "back",
    "backs",
    "Paris",
    "TV",
    "I",
    "ılık",
]
KNOWN = KnownWords([*COMMON, *(f"rare{'x' * n}" for n in range(30))])


@pytest.mark.parametrize(
    ("text", "read", "shouted", "names"),
    [
        ("The dog runs in Paris.", "the dog runs in Paris.", [], []),
        ("THE DOG RUNS IN PARIS.", "the dog runs in Paris.", [], []),
        ("The Dog Runs in the Garden", "the dog runs in the garden", [], []),
        ("I run with a DOG on TV", "I run with a dog on TV", ["DOG"], []),
        (
            "Kevin runs with Rose Garden people",
            "Kevin runs with Rose garden people",
            [],
            ["Kevin", "Rose", "Garden"],
        ),
        ("Gardens with a dog", "gardens with a dog", [], []),
        ("ILIK", "ılık", [], []),
    ],
)
def test_words_are_read_as_the_corpus_writes_them(text, read, shouted, names):
    case = read_case(text, KNOWN)
    assert (case.text, case.capitalised, case.upper) == (read, True, text.isupper())
    assert [[text[a:b] for a, b in spans] for spans in (case.shouted, case.names)] == [shouted, names]


@pytest.mark.parametrize("name", ["Paris-Kevin", "Kevin-Paris", "I'Anson", "A. I. Kevin", "Dr. Kevin"])
def test_a_name_takes_in_the_parts_that_the_model_knows(name):
    text = f"the dog runs with {name}'s well-kept Oslo-based dog"
    assert [text[start:end] for start, end in read_case(text, KNOWN).names] == [name, "Oslo"]


def test_an_acronym_in_japanese_is_no_sentence_in_capitals():
    assert not read_case("これはNHKの番組です。", KNOWN).upper
    assert not read_case("猫和NASA！", KNOWN).upper


def test_capitals_follow_the_language():
    assert [in_capitals("bir iş", code) for code in ("tr", "en")] == ["BİR İŞ", "BIR IŞ"]
    assert (in_capitals("ο σκύλος", "el"), with_capital("ძაღლი", "ka")) == ("Ο ΣΚΥΛΟΣ", "ძაღლი")
    assert [with_capital(text, "es") for text in ("¿qué?", "iPhone", "3 perros")] == [
        "¿Qué?",
        "iPhone",
        "3 perros",
    ]


@pytest.mark.parametrize(
    ("source", "target", "ending"),
    [
        ("Water", "Wasser.", ""),
        ("Go?", "Geh.", "?"),
        ("Go?", "行く。", "？"),
        ("行く！", "Go.", "!"),
        ("Go.", "Geh.", None),
        ("Go?", "¿Ve?", None),
        ("Go", "Geh...", None),
        ("น้ำ", "Water.", None),
        ("Go...", "Geh.", "..."),
        ("Go…", "Geh.", "…"),
        ("Go?!", "行く。", "？！"),
        ("Go!", "Geh", "!"),
        ("Go.", "Geh", None),
        ("Go?", "ไป", None),
        ("أين؟", "Where.", "?"),
        ("Where?", "أين.", "؟"),
        ("Πού είναι;", "Where.", "?"),
        ("Where?", "Πού είναι.", ";"),
    ],
)
def test_a_full_stop_gives_way_to_the_sources_ending(source, target, ending):
    assert wanted_ending(source, target) == ending


@pytest.mark.parametrize("copied", [True, False])
def test_the_corpus_says_whether_names_and_emphasis_are_copied(copied):
    names = [f"{first}{vowel}rin" for first in "BDFGHK" for vowel in "aeiou"]
    pairs = [
        (
            f"The man and/or {name} set *{name.lower()}*.",
            f"Der Mann {name} *{name.lower()}*." if copied else "Муж.",
        )
        for name in names
    ]
    conventions = learn_conventions(pairs)
    assert (conventions.copies_names, conventions.copies_emphasis, "Barin" in conventions.source) == (
        copied,
        copied,
        not copied,
    )


def test_cherokee_is_not_shouting():
    assert read_case("ᎣᏏᏲ ᏂᎦᏓ.", KnownWords(["ᎣᏏᏲ"])) == Casing("ᎣᏏᏲ ᏂᎦᏓ.")
