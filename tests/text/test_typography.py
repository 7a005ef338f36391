from dataclasses import replace

import pytest

import nmt
from nmt.text.conventions import Conventions
from nmt.text.learning import learn_conventions
from nmt.text.options import TextOptions
from nmt.text.pairs import training_sentences
from nmt.text.reader import Reader
from nmt.text.typography import learn_typography, typeset
from nmt.text.unit import replaced

# In these tests ~ is a no-break space, and ^ a narrow one.
SPACES = str.maketrans("~^", "\u00a0\u202f")
LINES = ["L’un dit~: «~oui~»^; l’autre^? Non^!".translate(SPACES)] * 10 + ['L\'un dit : "oui".'] * 3
FRENCH = learn_typography(LINES)


def set_by(typography, text, language="fr", kept=()):
    return replaced(text, typeset(text, kept, typography, language))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('Quoi ? C\'est "ça": non ; oui!', "Quoi^? C’est «~ça~»~: non^; oui^!"),
        ('Il dit «truc » et « chose".', "Il dit «~truc~» et «~chose~»."),
        ("<b>Note:</b> l'<i>objet</i> (vraiment?!)", "<b>Note~:</b> l’<i>objet</i> (vraiment^?!)"),
        *((same, same) for same in ("à 12:30 (?) :-) 3 : 1", 'size="5" et f("x")', 'un disque de 5" ici')),
        *((same, same) for same in ("le mot 'un' ici", '"un “mot” ici"')),
    ],
)
def test_text_is_set_by_the_commonest_habit(written, expected):
    assert set_by(FRENCH, written) == expected.translate(SPACES)
    assert not typeset(expected.translate(SPACES), (), FRENCH, "fr")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"Oui," dit-il , et "non", dit-elle.', "«~Oui~», dit-il, et «~non~», dit-elle."),
        ("« Oui, » dit-il, « non »", "«~Oui~», dit-il, «~non~»"),
        ('le signe "," vaut 1,5 et `a ,`', "le signe «~,~» vaut 1,5 et `a ,`"),
    ],
)
def test_a_comma_stands_where_the_corpus_has_it(written, expected):
    habits = learn_typography(["«~Oui~», dit-il.".translate(SPACES)] * 10)
    assert set_by(habits, written, kept=["`a ,`"]) == expected.translate(SPACES)


def test_a_comma_stays_inside_a_quotation_if_the_corpus_has_it_there():
    assert not typeset('"Yes," he said', (), learn_typography(['"No," she said.'] * 10), "en")


def test_a_corpus_of_plain_marks_gets_plain_marks():
    plain = learn_typography(['It\'s "so": yes?'] * 10)
    assert set_by(plain, "It’s « so » : no ?", "en") == 'It\'s "so": no?'


@pytest.mark.parametrize(
    ("language", "expected"),
    [("de-AT", "„a“"), ("pl", "„a”"), ("pt_PT", "«a»"), ("jpn", "「a」"), ("xx", "“a”")],
)
def test_cldr_has_the_quotation_marks_where_the_corpus_is_silent(language, expected):
    assert set_by(learn_typography(LINES[:2]), '"a" l\'b : c', language) == f"{expected} l'b : c"


def test_the_habit_is_stored_and_training_reads_one_apostrophe():
    conventions = learn_conventions(("One says yes.", line) for line in LINES)
    assert Conventions.from_bytes(conventions.to_bytes()).typography == FRENCH
    assert conventions.extended(learn_conventions([("Yes.", "Oui.")])).typography == FRENCH
    reader = Reader(("en", "fr"), conventions)
    assert training_sentences(reader, TextOptions(), [("the one", "l’un")]) == [[("the one", "l'un")]]


def test_a_translation_is_set_but_not_its_protected_text_and_its_links_follow(taught_model):
    translator = nmt.Translator.load(taught_model, threads=1, glossary={"ball": "l'Ball"})
    line = 'The man sees a red ball?\t"The man sees the `a: "b"`!"'
    old = translator.translate(line).text
    assert old.startswith("Der Mann sieht einen roten l'Ball?\t\"Der Mann") and '`a: "b"`' in old
    translator.reader.conventions = replace(translator.reader.conventions, typography=FRENCH)
    found = translator.translate(line)
    assert found.text == old.replace('?\t"', "^?\t«~").replace('!"', "^!~»").translate(SPACES)
    words = [found.text[start:end] for start, end in found.alignment.target_spans]
    assert words[5:8] + words[-1:] == ["l'Ball", "Der", "Mann", '`a: "b"`']
