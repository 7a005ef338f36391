import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nmt
from nmt.base.lines import MAX_LINE_LENGTH
from tests.toy import tiny_settings, toy_pairs

ONE, EINS = "The man sees a red ball.", "Der Mann sieht einen roten Ball."
TWO, ZWEI = "The woman finds the key.", "Die Frau findet den Schlüssel."
seeded = settings(max_examples=120, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def translator(toy_model):
    return nmt.Translator.load(toy_model, threads=1)


def kinds(translation):
    return {warning.kind for warning in translation.warnings}


@pytest.mark.parametrize(
    "line", ["", "  \t", "\u200b\u00a0\u3164", "42", "%s: https://a.org", "<br/>", "* * *", "Да."]
)
def test_a_line_without_words_is_copied(translator, line):
    assert translator.translate(line).text == line


@pytest.mark.parametrize(
    "layout",
    [
        "{} {}",
        "   - {}  {} ",
        "2. {}\t{}",
        "{}\n\n{}",
        "<p>{}</p><p><b>{}</b></p>",
        "<i>{} {}</i> 👍🏽",
        "{}</b> <!-- x --><i>{} www.example.org",
    ],
)
def test_what_stands_around_sentences_stays(translator, layout):
    result = translator.translate(layout.format(ONE, TWO))
    assert (result.text, result.warnings) == (layout.format(EINS, ZWEI), [])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The man sees a <b>red</b> ball.", "Der Mann sieht einen <b>roten</b> Ball."),
        ("The man has <a id='1'>found</a> the key.", "Der Mann hat den Schlüssel <a id='1'>gefunden</a>."),
        ("<i>The <b>man</b></i> sees a red ball.", "<i>Der <b>Mann</b></i> sieht einen roten Ball."),
        ("The man <img/> sees a red 🎈 ball.", "Der Mann <img/> sieht einen roten 🎈 Ball."),
        ("The man sees a red ball 🎈.", "Der Mann sieht einen roten Ball 🎈."),
        (
            "The man sees a <b>red ball. The woman</b> finds the key.",
            "Der Mann sieht einen <b>roten Ball. Die Frau</b> findet den Schlüssel.",
        ),
    ],
)
def test_marks_follow_their_words(translator, source, expected):
    assert translator.translate(source).text == expected


def test_a_term_replaces_the_models_word(toy_model):
    terms = {"key": "Dietrich", "old man": "greis", "red": "grünen"}
    translator = nmt.Translator.load(toy_model, glossary=terms)
    for source, expected in [
        ("The woman has found the key.", "Die Frau hat den Dietrich gefunden."),
        ("The woman has found the <b>key</b>.", "Die Frau hat den <b>Dietrich</b> gefunden."),
        ("The old man sees a red ball.", "Der greis sieht einen grünen Ball."),
        ("The <b>old</b> man sees a ball.", "Der <b>greis</b> sieht einen Ball."),
        ("Key", "Dietrich"),
    ]:
        assert translator.translate(source).text == expected


def test_the_article_agrees_with_a_term_that_the_model_knows(toy_model):
    translator = nmt.Translator.load(toy_model, glossary={"suitcase": "Hut"})
    assert translator.translate("The man sees the suitcase.").text == "Der Mann sieht den Hut."


def test_300_sentences_give_300(translator):
    sources = [source for source, _ in toy_pairs(300, seed=5)]
    expected = [one.text for one in translator.translate_all(sources)]
    assert translator.translate(" ".join(sources)).text == " ".join(expected)


def test_splitting_can_be_turned_off(toy_model):
    assert len(nmt.Translator.load(toy_model, split=False).translate(f"{ONE} {TWO}").sentences) == 1


def test_a_long_sentence_is_cut_at_commas_and_flagged(translator):
    result = translator.translate(", ".join(["the woman finds the key"] * 200) + ".")
    assert "cut" in kinds(result)
    assert "".join(result.source_pieces).count("key") == 200
    assert all(one.source_pieces[-2] in ",." for one in result.sentences)


def test_a_line_past_the_limit_is_refused(translator):
    with pytest.raises(nmt.NmtError, match="limit"):
        translator.translate("a" * (MAX_LINE_LENGTH + 1))


