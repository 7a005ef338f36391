import json
import shutil
import subprocess
from random import Random

import pytest
from PIL import Image

import nmt
from tests.shapes import caption_overrides, caption_settings, picture, write_table
from tests.toy import NMT, assert_same_run, checkpoint_of


def test_an_unreadable_image_leaves_its_line_empty_and_the_rest_go_on(command, shapes_model, tmp_path):
    image, caption, _ = picture(Random(1))
    image.save(tmp_path / "a.png")
    image.resize((192, 96)).save(tmp_path / "a.webp", lossless=True)
    (tmp_path / "a.jpg").write_text("no picture")
    result = command("caption", shapes_model, tmp_path, "--plot", tmp_path / "plots")
    assert (result.status, result.out) == (2, f"\n{caption}\n{caption}\n")
    assert "a.jpg" in result.err
    names = sorted(path.name for path in (tmp_path / "plots").iterdir())
    assert names == ["a-attention-2.png", "a-attention.png", "report.html"]
    square, wide = (Image.open(tmp_path / "plots" / name) for name in names[1::-1])
    assert wide.height < 0.7 * square.height

    bad, good, _ = map(json.loads, command("caption", shapes_model, tmp_path, "--json").out.splitlines())
    assert (bad["text"], good["text"]) == ("", caption)
    assert len(good["attention"]) == len(good["words"])


def test_evaluate_scores_each_image_once_against_all_its_references(command, shapes_model, tmp_path):
    table = write_table(tmp_path, 10, seed=7)
    table.write_text(table.read_text() + "images/0.png\tSomething else!\n")
    result = command("evaluate", shapes_model, "--test", table, "--json", "-o", tmp_path / "out.txt")
    assert json.loads(result.out)["BLEU-4"]["score"] > 85
    assert len((tmp_path / "out.txt").read_text().splitlines()) == 10
    assert "Captions    in English" in command("info", shapes_model).out


@pytest.mark.usefixtures("no_pictures")
def test_bad_rows_are_reported_before_the_features(tiny_cnn, tmp_path, capsys):
    table = write_table(tmp_path, 30, seed=8)
    table.write_text(table.read_text() + "images/none.png\ta dot\nimages/1.png\t\n")
    overrides = caption_overrides(table, tiny_cnn, {"training.steps": 2})
    nmt.train(nmt.load_settings("configs/caption-no-attention.yaml", overrides), tmp_path / "model")
    before, _ = capsys.readouterr().err.split("Computing the features")
    assert "none.png" in before and "line 32" in before and "1 empty" in before
    assert nmt.Captioner.load(tmp_path / "model").caption(tmp_path / "images" / "1.png").attention.size == 0


@pytest.mark.usefixtures("no_pictures")
def test_resuming_is_exact_and_needs_the_same_images(tiny_cnn, tmp_path, monkeypatch):
    table = write_table(tmp_path, 40, seed=9)
    overrides = {
        "training.steps": 6,
        "training.validate_every": 3,
        "model.dropout": 0.2,
        "tokenizer.sampling": 0.2,
    }
    settings, replace = caption_settings(table, tiny_cnn, overrides), type(tmp_path).replace

    def keep_the_first_checkpoint(self, target):
        replace(self, target)
        if target.name == "last.ckpt" and not (tmp_path / "resumed").exists():
            shutil.copytree(tmp_path / "whole", tmp_path / "resumed")

    monkeypatch.setattr(type(tmp_path), "replace", keep_the_first_checkpoint)
    nmt.train(settings, tmp_path / "whole")
    assert checkpoint_of(tmp_path / "resumed")["global_step"] == 3
    nmt.train(nmt.load_settings(), tmp_path / "resumed", resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "resumed")

    Image.new("RGB", (9, 9)).save(tmp_path / "images" / "1.png")
    with pytest.raises(nmt.NmtError, match="corpus differs"):
        nmt.train(settings, tmp_path / "whole", resume=True)


def test_two_processes_train_on_one_cache(tiny_cnn, tmp_path):
    overrides = caption_overrides(write_table(tmp_path, 60, seed=10), tiny_cnn, {"training.steps": 3})
    words = ["configs/caption.yaml", *(f"{key}={value}" for key, value in overrides.items())]
    done = subprocess.run(
        [NMT, "train", *words, "--devices", "2", "--out", tmp_path / "m"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Computing the features") == 1
    assert checkpoint_of(tmp_path / "m")["global_step"] == 3
