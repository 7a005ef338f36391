import itertools
import json
import pickle
import shutil

import numpy as np
import pytest

import nmt
from nmt.search.search_options import SearchOptions
from nmt.store.folder import load_model, save_model
from nmt.text.source import Cut
from nmt.translation.translated_unit import join
from tests.toy import toy_pairs

SOURCE, TARGET = toy_pairs(1, seed=31)[0]


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model, device="cpu", precision="float32")


def test_inspection_shows_the_translation_and_its_attention(translator):
    translation, inspection = translator.translate(SOURCE), translator.inspect(SOURCE)
    assert (inspection.target.text, inspection.target.labels) == (translation.text, translation.pieces)
    np.testing.assert_allclose(inspection.attention, translation.attention, atol=1e-5)
    assert np.log(inspection.probabilities).mean() == pytest.approx(translation.score, abs=1e-4)


def test_inspection_follows_a_given_target(translator):
    inspection = translator.inspect(SOURCE, "Etwas ganz anderes")
    assert inspection.target.text == "Etwas ganz anderes"
    softmax = np.exp(inspection.scores) / np.exp(inspection.scores).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(softmax, inspection.attention, atol=1e-5)


def test_the_tuned_path_agrees_with_the_plain_one(translator, taught_model):
    sources = [source for source, _ in toy_pairs(50, seed=32)]
    pairs = zip(
        translator.translate_all(sources),
        nmt.Translator.load(taught_model).translate_all(sources),
        strict=True,
    )
    assert sum(plain.text == tuned.text for plain, tuned in pairs) >= 47


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_a_loop_is_broken_and_still_warned_of(toy_model, tmp_path, precision):
    folder = shutil.copytree(toy_model, tmp_path / "stammering")
    stored = load_model(folder)
    stored.weights["output_bias"][stored.tokenizer.encode(["König"])[0][0]] += 30
    save_model(folder, stored.settings, stored.corpus, stored.tokenizer, stored.weights, None)
    translator = nmt.Translator.load(folder, precision=precision)
    result = translator.translate("The king finds a ball.", beam=1)
    runs = [tuple(result.pieces[first : first + 4]) for first in range(len(result.pieces) - 3)]
    assert len(runs) == len(set(runs)) > 4
    assert "repetition" in [warning.kind for warning in result.warnings]
    assert translator.inspect(result.source, beam=1).target.text == result.text


def test_an_endless_input_streams(toy_model):
    translator = nmt.Translator.load(toy_model)
    assert (
        next(translator.translate_all(itertools.repeat(SOURCE), beam=1)).text
        == translator.translate(SOURCE, beam=1).text
    )


def test_every_public_name_exists():
    assert all(getattr(nmt, name).__name__ == name for name in nmt.__all__)


def test_results_show_themselves_in_a_notebook(translator):
    translation = translator.translate("The king finds a ball.")
    for result in translation, translation.alignment, translator.inspect(translation.source):
        assert "König" in result._repr_html_()
    assert translator.translate(" ")._repr_html_() is None


def test_the_models_own_length_penalty_is_the_default(toy_model, tmp_path):
    config = json.loads((shutil.copytree(toy_model, tmp_path / "m") / "config.json").read_text())
    config["settings"]["search"] = {"length_penalty": 0}
    (tmp_path / "m" / "config.json").write_text(json.dumps(config))
    translator = nmt.Translator.load(tmp_path / "m")
    own, mean = (translator.translate("I see a ball.", beam=1, length_penalty=one) for one in (None, 1))
    assert own.score == pytest.approx(mean.score * len(mean.pieces))


def test_a_pickled_translation_is_small_and_whole(translator):
    result = translator.translate("The king finds a <b>ball</b>. The dog sleeps.")
    copy = pickle.loads(data := pickle.dumps(result))
    assert len(data) < 5000
    assert (copy.text, copy.pieces, copy.alignment) == (result.text, result.pieces, result.alignment)


def test_the_pipeline_gives_values_that_nothing_changes(translator):
    [[found]] = translator.search(["The king finds a <b>ball</b>. The dog sleeps."], SearchOptions())
    before = pickle.dumps(found)
    [[result]] = translator.describe([[found]])
    assert result.alignment.links and result.confidence and result._repr_html_()
    assert pickle.dumps(found) == before and len(before) < 8000


def test_placeholders_that_the_model_swapped_are_put_back_with_a_warning(translator):
    [[found]] = translator.search(["The man sees %s with the %.2f."], SearchOptions())
    [swapped] = join("The man sees %.2f with the %s.", [found.sentences], "de", Cut([]))
    assert swapped.text == found.text.replace("%.2f", "%d").replace("%s", "%.2f").replace("%d", "%s")
    assert swapped.warnings[-1].kind == "placement"
    [[result]] = translator.describe([[swapped]])
    assert [word for word in result.alignment.target_words if "%" in word] == ["%.2f", "%s"]
    assert translator.inspection(swapped).target.text == swapped.text


def test_a_call_can_have_its_own_glossary_and_protection(toy_model):
    translator, line = nmt.Translator.load(toy_model, glossary={"key": "Dietrich"}), "The king finds the key."
    assert translator.translate(line, glossary={"key": "Hut"}).text == "Der König findet den Hut."
    assert "king" in next(translator.translate_all([line], protect="ki.g")).text
    assert translator.translate(line).text == "Der König findet den Dietrich."


def test_inspecting_takes_the_way_of_translating(toy_model):
    translator, line = (
        nmt.Translator.load(toy_model, glossary={"key": "Dietrich"}),
        "A <b>king</b> finds the key.",
    )
    assert translator.inspect(line).target.text == translator.translate(line).text
    assert translator.inspect("42").target.text == "42"


def test_a_backwards_glossary_is_noticed(translator, capsys):
    list(translator.translate_all(["The king finds the key."], glossary={"Schlüssel": "key"}))
    assert "backwards" in capsys.readouterr().err


def test_public_names_have_docstrings():
    for name in nmt.__all__:
        members = (
            vars(getattr(nmt, name))
            if name not in ("Settings", "TranslationData", "TranslationModule")
            else {}
        )
        public = [one for key, one in members.items() if key[0] != "_" and hasattr(one, "__get__")]
        assert all(one.__doc__ for one in [getattr(nmt, name), *public]), name
