import json
import shutil

import pytest

import nmt
from nmt.base.errors import NmtError
from tests.toy import write_corpus

SAID = {
    "en": "The woman sees a ball.",
    "de": "Die Frau sieht einen Ball.",
    "gsw": "Die Fruu sieht iine Ball.",
}
DIRECTIONS = [("en", "de"), ("en", "gsw"), ("de", "en"), ("gsw", "en")]


@pytest.mark.parametrize("precision", ["auto", "float32"])
@pytest.mark.parametrize(("source", "target"), DIRECTIONS)
def test_one_model_goes_each_way(directions_model, source, target, precision):
    translator = nmt.Translator.load(
        directions_model, source_lang=source, target_lang=target, precision=precision
    )
    assert translator.translate(SAID[source]).text == SAID[target]
    assert max(SAID, key=lambda code: translator.score(SAID[source], SAID[code]).per_piece) == target
    assert translator.directions[0] == (source, target) and sorted(translator.directions) == sorted(
        DIRECTIONS
    )


@pytest.mark.parametrize(
    ("flags", "source", "target"),
    [
        ([], "en", "de"),
        (["-s", "en"], "en", "de"),
        (["-t", "gsw"], "en", "gsw"),
        (["-s", "DE-AT"], "de", "en"),
    ],
)
def test_a_missing_language_is_the_obvious_one(command, directions_model, flags, source, target):
    assert (
        command("translate", directions_model, *flags, stdin=SAID[source].encode()).out == SAID[target] + "\n"
    )


def test_another_direction_gets_a_list_of_those_known(command, directions_model, taught_model):
    status, _, error = command("translate", directions_model, "-s", "de", "-t", "gsw")
    assert status == 2 and "en to de, en to gsw, de to en, gsw to en, and not from de to gsw" in error
    assert (
        "de to en, gsw to en. Give both -s and -t" in command("translate", directions_model, "-t", "en").err
    )
    with pytest.raises(NmtError, match="translates en to de, and not from de"):
        nmt.Translator.load(taught_model, source_lang="de")


def test_every_command_takes_a_direction(command, directions_model, tmp_path):
    corpus, back = write_corpus(tmp_path / "c", [(SAID["en"], SAID["de"])]), ["-s", "de", "-t", "en"]
    assert nmt.evaluate(directions_model, corpus, source_lang="de", target_lang="en").outputs == [SAID["en"]]
    assert command("evaluate", directions_model, "--test", corpus, *back, "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out").read_text() == SAID["en"] + "\n"
    assert (
        json.loads(command("score", directions_model, "--pairs", corpus, *back, "--json").out)["source"]
        == SAID["de"]
    )
    links = command("align", directions_model, "--pairs", corpus, *back, "--reverse", directions_model).out
    assert {"1-1", "2-2", "4-4"} <= set(links.split())
    assert command("plot", directions_model, SAID["de"], *back, "-o", tmp_path / "a.json").status == 0
    assert "woman" in (tmp_path / "a.json").read_text()
    assert json.loads(command("info", directions_model, "--json").out)["directions"] == list(
        map(list, DIRECTIONS)
    )


def test_fine_tuning_another_direction_keeps_its_mark(directions_model, tmp_path):
    corpus = write_corpus(tmp_path / "fixes", [("A hat.", "Ein Helm."), ("A cook.", "Ein Koch.")])
    given = {"data.source_lang": "de", "data.train": corpus, "training.steps": 2, "training.threads": 1}
    nmt.train(nmt.load_settings(None, given), tmp_path / "out", init_from=directions_model)
    assert nmt.Translator.load(tmp_path / "out").translate(SAID["de"]).text == SAID["en"]
    for code in "de", "gsw":
        assert (
            nmt.Translator.load(tmp_path / "out", target_lang=code).translate(SAID["en"]).text == SAID[code]
        )


@pytest.mark.parametrize("others", [{}, {"de": {"pairs": 1}}, 7])
def test_damaged_directions_are_named(directions_model, tmp_path, others):
    folder = shutil.copytree(directions_model, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["corpus"]["others"] = others
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(NmtError, match=r"config\.json is damaged"):
        nmt.Translator.load(folder)
