import gzip
import os
import signal
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import nmt
from nmt.base.errors import NmtError
from nmt.base.pieces import PAD, SYNTHETIC_END
from nmt.training import back_translation
from nmt.training.back_translation import MonolingualBatch
from nmt.training.budget import Budget
from nmt.training.translation_data import TranslationData
from nmt.training.translation_module import TranslationModule
from tests.toy import assert_same_run, checkpoint_of, prepare, tiny_settings, toy_pairs, write_corpus

pytestmark = pytest.mark.usefixtures("no_pictures")
LINES = [german for _, german in toy_pairs(200, seed=9)]


@pytest.fixture
def mono(tmp_path):
    (tmp_path / "mono.de").write_text("\n".join(LINES))
    return {"data.mono": str(tmp_path / "mono.de")}


def test_validation_text_is_left_out_even_inside_a_paragraph(toy_corpus, tmp_path):
    valid = toy_pairs(5, seed=3)
    lines = [
        "Etwas anderes steht hier.",
        valid[0][1],
        "",
        f"Das kommt zuerst. {valid[1][1]}",
        valid[2][1].lower(),
    ]
    (tmp_path / "mono.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    overrides = {"data.mono": str(tmp_path / "mono.gz"), "data.valid": write_corpus(tmp_path / "val", valid)}
    found = prepare(tiny_settings(toy_corpus, overrides)).mono
    assert found.given.select(found.given_rows).side("target") == lines[:1]
    assert +found.dropped == {"empty": 1, "in the validation set": 3}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.tmx", "x", "no plain text file"), ("a.txt", "\n \n", "holds no text"), (".", None, "no plain text")],
)
def test_a_file_that_is_no_monolingual_text_is_refused(toy_corpus, tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(NmtError, match=message):
        prepare(tiny_settings(toy_corpus, {"data.mono": str(tmp_path / name)}))


def test_text_in_the_source_language_is_refused_and_a_few_such_lines_are_left_out(toy_corpus, tmp_path, mono):
    english = [english for english, _ in toy_pairs(30, seed=9)]
    (tmp_path / "wrong.txt").write_text("\n".join(english))
    with pytest.raises(NmtError, match=r"wrong\.txt looks like English, the source language"):
        prepare(tiny_settings(toy_corpus, {"data.mono": [mono["data.mono"], str(tmp_path / "wrong.txt")]}))
    (tmp_path / "mono.de").write_text("\n".join(english + LINES))
    found = prepare(tiny_settings(toy_corpus, mono)).mono
    assert found.dropped["in the source language"] == 30 and found.given_rows.min() == 30


def test_a_run_that_began_with_text_in_the_source_language_is_resumed(toy_corpus, tmp_path, monkeypatch):
    (tmp_path / "wrong.txt").write_text("\n".join(english for english, _ in toy_pairs(30, seed=9)))
    settings = tiny_settings(toy_corpus, {"data.mono": str(tmp_path / "wrong.txt"), "training.steps": 1})
    with monkeypatch.context() as patch:  # as the releases that did not look
        patch.setattr(back_translation, "in_source_language", lambda lines, *_: np.zeros(len(lines), bool))
        nmt.train(settings, tmp_path / "run")
    nmt.train(nmt.load_settings(None, {"training.steps": 2}), tmp_path / "run", resume=True)
    assert checkpoint_of(tmp_path / "run")["global_step"] == 2


def test_any_step_can_be_the_first(toy_corpus, mono):
    epochs = TranslationData(tiny_settings(toy_corpus, mono)).epochs
    epochs.progress_at = lambda step: step / 16
    whole = list(islice(epochs.batches(), 16))
    assert [isinstance(batch, MonolingualBatch) for batch in whole[:3]] == [False] * 3
    assert 2 <= sum(isinstance(batch, MonolingualBatch) for batch in whole) <= 6
    assert all(next(epochs.batches(step)).target.equal(batch.target) for step, batch in enumerate(whole))


@pytest.mark.parametrize("budget", ["training.steps", "training.minutes"])
def test_the_reverse_is_learnt_first_and_the_real_pairs_last(toy_corpus, mono, budget):
    data = TranslationData(tiny_settings(toy_corpus, mono | {budget: 1000}))
    spent = Budget(data.settings.training)
    spent.step, spent.seconds, data.epochs.progress_at = 500, 30_000, spent.progress_at
    first, middle, last = (Counter(map(data.epochs.stream_at, range(n, n + 100))) for n in (0, 500, 900))
    assert not first["mono"] and not last["reverse"]
    assert first["reverse"] > middle["reverse"] > 0
    assert middle["mono"] > 0 and last["pairs"] > middle["pairs"]
    marks = [next(data.epochs.streams[name].batches()).source[0] for name in ("pairs", "reverse")]
    assert [int(row[row != PAD][-1]) for row in marks] == [data.end_marks["de"], data.end_marks["en"]]


def test_the_sources_are_what_the_reverse_direction_writes(
    directions_model, toy_corpus, tmp_path, mono, monkeypatch
):
    seen, loss = [], TranslationModule.summed_loss
    monkeypatch.setattr(
        TranslationModule, "summed_loss", lambda self, *given: seen.append(given[:2]) or loss(self, *given)
    )
    overrides = {"data.train": toy_corpus, "data.rehearsal": [], "training.steps": 8, "training.threads": 1}
    nmt.train(nmt.load_settings(None, overrides | mono), tmp_path / "out", init_from=directions_model)
    decode = nmt.Translator.load(tmp_path / "out").model.tokenizer.decode
    synthetic = [
        (decode(source[source != PAD][:-1].tolist()).lower(), decode(target.tolist()).lower())
        for sources, targets in seen
        for source, target in zip(sources, targets, strict=True)
        if source[source != PAD][-1] == SYNTHETIC_END
    ]
    true_pairs = {(english.lower(), german.lower()) for english, german in toy_pairs(200, seed=9)}
    assert sum(pair in true_pairs for pair in synthetic) > 0.3 * len(synthetic) > 0


@pytest.mark.parametrize("kernels", [True, False])
def test_resuming_is_exact(toy_corpus, tmp_path, mono, at_step, monkeypatch, kernels):
    monkeypatch.setattr("nmt.training.back_translation.REFRESH_STEPS", 8)
    options = {"training.steps": 20, "training.validate_every": 20, "training.kernels": kernels}
    settings = tiny_settings(toy_corpus, mono | options)
    nmt.train(settings, tmp_path / "whole")
    at_step(12, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(SystemExit):
        nmt.train(settings, tmp_path / "cut")
    with pytest.raises(NmtError, match="monolingual corpus differs"):
        nmt.train(nmt.load_settings(None, {"data.mono": f"{toy_corpus}.de"}), tmp_path / "cut", resume=True)
    nmt.train(nmt.load_settings(), tmp_path / "cut", resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "cut")
