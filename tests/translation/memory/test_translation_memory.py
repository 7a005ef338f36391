import json
import pickle
import subprocess
import sys

import pytest

import nmt
from nmt.base.cache_folder import cache_folder
from tests.toy import toy_pairs

BALL = "The man sees a red ball."


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model, threads=1)


@pytest.fixture
def memory(tmp_path):
    def write(*pairs, name="memory.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps({"en": en, "de": de}) + "\n" for en, de in pairs))
        return tmp_path / name

    return write


def test_an_identical_source_gives_its_translation_exactly(translator, memory):
    target = "„Schau“,\u00a0ein  <i>roter</i> Ball!"
    result = translator.translate(f"  {BALL}", memory=memory((BALL, target)))
    assert (result.text, result.match, result.confidence) == (f"  {target}", (BALL, target, 1), 1)
    assert result.alignment.target == result.text and result.attention.shape[0] == len(result.pieces) > 0
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.match, copy.confidence, copy.pieces) == (result.match, 1, result.pieces)
    assert translator.translate(BALL).match is None


def test_a_later_memory_wins_and_then_the_commonest_wording(translator, memory):
    first = memory((BALL, "Oft."), (BALL, "Oft."), (BALL, "Selten."))
    second = memory((BALL, "Zwei\nZeilen."), name="fixes.jsonl")
    texts = [translator.translate(BALL, memory=one).text for one in (first, [first, second], [second, first])]
    assert texts == ["Oft.", "Zwei Zeilen.", "Oft."]


def test_protected_text_is_exchanged(translator, memory):
    pairs = [
        ("Copy the `a` to `b` 2 times.", "Nach `b` kommt `a`, 2-mal."),
        ("The man sees `a`.", "Der Mann sieht `a`, ja `a`."),
    ]
    remembering = translator.remembering(memory(*pairs))
    result = remembering.translate("Copy the `b` to `c()` 1500 times.")
    assert (result.text, result.match) == ("Nach `c()` kommt `b`, 1500-mal.", (*pairs[0], 0.99))
    assert "`a`" not in remembering.translate("The man sees `z`.").text  # the second copy would have stayed


def test_sentences_match_inside_paragraphs_on_either_side(translator, memory):
    path = memory(("Open the door. Close it again.", "Mach die Tür auf. Mach sie wieder zu."))
    result = translator.translate(f"{BALL} Close it again.", memory=path)
    assert result.text == "Der Mann sieht einen roten Ball. Mach sie wieder zu."
    assert result.match == ("Close it again.", "Mach sie wieder zu.", round(15 / 39, 4))


SWAPPED = (
    f"{BALL} The woman finds the key.",
    "Die Frau findet den Schlüssel! Der Mann sieht einen roten Ball!",
)


def test_sentences_that_the_translator_swapped_are_matched_up(translator, memory):
    result = translator.translate(BALL, memory=memory(SWAPPED))
    assert (result.text, result.confidence) == ("Der Mann sieht einen roten Ball!", 1)


def test_they_are_also_matched_up_in_a_model_s_second_direction(directions_model, memory):
    translator = nmt.Translator.load(directions_model, source_lang="de", target_lang="en")
    path = memory((SWAPPED[0], SWAPPED[1].replace("!", ".")))
    result = translator.translate("Der Mann sieht einen roten Ball.", memory=path)
    assert (result.text, result.confidence) == (BALL, 1)


def test_without_a_word_model_the_memory_itself_must_bear_out_a_cut(attention_only_model, memory):
    translator = nmt.Translator.load(attention_only_model)
    alone = translator.remembering(memory(SWAPPED))
    assert alone.translate(BALL).match is None and alone.translate(SWAPPED[0]).text == SWAPPED[1]
    among_others = memory(SWAPPED, *toy_pairs(100))
    assert translator.translate(BALL, memory=among_others).text == "Der Mann sieht einen roten Ball!"


def test_a_line_that_is_partly_reused_has_links_and_pieces_for_all_of_it(translator, memory):
    result = translator.translate(
        SWAPPED[0], memory=memory(("The woman finds the key.", "Die Frau hat den Schlüssel."))
    )
    words = result.alignment
    pairs = {(words.source_words[link.source], words.target_words[link.target]) for link in words.links}
    assert pairs >= {("ball", "Ball"), ("key", "Schlüssel")} and result.pieces.count("</s>") == 2
    assert "Schlüssel" in result._repr_html_()


