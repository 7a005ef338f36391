from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmt
from nmt.text.conventions import SPECIAL
from tests.toy import toy_pairs
from tests.translation.test_documents import ANY_TEXT, PROTECTED, SCRAPS, WORDS, seeded


@pytest.fixture(scope="module")
def taught(taught_model):
    return nmt.Translator.load(taught_model, threads=1)


@pytest.fixture(scope="module", params=["older_toy_model", "taught_model"])
def either(request):
    return nmt.Translator.load(request.getfixturevalue(request.param), threads=1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("THE MAN SEES A RED BALL.", "DER MANN SIEHT EINEN ROTEN BALL."),
        ("The Man Sees A Red Ball.", "Der Mann sieht einen roten Ball."),
        ("The man sees a RED ball.", "Der Mann sieht einen ROTEN Ball."),
        ("The man sees a red\u00a0ball.", "Der Mann sieht einen roten Ball."),
        ("“The man sees a red ball.”", "“Der Mann sieht einen roten Ball.”"),
        ("(The man sees a red ball?)", "(Der Mann sieht einen roten Ball?)"),
        ('"The man sees a red ball".', '"Der Mann sieht einen roten Ball".'),
        ("The man sees a red ball...", "Der Mann sieht einen roten Ball..."),
        ("The man sees a red ball", "Der Mann sieht einen roten Ball"),
        (
            "The man sees a [red](https://a.org/b) ball.",
            "Der Mann sieht einen [roten](https://a.org/b) Ball.",
        ),
        ("The man sees a _red_ ball.", "Der Mann sieht einen _roten_ Ball."),
        ("The man sees a :ref:`red <x>` ball.", "Der Mann sieht einen :ref:`roten <x>` Ball."),
        ("The m&#97;n sees a red ball.", "Der M&#97;nn sieht einen roten B&#97;ll."),
        ("{\\an8}The man sees a red ball.", "{\\an8}Der Mann sieht einen roten Ball."),
    ],
)
def test_what_needs_no_training_works_in_both_formats(either, source, expected):
    assert either.translate(source).text == expected


@pytest.mark.parametrize(
    "word",
    [
        *("Kevin", "BBC", "iPhone", "XK-42", "12B", "5kg", "3 km", "notes.txt", "{name}", "read_line()"),
        *("6842e3c", "4a", "src/main", ":name", "%name%", "%<n>d", "__x__", "$$5", "______"),
    ],
)
def test_a_name_or_a_code_takes_the_place_of_a_word(taught, word):
    result = taught.translate(f"The {word} has found the key.")
    assert (result.text.split(" ", 1)[1], result.warnings) == (f"{word} hat den Schlüssel gefunden.", [])


def test_a_quantity_gets_the_marks_of_the_target_language(taught, taught_model, tmp_path):
    assert "1.500,5" in taught.translate("The 1,500.5 has found the key.").text.split()
    memory = tmp_path / "memory.tsv"
    memory.write_text("The 1,500 sees 2,500 keys.\tGut 1500 sehen 2 500 Schlüssel.\n", encoding="utf-8")
    remembering = nmt.Translator.load(taught_model, memory=memory, threads=1)
    assert remembering.translate("The 1,500 sees 7,250 keys.").text == "Gut 1500 sehen 7.250 Schlüssel."


def test_an_entity_is_a_letter_of_its_word(taught):
    assert taught.translate("The Z&uuml;rich has found the key.").text.split()[1] == "Z&uuml;rich"
    assert taught.translate("THE M&#65;N SEES A RED BALL.").text == "DER M&#65;NN SIEHT EINEN ROTEN B&#65;LL."


def test_a_sentence_is_no_longer_in_capitals(taught):
    longest = max((source for source, _ in toy_pairs(200)), key=len)
    plain, shouted = taught.translate(longest), taught.translate(longest.upper())
    assert (shouted.source_pieces, shouted.warnings) == (plain.source_pieces, plain.warnings)


def test_one_word_gives_one_word(taught):
    assert [taught.translate(word).text for word in ("King", "key")] == ["König", "Schlüssel"]


def test_an_unseen_word_is_not_taken_for_a_similar_one(taught):
    result = taught.translate("The man has fiend the kay.")
    assert "".join(result.source_pieces).startswith("themanhasfiendthekay")


def test_spelling_is_no_class_to_unprotect(taught):
    with pytest.raises(nmt.NmtError, match="no class 'spelling'"):
        taught.translate("The man", unprotect="spelling")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1,500", "1.500"),
        ("3.5", "3.5"),
        ("- 1,500.5 kg (2.5%)", "- 1.500,5 kg (2,5%)"),
        ("| 1,500 | King | 3.5 | $2,000 |", "| 1.500 | König | 3.5 | $2.000 |"),
        ("<td><b>1,500</b></td><td>King</td>", "<td><b>1.500</b></td><td>König</td>"),
    ],
)
def test_a_quantity_with_no_word_beside_it_is_written_as_the_target_does(taught, line, expected):
    result = taught.translate(line)
    assert (result.text, result.warnings) == (expected, [])
    assert result.alignment.target_words == ["König"] * ("King" in line)


def test_a_term_is_inflected_only_where_the_user_allows_it(taught_model):
    texts = [
        nmt.Translator.load(taught_model, glossary={"red": "rote"}, inflect=inflect)
        .translate("The man sees a red ball.")
        .text
        for inflect in (False, True)
    ]
    assert texts == ["Der Mann sieht einen rote Ball.", "Der Mann sieht einen roten Ball."]


def test_a_given_target_is_read_as_if_the_model_had_written_it(either):
    subject = "{name}" if either.reader.is_taught else "man"  # format 1 writes nonsense for a stand-in
    own = either.translate(f"The {subject} sees a <b>red</b> ball. The woman finds the key.")
    mine, given = either.inspect(own.source), either.inspect(own.source, own.text)
    assert (given.target.ids, given.target.words, given.source.spans) == (
        mine.target.ids,
        mine.target.words,
        mine.source.spans,
    )
    np.testing.assert_allclose(given.probabilities, mine.probabilities)
    logs = sum(np.log(sentence.probabilities).sum() for sentence in mine.sentences)
    assert either.score(own.source, own.text).log_probability == pytest.approx(logs, abs=1e-3)
    links = nmt.Aligner(either.decoding).align(own.source, own.text)
    assert ("red", "roten") in {(links.source_words[s], links.target_words[t]) for s, t in links.word_pairs}
    assert "b" not in links.source_words


MORE = st.sampled_from(
    [*PROTECTED, *SPECIAL[::4], "Oslo", "KEY", "*", "_", "(", '"', "&#39;", "fuond", "İ", "ß"]
)


@seeded
@given(st.lists(WORDS | ANY_TEXT | SCRAPS | MORE, max_size=14), st.sampled_from(["", " "]), st.booleans())
def test_no_placeholder_leaks_and_nothing_protected_is_lost(taught, words, gap, with_terms):
    line = gap.join(words).replace("\n", "")
    translator = nmt.Translator(taught.decoding, replace(taught.text, inflect=with_terms))
    for result in translator.n_best(line, 2, glossary={"key": "Hut"} if with_terms else None):
        kept = [*SPECIAL, "<b>", "</b>", *PROTECTED[:2]]
        assert [result.text.count(span) for span in kept] == [line.count(span) for span in kept]
        assert all(result.alignment.source_words) and all(result.alignment.target_words)
    if line.strip():
        assert translator.score(line, line).pieces >= 1
        assert all(nmt.Aligner(taught.decoding).align(line, line).source_words)
