import re
from pathlib import Path

import pytest
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader

import nmt
from tests.toy import tiny_settings, toy_pairs, train_arguments, write_corpus

QUIET = {"enable_progress_bar": False, "enable_model_summary": False, "enable_checkpointing": False}
MANUAL = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
CLASSES, SCHEDULE = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(scope="module")
def test_corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("test") / "test", toy_pairs(4, seed=5))


def test_the_manuals_classes_train_and_translate_only_on_request(command, toy_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("nmt.training.reporter.Reporter.save_learning_curve", lambda self: None)
    monkeypatch.setattr("nmt.training.reporter.BOARD_HEATMAPS", 0)
    monkeypatch.setattr("nmt.model.own_classes._REGISTERED", registered := {})
    (ideas := tmp_path / "ideas.py").write_text(CLASSES)
    corpus = write_corpus(tmp_path / "few", toy_pairs(3, seed=5))
    own = {"model.attention": "Cosine", "model.decoder": "SecondLook", "model.encoder": "Convolution"}
    short = {"training.steps": 2, "training.validate_every": 1, "data.valid": corpus, "data.test": corpus}
    trained = command(*train_arguments(toy_corpus, tmp_path / "m", own | short), "--import", ideas)
    assert trained.status == 0 and "BLEU on the 3 test pairs" in trained.err
    assert len(list(tmp_path.glob("m/logs/attention/step-*.json"))) == 2
    for events in tmp_path.glob("m/logs/tensorboard/*"):
        assert re.search(rb"(?s)model\.attention.{1,8}Cosine", events.read_bytes())

    registered.clear()
    refused = command("translate", tmp_path / "m", stdin=b"The king.\n")
    assert refused.status == 2 and "--import" in refused.err
    assert command("translate", tmp_path / "m", "--import", ideas, stdin=b"The king.\n").out.strip()


@pytest.mark.parametrize("part", ["encoder", "decoder", "attention"])
def test_an_unknown_class_is_refused_before_the_corpus_is_read(tmp_path, part):
    with pytest.raises(nmt.NmtError, match="needs the class Bahdanau"):
        nmt.train(tiny_settings(str(tmp_path / "missing"), {f"model.{part}": "Bahdanau"}), tmp_path / "m")


def test_an_optimiser_keeps_its_rate_and_a_scheduler_its_say(toy_corpus, test_corpus):
    data = nmt.TranslationData(tiny_settings(toy_corpus, {"data.valid": test_corpus}))
    exec(SCHEDULE, manual := {"nmt": nmt, "torch": torch})

    class Alone(manual["Plateau"]):
        def configure_optimizers(self):
            return super().configure_optimizers()["optimizer"]

    for kind, rates in (manual["Plateau"], [1, 0.5, 0.25]), (Alone, [1 / 3]):
        trainer = pl.Trainer(max_steps=3, num_sanity_val_steps=0, logger=False, accelerator="cpu", **QUIET)
        trainer.limit_train_batches = 1  # so there are three epochs
        trainer.fit(kind(data), datamodule=data)
        assert pytest.approx(trainer.optimizers[0].param_groups[0]["lr"]) in rates
        assert all(one.scheduler.last_epoch == 3 for one in trainer.lr_scheduler_configs)


def test_a_group_that_joins_the_optimiser_late_follows_the_schedule(toy_corpus):
    class Thawing(nmt.TranslationModule):
        def on_train_epoch_start(self):
            self.trainer.optimizers[0].add_param_group({"params": [torch.zeros(1, requires_grad=True)]})

    data = nmt.TranslationData(tiny_settings(toy_corpus))
    trainer = pl.Trainer(max_steps=2, limit_val_batches=0, logger=False, accelerator="cpu", **QUIET)
    trainer.fit(Thawing(data), datamodule=data)
    first, _, late = trainer.optimizers[0].param_groups
    assert late["lr"] == first["lr"] < data.settings.training.learning_rate


def test_a_trainer_tests_and_predicts_as_the_commands_do(toy_corpus, test_corpus, toy_model, tmp_path):
    model = nmt.Translator.load(toy_model)
    data = nmt.TranslationData(tiny_settings(toy_corpus, {"data.test": test_corpus}))
    module = nmt.TranslationModule(data)
    module.decoding = lambda: model.decoding  # weights that have learnt something
    trainer = pl.Trainer(logger=pl.loggers.CSVLogger(tmp_path), accelerator="cpu", **QUIET)
    expected = nmt.evaluate(model, test_corpus)
    [scores] = trainer.test(module, datamodule=data, verbose=False)
    assert list(scores.values()) == pytest.approx(list(expected.scores.values()))
    assert trainer.predict(module, datamodule=data) == [expected.outputs]
    sources = [source for source, _ in data.test_pairs]
    batches = trainer.predict(module, DataLoader(sources, batch_size=3))
    assert batches == [expected.outputs[:3], expected.outputs[3:]]
    assert "model.decoder_size: 16" in next(tmp_path.rglob("hparams.yaml")).read_text()