def test_a_cache_that_cannot_be_written_only_costs_time(translator, memory, monkeypatch, capsys):
    path = memory(("Hi", "Servus"))
    monkeypatch.setenv("NMT_CACHE", str(path))
    assert translator.translate("Hi", memory=path).text == "Servus"
    assert "is not kept" in capsys.readouterr().err


def test_tags_and_capitals_go_onto_the_remembered_words(translator, memory):
    remembering = translator.remembering(memory((BALL, "Der Herr sieht einen roten Ball.")))
    assert remembering.translate("The man sees a <b>red</b> ball.").text == (
        "Der Herr sieht einen <b>roten</b> Ball."
    )
    assert remembering.translate(BALL.upper()).text == "DER HERR SIEHT EINEN ROTEN BALL."


def test_a_near_match_is_never_passed_off_as_the_answer(translator, memory):
    pair = BALL, "Der Mann sieht einen roten Ball."
    result = translator.translate("The man sees a green ball.", memory=memory(pair))
    assert (result.text, result.match) == ("Der Mann sieht einen grünen Ball.", (*pair, round(6 / 7, 4)))
    assert result.confidence == pytest.approx(translator.translate(result.source).confidence, abs=0.02)


def test_a_near_match_decides_where_the_model_wavers(translator, memory):
    source = "We know that the man sees a zebra."
    first, second = (one.text for one in translator.n_best(source, 2))
    path = memory((source.replace("We know", "I think"), second.replace("Wir wissen", "Ich glaube")))
    assert translator.translate(source, memory=path).text == second != first


def test_the_index_follows_the_content_and_outlives_damage(translator, memory):
    folder = cache_folder() / "memories"
    before = set(folder.glob("*.safetensors"))
    assert translator.translate("Hi", memory=memory(("Hi", "Servus"))).text == "Servus"
    [index] = set(folder.glob("*.safetensors")) - before
    index.write_bytes(index.read_bytes()[:-1] + b"?")
    assert translator.translate("Hi", memory=memory(("Hi", "Servus"), name="moved.jsonl")).text == "Servus"
    assert set(folder.glob("*.safetensors")) - before == {index}
    assert translator.translate("Hi", memory=memory(("Hi", "Moin"))).text == "Moin"
    assert translator.translate(BALL, memory=memory(("Hi", ""))).match is None


def test_json_and_the_table_and_the_guard(command, taught_model, memory):
    path = memory((BALL, "Da sieht ein Mann den Ball."))
    out = command("translate", taught_model, "--json", "--memory", path, stdin=f"{BALL}\nHats\n".encode()).out
    hit, miss = map(json.loads, out.splitlines())
    assert hit["match"] == {"source": BALL, "target": hit["text"], "likeness": 1}
    assert miss["match"] is None and 0 < miss["confidence"] < hit["confidence"] == 1

    arguments = "evaluate", taught_model, "--test", path, "--memory", path
    band = json.loads(command(*arguments, "--json").out)["by_likeness"][0]
    assert (band["likeness"], band["lines"]) == ("identical", 1)
    assert band["bleu"]["both"] == band["bleu"]["match"] == pytest.approx(100) and band["bleu"]["model"] < 50
    assert command(*arguments).out.splitlines()[4].endswith("Lines  Source   Match  Model    Both")

    for given in path, path.parent:
        refused = command("translate", taught_model, "--memory", given, "-o", path, stdin=b"Hats\n")
        assert refused.status == 2 and "also an input" in refused.err


def test_a_memory_needs_no_training_library(taught_model, memory):
    script = (
        f"import nmt, sys; t = nmt.Translator.load({str(taught_model)!r}); t.translate('A hat.');"
        "assert not any('memory' in name for name in sys.modules if name[:4] == 'nmt.');"
        f"t.translate('A red hat.', memory={str(memory(('A hat.', 'Ein Hut.')))!r}).confidence;"
        "assert not {'torch', 'pyarrow', 'datasets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
