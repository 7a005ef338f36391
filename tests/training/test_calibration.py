import shutil

import numpy as np
import pytest

import nmt
from nmt.search.search_options import SearchOptions
from nmt.store.folder import save_calibration
from nmt.training.final_evaluation import fit_calibration


def test_an_uncalibrated_confidence_is_the_mean_probability(taught_model):
    translator, source = nmt.Translator.load(taught_model), "The man sees a red ball."
    expected = np.exp(translator.translate(source, length_penalty=1).score)
    assert translator.translate(source, length_penalty=0.5).confidence == pytest.approx(expected, abs=1e-4)


def test_the_weights_of_an_earlier_release_are_passed_over(taught_model, tmp_path):
    folder, source = shutil.copytree(taught_model, tmp_path / "model"), "The man sees a red ball."
    save_calibration(folder, {"probability": 0.1, "coverage": 0.1, "scatter": -1, "unseen": 0, "constant": 0})
    old, bare = (nmt.Translator.load(one).translate(source).confidence for one in (folder, taught_model))
    assert old == bare


def test_a_word_that_is_left_or_repeated_is_doubted_but_protected_text_is_not(taught_model):
    translator = nmt.Translator.load(taught_model)
    for left in "Retry", "<b>Retry</b>…":
        assert (result := translator.translate(left)).text == left and result.confidence < 0.5
    for kept in "https://example.org/retry", "`retry`", "%d", "HTML":
        assert translator.translate(kept).confidence == 1
    [[found]] = translator.search(["The man sees a red ball."], SearchOptions())
    twice = found._replace(sentences=[found.sentences[0]._replace(own_text="Lehrer der Lehrer")])
    assert translator.confidence(twice) < 0.7 * translator.confidence(found)


def test_a_word_that_two_languages_without_case_share_is_not_untranslated(taught_model):
    translator = nmt.Translator.load(taught_model)
    [[found]] = translator.search(["The man sees a red ball."], SearchOptions())
    same = found._replace(source="भारत सरकार", text="भारत सरकार")
    unlisted = translator.confidence(same)
    object.__setattr__(translator.model.reader.conventions, "target_list", "सरकार\nभारत")
    assert translator.confidence(same) == translator.confidence(found) > unlisted + 0.2


def test_a_calibrated_confidence_foretells_chrf(taught_model, tmp_path):
    folder = shutil.copytree(taught_model, tmp_path / "model")
    good = (folder / "toy.en").read_text().splitlines()[:40]
    sources = good + [" ".join(reversed(line.lower().split())) + " zebra" for line in good]
    translator = nmt.Translator.load(folder)
    found = [best for [best] in translator.search(sources, SearchOptions())]
    references = [one.text for one in found[:40]] + ["#"] * 40  # chrF 100, and 0
    assert fit_calibration(translator.model, found[:40], references[:40]) is None
    save_calibration(folder, fit_calibration(translator.model, found, references))
    confidences = [one.confidence for one in nmt.Translator.load(folder).translate_all(sources)]
    assert np.mean(confidences[:40]) > 0.9 and np.mean(confidences[40:]) < 0.1

    (folder / "confidence.json").write_text('{"probability": "high"}')
    with pytest.raises(nmt.NmtError, match=r"confidence\.json is damaged"):
        nmt.Translator.load(folder)
