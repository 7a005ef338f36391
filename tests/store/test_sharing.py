import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import yaml
from markdown_it import MarkdownIt

import nmt
from nmt.store.folder import load_folder
from nmt.store.tensor_file import load_arrays, save_arrays, save_packed
from nmt.training.start import find_start
from tests.hub import names_in
from tests.toy import toy_pairs, write_corpus

FIXTURES = Path(__file__).parents[1] / "fixtures"


def copy_of(name, folder, change=lambda config: None):
    shutil.copytree(FIXTURES / name, folder)
    config = json.loads((folder / "config.json").read_bytes())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def card_of(folder):
    _, metadata, text = (folder / "README.md").read_text("utf-8").split("---\n", 2)
    return yaml.safe_load(metadata), text


def test_packing_loses_nothing(tmp_path):
    random = np.random.default_rng(0)
    arrays = {
        "keys": np.sort(random.integers(0, 2**31, 50_000, np.int32)),
        "overflowing gap": np.repeat(np.array([-(2**31), 2**31 - 1], np.int32), 500),
        "columns": random.integers(0, 9, (3, 400)).T,
        "floats": np.tile(np.float32([0.1, np.inf]), 300),
        "noise": random.random(500, np.float32),
        "empty": np.empty((0, 2), np.int32),
        "scalar": np.array(3),
    }
    save_packed(tmp_path / "packed", arrays, {"note": "kept"})
    found, metadata = load_arrays(tmp_path / "packed")
    for name, values in arrays.items():
        np.testing.assert_array_equal(found[name], values, strict=True)
    assert metadata["note"] == "kept" and found["keys"].flags.writeable
    assert (tmp_path / "packed").stat().st_size < 0.6 * sum(values.nbytes for values in arrays.values())


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_an_export_is_half_the_size_and_works_as_before(name, command, tmp_path):
    model, out = FIXTURES / name, tmp_path / "out"
    result = command("export", model, "--out", out)
    assert result.status == 0 and "holds the corpus's words" in result.err
    assert all(("stretches" in text) == (name == "format-3") for text in (result.err, card_of(out)[1]))
    assert {"checkpoints", "toy.en", "expected.json"}.isdisjoint(names_in(out))
    assert json.loads((out / "config.json").read_bytes())["nmt_version"] == version("nmt")
    assert (out / "model.safetensors").stat().st_size < 0.57 * (model / "model.safetensors").stat().st_size

    before, after = (nmt.Translator.load(one, device="cpu", precision="float32") for one in (model, out))
    assert after.model.settings == before.model.settings and after.model.validation == before.model.validation
    for source in json.loads((model / "expected.json").read_bytes()):
        old, new = before.translate(source), after.translate(source)
        assert (new.text, new.alignment.pharaoh()) == (old.text, old.alignment.pharaoh())
        assert new.score == pytest.approx(old.score, abs=2e-3)

    corpus = write_corpus(tmp_path / "more", toy_pairs(9))
    settings = nmt.load_settings(None, {"data.train": str(corpus)})
    assert find_start(settings, tmp_path / "tuned", False, out)[1].holds_weights


def test_no_path_is_left_and_a_colleague_s_copy_of_the_corpus_is_rehearsed(command, tmp_path, monkeypatch):
    def with_paths(config):
        data = config["settings"]["data"]
        data["train"][0]["location"] = "/home/secret/toy"
        config["corpora"][0] |= {"location": "/home/secret/toy", "path": "/home/secret/toy"}
        data["valid"] = {"location": r"C:\secret\valid", "encoding": ["/secret/valid.de=cp1252"]}
        data |= {"test": "hf:/secret/set:test", "mono": "../secret/mono.de", "related": "hf:them/set:train"}
        config["settings"]["image"]["network"] = "/secret/cnn"
        config["later"] = "kept"

    model = copy_of("format-3", tmp_path / "secret", with_paths)
    save_arrays(model / "backup.safetensors", {"secret": np.zeros(1)})
    command("export", model, "--out", out := tmp_path / "out")
    assert [file.name for file in out.iterdir() if b"secret" in file.read_bytes()] == []
    assert json.loads((out / "config.json").read_bytes())["later"] == "kept"
    assert card_of(out)[0]["datasets"] == ["them/set"]
    monkeypatch.chdir(FIXTURES / "format-3")
    settings = nmt.load_settings(None, {"data.train": str(write_corpus(tmp_path / "more", toy_pairs(3)))})
    [rehearsed] = find_start(settings, tmp_path / "tuned", False, out)[0].data.rehearsal
    assert rehearsed.location == str(Path.cwd() / "toy")


