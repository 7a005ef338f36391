import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nmt
from tests.toy import tiny_settings, toy_pairs, write_corpus

SOURCE, TARGET = toy_pairs(1, seed=3)[0]


@pytest.fixture(scope="module")
def partner(toy_model, toy_corpus, tmp_path_factory):
    """Barely trained, of another shape, and on another corpus."""
    folder = tmp_path_factory.mktemp("partner") / "model"
    overrides = {"training.steps": 2, "model.decoder": "no-attention", "model.decoder_cell": "lstm"}
    nmt.train(tiny_settings(toy_corpus, overrides), folder, tokenizer_from=toy_model)
    return folder


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("auto", 0.05)])
def test_the_search_scores_the_mean_probability_and_has_the_attention_that_there_is(
    toy_model, partner, precision, tolerance
):
    both = nmt.Translator.load([partner, toy_model], precision=precision)
    found = both.translate(SOURCE)
    assert found.score == pytest.approx(both.score(SOURCE, found.text).per_piece, abs=tolerance)
    alone = nmt.Translator.load(toy_model).inspect(SOURCE, found.text)
    np.testing.assert_allclose(found.attention, alone.attention, atol=2 * tolerance)
    # The partner knows next to nothing, so it halves each probability.
    np.testing.assert_allclose(
        both.inspect(SOURCE, found.text).probabilities, alone.probabilities / 2, atol=0.02
    )


def test_a_model_with_itself_is_that_model(command, toy_model, tmp_path):
    alone, twice = (nmt.Translator.load(one, precision="float32") for one in (toy_model, [toy_model] * 2))
    np.testing.assert_allclose(twice.inspect(SOURCE).attention, alone.inspect(SOURCE).attention, atol=1e-6)
    assert twice.translate(SOURCE).score == pytest.approx(alone.translate(SOURCE).score, abs=1e-5)
    line = f"<b>{SOURCE}</b> See https://example.org/a".encode()
    results = [
        command("translate", model, stdin=line).out for model in (toy_model, f"{toy_model},{toy_model}")
    ]
    assert results[0] == results[1] and "https://example.org/a" in results[0]
    assert command("plot", f"{toy_model},{toy_model}", SOURCE, "-o", tmp_path / "a.json").status == 0


def test_models_that_cannot_be_combined_are_refused_with_the_reason(command, toy_model, toy_corpus, tmp_path):
    fixtures = Path(__file__).parents[1] / "fixtures"
    french = shutil.copytree(toy_model, tmp_path / "en,fr")
    (french / "config.json").write_text((french / "config.json").read_text().replace('"de"', '"fr"'))
    assert nmt.Translator.load(french).target_lang == "fr"
    reasons = {french: "the other en to fr", fixtures / "format-1": "tokenizers differ"}
    for other, reason in (reasons | {fixtures / "format-1-caption": "model for nmt caption"}).items():
        with pytest.raises(nmt.NmtError, match=reason):
            nmt.Translator.load([toy_model, other])
    flags = "--init-from", fixtures / "format-1", "--tokenizer-from", toy_model
    result = command("train", "--train", toy_corpus, "--out", tmp_path / "out", *flags)
    assert result.status == 2 and "another tokenizer" in result.err


def test_each_pair_gets_its_log_probability_on_its_own_line(command, toy_model, tmp_path):
    pairs = [(SOURCE, TARGET), (SOURCE, " ".join(TARGET.split()[::-1])), (SOURCE, ""), ("a " * 2000, TARGET)]
    corpus = write_corpus(tmp_path / "pairs", pairs)
    result = command("score", toy_model, "--pairs", corpus)
    right, scrambled, empty, too_long = map(float, result.out.splitlines())
    inspect = nmt.Translator.load(toy_model).inspect
    expected = [np.log(inspect(*pair).probabilities).sum() for pair in pairs[:2]]
    assert [right, scrambled] == pytest.approx(expected, abs=1e-3)
    assert right > max(scrambled, empty) > too_long == -np.inf and "Pair 4" in result.err
    objects = list(map(json.loads, command("score", toy_model, "--pairs", corpus, "--json").out.splitlines()))
    assert (objects[0]["log_probability"], objects[3]["log_probability"]) == (right, None)
