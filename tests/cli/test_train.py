import json
import subprocess
import sys

import pytest

from nmt.base.errors import NmtError
from nmt.cli.main import COMMANDS, _parse
from nmt.cli.train import settings_from


def test_flags_beat_settings_which_beat_the_config(tmp_path):
    config = tmp_path / "lr=high.yaml"
    config.write_text("training: {minutes: 3, seed: 4, patience: 5}\ndata: {train: old, source_lang: fr}")
    flags = [
        "-s",
        "no",
        "--train",
        "a.csv",
        "training.seed=6",
        "--train",
        "b.csv",
        "--columns",
        "x,y",
        "--steps",
        "9",
    ]
    settings = settings_from(_parse(["train", str(config), *flags, "training.steps=8", "--out", "out"]))
    assert settings.training.model_dump(exclude_defaults=True) == {"steps": 9, "seed": 6, "patience": 5}
    assert settings.data.source_lang == "no"
    assert [(one.location, one.columns) for one in settings.data.train] == [
        ("a.csv", ("x", "y")),
        ("b.csv", ("x", "y")),
    ]


def test_corpora_settings_and_a_config_may_all_follow_train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.conf").write_text("training: {seed: 4}")
    (tmp_path / "c.txt").write_text("model: a word\tModell: ein Wort")
    words = ["--train", "a.po", "b.po", "mine.conf", "training.steps=8", "c.txt", "--train", "d"]
    settings = settings_from(_parse(["train", *words, "--out", "out"]))
    assert [corpus.location for corpus in settings.data.train] == ["a.po", "b.po", "c.txt", "d"]
    assert (settings.training.seed, settings.training.steps) == (4, 8)
    with pytest.raises(NmtError, match=r"b\.po is a corpus"):
        settings_from(_parse(["train", "--valid", "a.po", "b.po", "--out", "out"]))


@pytest.mark.parametrize(
    ("written", "flags", "expected"),
    [
        ("{c.de: cp1252}", [], ("c.de=cp1252",)),
        ("cp1252", ["--encoding", "c.en=utf-8"], ("cp1252", "c.en=utf-8")),
        ("[c.de=cp1252]", ["--encoding", "cp949"], "cp949"),
    ],
)
def test_encodings_from_a_config_and_from_flags(tmp_path, written, flags, expected):
    (tmp_path / "c.yaml").write_text(f"data:\n train:\n  location: c\n  encoding: {written}")
    settings = settings_from(_parse(["train", str(tmp_path / "c.yaml"), *flags, "--out", "out"]))
    assert settings.data.train[0].encoding == expected


@pytest.mark.parametrize(
    ("english", "german", "extra", "message"),
    [
        (b"a\nb\n", b"a\n", [], "c.de"),
        (b"a\n\xff\n", b"a\nb\n", [], "line 2"),
        (b"", b"", [], "empty"),
        (b"a\n", b"a\n", ["model.dropuot=0"], "model.dropout"),
        (b"a\n", b"a\n", ["--steps", "0"], "training.steps"),
        (b"a\n", b"a\n", ["--device", "cpu", "--precision", "16-mixed"], "needs a GPU"),
    ],
)
def test_bad_input_gets_one_message(command, tmp_path, english, german, extra, message):
    (tmp_path / "c.en").write_bytes(english)
    (tmp_path / "c.de").write_bytes(german)
    result = command(
        "train", "-s", "en", "-t", "de", "--train", tmp_path / "c", "--out", tmp_path / "out", *extra
    )
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_info_describes_the_model(command, toy_model):
    assert "English (en) to German (de)" in command("info", toy_model).out
    assert json.loads(command("info", toy_model, "--json").out)["validation"]["step"] == 2500


def test_help_loads_no_torch():
    script = f"""
import contextlib, sys
from nmt.cli.main import main
for name in {[[], *([name] for name in COMMANDS)]}:
    with contextlib.suppress(SystemExit):
        main([*name, "--help"])
sys.exit("torch" in sys.modules)"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout.count("usage:") == len(COMMANDS) + 1
