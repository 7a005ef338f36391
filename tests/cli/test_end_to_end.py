import csv
import json
import subprocess

from matplotlib.image import imread
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.toy import NMT, toy_pairs, train_arguments, write_corpus


def test_the_installed_command_goes_from_a_corpus_to_a_picture(tmp_path):
    def nmt(*arguments, stdin=""):
        done = subprocess.run(
            [NMT, *arguments], input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    pairs = toy_pairs(2050)
    train, test = write_corpus(tmp_path / "train", pairs[50:]), write_corpus(tmp_path / "test", pairs[:50])
    sizes = {"model.embedding_size": 48, "model.decoder_size": 48, "tokenizer.vocab_size": 900}
    budget = {"training.steps": 120, "training.validate_every": 60, "training.learning_rate": 0.015}
    nmt(*train_arguments(train, "model", sizes | budget | {"model.dropout": 0}))

    translations = nmt("translate", "model", stdin="".join(f"{source}\n" for source, _ in pairs[:50]))
    scores = json.loads(nmt("evaluate", "model", "--test", test, "--json", "-o", "test.out"))
    assert (tmp_path / "test.out").read_text(encoding="utf-8") == translations
    assert scores["BLEU"]["score"] > 15
    nmt("plot", "model", pairs[0][0], "-o", "picture.png")

    logs = tmp_path / "model" / "logs"
    for picture in tmp_path / "picture.png", logs / "learning-curve.png":
        assert imread(picture).std() > 0.02
    with (logs / "metrics.csv").open() as file:
        assert [row["step"] for row in csv.DictReader(file) if row["valid_bleu"]] == ["60", "120"]
    board = EventAccumulator(str(logs / "tensorboard")).Reload()
    assert board.Images("attention/1")[-1].step == 120


def test_the_demo_leaves_a_model_and_heatmaps_and_overwrites_nothing(command, tmp_path, monkeypatch):
    monkeypatch.setattr("nmt.cli.demo.PAIRS", {"train": 300, "valid": 10, "test": 10})
    result = command("demo", "--out", tmp_path, "--steps", 1)
    assert result.status == 0
    assert all(words in result.out for words in ("synthetic", "BLEU", "nmt train"))
    assert len(list(tmp_path.glob("*.png"))) == 4
    assert command("info", tmp_path).status == 0
    again = command("demo", "--out", tmp_path)
    assert again.status == 2
    assert "already holds" in again.err