def test_the_card_has_the_hub_s_metadata_and_an_example_that_runs(command, tmp_path, monkeypatch):
    def in_norwegian(config):
        config["settings"]["data"] |= {"source_lang": "pt_BR", "target_lang": "no"}

    monkeypatch.chdir(tmp_path)
    command("export", copy_of("format-3", tmp_path / "model", in_norwegian), "--out", "out")
    metadata, text = card_of(tmp_path / "out")
    assert (metadata["language"], metadata["pipeline_tag"]) == (["pt", "no"], "translation")
    bleu = round(load_folder("model").validation.bleu, 2)
    assert {"type": "bleu", "value": bleu} in metadata["model-index"][0]["results"][0]["metrics"]
    [example] = [line.split()[1:] for line in text.splitlines() if line.startswith("    nmt ")]
    Path("guide.md").write_text("The man sees a red ball.\n")
    assert command(*(word.replace("hf:USER/NAME", "out") for word in example)).status == 0


def test_users_text_stays_text_in_the_card(command, tmp_path):
    labels = ["<b>bold</b>", "```\r\n# [title](x) {0}", "---\n\n![a](b)"]

    def with_marks(config):
        config["settings"]["data"] |= {"classes": labels, "train": "*a*\n<img src=x>.tsv"}

    command("export", copy_of("format-1-text", tmp_path / "model", with_marks), "--out", tmp_path / "out")
    page = MarkdownIt().render(card_of(tmp_path / "out")[1])
    assert "&lt;b&gt;bold" in page and "&lt;img src=x&gt;.tsv" in page and page.count("<h1") == 1
    assert not any(tag in page for tag in ("<b>", "<img", "<a ", "<em>", "<hr"))


def test_a_frozen_network_from_a_folder_goes_along(command, tmp_path):
    def with_network(config):
        config["settings"]["audio"]["network"] = str(tmp_path / "secret" / "network")

    model = copy_of("format-1-pretrained", tmp_path / "secret", with_network)
    command("export", model, "--out", tmp_path / "out")
    shutil.rmtree(model / "network")
    assert "must give --network" in command("export", model, "--out", tmp_path / "without").err
    assert all("secret" not in (tmp_path / one / "config.json").read_text() for one in ("out", "without"))
    result = nmt.Classifier.load(tmp_path / "out", device="cpu").classify(model / "clip.flac")
    expected = json.loads((model / "expected.json").read_bytes())["clip.flac"]["probabilities"]
    assert result.probabilities == pytest.approx(expected, abs=1e-3)


def test_a_weight_too_large_for_half_precision_keeps_its_value(command, tmp_path):
    model = copy_of("format-1", tmp_path / "model")
    save_arrays(model / "model.safetensors", {"large": np.float32([[1e5, 0.1]])})
    command("export", model, "--out", tmp_path / "out")
    assert load_folder(tmp_path / "out").weights["large"][0, 0] == 1e5


def test_nothing_is_replaced_and_a_failure_leaves_nothing(command, tmp_path):
    model, out = copy_of("format-3", tmp_path / "model"), tmp_path / "out"
    (out / ".git").mkdir(parents=True)
    assert command("export", model, "--out", out).status == 0
    (out / "README.md").write_text("Mine.")
    for taken in out, out / "README.md", model:
        assert "is not an empty folder" in command("export", model, "--out", taken).err
    assert (out / "README.md").read_text() == "Mine."
    assert "Export each" in command("export", f"{model},{out}", "--out", tmp_path / "new").err
    (model / "alignment.safetensors").write_bytes(b"cut")
    assert "alignment.safetensors is damaged" in command("export", model, "--out", tmp_path / "new").err
    assert names_in(tmp_path) == {"model", "out"}