def test_links_point_into_the_line_and_its_translation(translator):
    alignment = translator.translate(f"- {ONE} The <b>woman</b> has found the key.").alignment
    pairs = {(alignment.source_words[s], alignment.target_words[t]) for s, t in alignment.word_pairs}
    assert {("red", "roten"), ("woman", "Frau"), ("found", "gefunden")} <= pairs
    alignment = translator.translate("The man sees ``a b``.").alignment
    assert (
        alignment.source_words.index("``a b``"),
        alignment.target_words.index("``a b``"),
    ) in alignment.word_pairs


def test_a_plain_line_has_the_aligners_links(translator, toy_model):
    links = translator.translate(ONE).alignment
    assert links.to_dict() == nmt.Aligner.load(toy_model).align(ONE, EINS).to_dict()


@pytest.mark.parametrize("part", [200, 4000])
def test_a_line_is_the_same_alone_as_in_any_batch(translator, toy_model, monkeypatch, part):
    monkeypatch.setattr("nmt.backends.decoding.LEAST_PART", part)
    lines = [
        re.sub("ball|key", "%s", source).replace(" a ", " <b>a</b> ") for source, _ in toy_pairs(60, seed=6)
    ]
    together = nmt.Translator.load(toy_model, threads=3).translate_all(lines)
    assert [one.text for one in together] == [translator.translate(line).text for line in lines]


def test_each_of_the_n_best_keeps_its_promises(translator):
    found = translator.n_best(f"The man sees <b>%s</b>. {TWO}", 3)
    assert len(found) == 3 and all(one.text.count("<b>%s</b>") == 1 for one in found)


def test_without_attention_nothing_is_lost_and_the_guess_is_flagged(toy_corpus, tmp_path):
    nmt.train(tiny_settings(toy_corpus, {"model.decoder": "no-attention", "training.steps": 2}), tmp_path)
    result = nmt.Translator.load(tmp_path).translate("The <b>man</b> sees %s.")
    assert all(result.text.count(text) == 1 for text in ("<b>", "</b>", "%s")) and "placement" in kinds(
        result
    )
    with pytest.raises(nmt.NmtError, match="no attention"):
        nmt.Translator.load(tmp_path, glossary={"man": "Herr"})


PROTECTED = ["%(n)d", "{name}", "${x}", "https://a.org/b", "a@b.org", "2024-05-17", "👩‍👩‍👧", "Москва"]
WORDS = st.sampled_from(["The", "man", "sees", "a", "red", "ball", "key.", ",", "。", "-", "3"])
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=6)
SCRAPS = st.sampled_from(["<b>", "</b>", "<i>", "</i>", "<br>", "<x/>", "`", "%s", " ", "\t", "&nbsp;", "\0"])


@seeded
@given(st.lists(st.lists(WORDS | ANY_TEXT | SCRAPS, max_size=12).map("".join), max_size=3))
def test_any_text_gives_one_line_with_links_inside_it(translator, lines):
    lines = [line.replace("\n", "") for line in lines]
    results = list(translator.translate_all(lines, beam=2))
    assert len(results) == len(lines)
    for line, result in zip(lines, results, strict=True):
        assert "\n" not in result.text
        assert all(result.text.count(tag) == line.count(tag) for tag in ("<b>", "</b>", "<x/>"))
        assert all(result.alignment.source_words) and all(result.alignment.target_words)


@seeded
@given(st.lists(WORDS | ANY_TEXT | st.sampled_from(PROTECTED), max_size=14).map(" ".join))
def test_protected_text_comes_out_as_often_as_it_went_in(translator, line):
    text = translator.translate(line, beam=2).text
    assert [text.count(span) for span in PROTECTED] == [line.count(span) for span in PROTECTED]


def elements(children):
    names = st.sampled_from(["b", "i", "g"])
    content = st.lists(children, max_size=4).map(" ".join)
    return st.builds("<{0} id='>'>{1}</{0}>".format, names, content)


@seeded
@given(st.lists(st.recursive(WORDS | st.just("<x/>") | st.just("%s"), elements), max_size=6).map(" ".join))
def test_nesting_survives(translator, line):
    def shape(element):
        return element.tag, element.get("id"), sorted(map(shape, element), key=repr)

    before, after = (
        ElementTree.fromstring(f"<l>{text}</l>") for text in (line, translator.translate(line).text)
    )
    assert shape(after) == shape(before)


def test_tags_may_nest_deeper_than_python_recurses(translator):
    opening, closing = "<b>" * 1500, "</b>" * 1500
    text = translator.translate(f"The man sees a {opening}red{closing} ball.").text
    assert text == f"Der Mann sieht einen {opening}roten{closing} Ball."
