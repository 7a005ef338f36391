import re
from pathlib import Path

import pytest

from nmt import NmtError, load_settings
from nmt.settings.config_file import SHIPPED, all_settings


@pytest.mark.parametrize("config", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.name)
def test_a_shipped_config_loads_from_any_folder_and_has_a_budget(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = load_settings(f"configs/{config.name}")
    assert settings.training.minutes or settings.training.steps
    assert not settings.data.train


def test_a_real_file_wins_over_a_shipped_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("configs").mkdir()
    Path("configs/bahdanau.yaml").write_bytes("\ufeffdata:\r\n  source_lang: no\r\ntraining:\r\n".encode())
    settings = load_settings("configs/bahdanau.yaml")
    assert (settings.data.source_lang, settings.model.decoder) == ("no", "conditional")


def test_a_budget_replaces_the_configs_whatever_its_unit():
    training = load_settings("configs/bahdanau.yaml", {"training.steps": 7}).training
    assert (training.steps, training.minutes) == (7, None)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"model.dropuot": 0.1}, "Did you mean model.dropout?"),
        ({"dropout": 0.1}, "Did you mean model.dropout?"),
        ({"trainig.seed": 1}, "Did you mean training.seed?"),
        ({"training.warmup": 1}, "Did you mean training.warmup_steps?"),
        ({"training.batch_size": 1}, "Did you mean training.batch_pieces?"),
        ({"training.scheduler": "plateau"}, "training.scheduler. docs/settings.md lists"),
        ({"training.optimizer": "sgd"}, "training.optimizer. docs/settings.md lists"),
        ({"model.dropout": 1.5}, "model.dropout cannot be 1.5"),
        ({"model.decoder_cell": "rnn"}, "'gru' or 'lstm'"),
        ({"training.minutes": "nan"}, "training.minutes cannot be"),
        ({"training.minutes": 1, "training.steps": 1}, "not both"),
        ({"task": "classify", "training.consistency": 1}, "a classifier has no"),
        ({"audio.layers": [6, 4]}, "lower layer first"),
        ({"model": "big"}, "is a section"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(NmtError, match=re.escape(message)):
        load_settings(None, overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n\tdropout: 0", "line 2"),
        ("model:\n  dropout: 0\n  dropout: 0.1", "twice"),
        ("- a", "no settings"),
    ],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(NmtError, match=f"c.yaml.*{message}"):
        load_settings(tmp_path / "c.yaml")


def test_the_manual_lists_every_setting_and_no_other():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    listed = set(re.findall(r"^\| `([\w.]+)` \|", manual, re.MULTILINE))
    assert listed == {
        name
        for name, _ in all_settings()
        if not name.startswith(
            ("data.valid.", "data.test.", "data.earlier_valid.", "data.mono.", "data.words.", "data.related.")
        )
    }
