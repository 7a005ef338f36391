import re
from unicodedata import normalize

import pytest

from nmt.text.conventions import LABELS, Conventions
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader

WORDS = "the", "a", "dog", "runs", "it", "call", "see", "4th"
READER = Reader(("en", "de"), Conventions(WORDS, ("der", "Hund", "er", "rufe", "siehe"), True, True))


def read(source, target):
    labels = {ord(character): label for character, label in LABELS.items()}
    return [
        tuple(side.text.translate(labels) for side in pair)
        for pair in read_pair(source, target, READER, TextOptions())
    ]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("The dog runs.", "Der Hund rennt.", [("the dog runs.", "der Hund rennt.")]),
        ("The <b>dog</b> runs.", "Der <b>Hund</b> rennt.", [("the dog runs.", "der Hund rennt.")]),
        (
            "Call %s and `f()` in 1999.",
            "Rufe 1999 `f()` und %s.",
            [("call ⟦1⟧ and ⟦2⟧ in ⟦#1⟧.", "rufe ⟦#1⟧ ⟦2⟧ und ⟦1⟧.")],
        ),
        ("See 1,000 dogs.", "Siehe 1.000 Hunde.", [("see ⟦#1⟧ dogs.", "siehe ⟦#1⟧ Hunde.")]),
        (
            "See 1,500 or 2,500.5.",
            "Siehe 2 500,5 oder 1500.",
            [("see ⟦#1⟧ or ⟦#2⟧.", "siehe ⟦#2⟧ oder ⟦#1⟧.")],
        ),
        ("See 1,000 dogs.", "Siehe tausend Hunde.", [("see 1,000 dogs.", "siehe tausend Hunde.")]),
        (
            "The dog runs on the 4th floor. It barks a lot.",
            "Der Hund rennt im 4. Stock. Er bellt oft.",
            [
                ("the dog runs on the 4th floor.", "der Hund rennt im 4. Stock."),
                ("it barks a lot.", "er bellt oft."),
            ],
        ),
        ("See Oslo and *size*.", "Siehe *size* und Oslo.", [("see ⟦1⟧ and ⟦2⟧.", "siehe ⟦2⟧ und ⟦1⟧.")]),
        ("See :ref:`a dog <x>`.", "Siehe :ref:`einen Hund <x>`.", [("see a dog.", "siehe einen Hund.")]),
        (
            '"The dog runs. It barks."',
            "„Der Hund rennt. Er bellt.“",
            [("the dog runs.", "der Hund rennt."), ("it barks.", "er bellt.")],
        ),
        (
            "The dog runs. It barks.",
            "Der Hund rennt und bellt.",
            [("the dog runs. it barks.", "der Hund rennt und bellt.")],
        ),
    ],
)
def test_both_sides_are_read_as_translating_reads_and_writes_them(source, target, expected):
    assert read(source, target) == expected


def test_the_quick_way_for_prose_changes_nothing(monkeypatch):
    inserts = [
        "’s",
        ":",
        "; it",
        " (a dog)",
        " – “a”",
        " Oslo",
        " 4th",
        " a/b",
        " f()",
        " aB",
        " .a",
        " %s",
        ". It",
    ]
    inserts += [
        " *a*",
        " <b>a</b>",
        " --a",
        " :a",
        " a.com",
        " 😀",
        "\u00a0a",
        " DOG",
        " . . . . .",
        " हिन्दी",
    ]
    lines = [f"The dog{insert} runs{end}" for insert in inserts for end in (".", ")")]
    lines += ["a) The dog runs.", "iv. The dog runs.", "“The dog runs.”", "THE DOG RUNS!"]
    pairs = [pair for line in lines for pair in [(line, line), ("The dog runs.", line), ("See 44.", line)]]
    quick = [read(*pair) for pair in pairs]
    monkeypatch.setattr("nmt.text.pairs.PROSE", re.compile("(?!)"))
    assert quick == [read(*pair) for pair in pairs]


def test_two_short_sentences_can_match_one():
    long = "The dog runs" + " very" * 20 + " far."
    pairs = read(
        f"It barks. It bites. {long}", "Er bellt und beißt. Der Hund rennt" + " sehr" * 20 + " weit."
    )
    assert [source for source, _ in pairs] == ["it barks. it bites.", "t" + long[1:]]


def test_a_long_table_is_matched_and_its_placeholders_take_turns():
    [(source, target)] = read("see" + " 100" * 20_000, "siehe" + " 100" * 20_000)
    assert source.split()[1:] == target.split()[1:] == ["⟦#1⟧", "⟦#2⟧", "⟦#3⟧", "⟦#4⟧"] * 5000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DIE STRASSE", "die Straße"),
        ("DIE STRAßE", "die Straße"),
        ("DIE NEBENGASSE", "die nebengasse"),
        ("Ο ΣΚΥΛΟΣ", "ο σκύλος"),
        (normalize("NFD", "Él ve a Ángel"), "él ve a Ángel"),
        (normalize("NFD", "İş"), "iş"),
    ],
)
def test_a_word_is_known_in_capitals_and_with_decomposed_accents(text, expected):
    words = "die", "Straße", "ο", "σκύλος", "él", "ve", "a", "Ángel", "iş"
    [pair] = read_pair(
        text, text, Reader(("de", "de"), Conventions(words, words, False, False)), TextOptions()
    )
    assert [normalize("NFC", side.text) for side in pair] == [expected, expected]
    assert pair.source.in_line((0, len(pair.source.text))) == (0, len(text))
