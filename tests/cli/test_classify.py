import json
import shutil
from random import Random

import numpy as np
import pytest
import soundfile
import torch

import nmt
from nmt.backends.plain.loading import load_network, plain_network
from nmt.store.folder import load_folder, load_model
from nmt.tasks.classes.classifier_networks import classifier_for
from nmt.tasks.classes.classifier_training import SpeechData
from tests import cues
from tests.cues import tiny_settings, write_clips, write_texts
from tests.toy import assert_same_run


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return write_clips(tmp_path_factory.mktemp("clips"), 60)


@pytest.fixture(scope="module")
def speech_model(clips):
    nmt.train(tiny_settings("speech-acrnn", clips, {"training.steps": 150}), clips.parent / "model")
    return clips.parent / "model"


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    table = write_texts(tmp_path_factory.mktemp("texts") / "texts.tsv", 300)
    nmt.train(tiny_settings("text-classifier", table, {"training.steps": 200}), table.parent / "model")
    return table.parent / "model"


def test_attention_finds_a_cue_in_a_long_clip_and_peaks_there(speech_model, tmp_path):
    classifier, random = nmt.Classifier.load(speech_model), Random(1)
    for label in list(cues.PITCHES) * 5:
        samples, start = cues.clip(random, label)
        soundfile.write(tmp_path / "a.flac", samples, cues.RATE)
        result = classifier.classify(tmp_path / "a.flac")
        assert result.label == label
        assert result.spans[result.weights.argmax()][0] == pytest.approx(start + 0.05, abs=0.2)
        assert (result.weights.sum(), result.spans[-1][1]) == pytest.approx((1, cues.SECONDS))


def test_attention_finds_a_cue_in_a_long_text_and_peaks_there(command, text_model):
    labels = list(cues.CUE_WORDS) * 5
    lines = [f"  {cues.text(Random(seed), label)}" for seed, label in enumerate(labels)]
    out = command("classify", text_model, "--json", stdin="\n".join(lines).encode()).out
    for label, line, result in zip(labels, lines, map(json.loads, out.splitlines()), strict=True):
        assert result["label"] == label and result["probabilities"][label] > 0.8
        peak = max(result["weights"], key=lambda one: one["weight"])
        assert line[peak["start"] : peak["end"]] == cues.CUE_WORDS[label]
        assert sum(one["weight"] for one in result["weights"]) == pytest.approx(1, abs=1e-3)


def test_a_blank_line_stays_blank_and_one_past_the_limit_is_named(command, text_model, tmp_path):
    lines = f"a splendid film\n \n{'a ' * 30_000}\na dreadful film\n"
    result = command("classify", text_model, "--plot", tmp_path, stdin=lines.encode())
    assert (result.status, result.out) == (2, "01\n\n\n1\n")
    assert "Line 3: The text is longer than the limit" in result.err
    assert {path.name for path in tmp_path.iterdir()} == {
        "0001-attention.png",
        "0004-attention.png",
        "report.html",
    }


def test_the_wrong_kind_of_input_is_named(command, text_model, speech_model, clips):
    for wrong in "a splendid film " * 30, clips.parent / "clips" / "0.wav":
        assert "pipe the text in" in command("classify", text_model, wrong).err
    assert "Name a clip" in command("classify", speech_model).err
    assert "model for nmt classify" in command("translate", text_model).err


def test_an_unreadable_clip_leaves_its_line_empty_and_the_rest_go_on(command, speech_model, clips, tmp_path):
    (tmp_path / "a.mp3").write_text("no sound")
    shutil.copy(clips.parent / "clips" / "1.wav", tmp_path / "b.wav")
    soundfile.write(tmp_path / "c.wav", np.zeros(1), 44_100)
    result = command("classify", speech_model, tmp_path, "--json", "--plot", tmp_path / "plots")
    bad, good, silent = map(json.loads, result.out.splitlines())
    assert (result.status, bad["label"], good["label"]) == (2, "", "low") and "a.mp3" in result.err
    assert sum(silent["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    assert len(list((tmp_path / "plots").iterdir())) == 3


def test_evaluate_gives_recall_by_class_and_names_an_unknown_label(command, speech_model, tmp_path):
    table = write_clips(tmp_path, 8, seed=2)
    table.write_text(table.read_text().replace("1.wav\tlow", "1.wav\tNA"))
    result = command("evaluate", speech_model, "--test", table, "--plot", tmp_path / "matrix.svg")
    assert result.out.splitlines() == [
        "Accuracy = 87.50",
        "Unweighted average recall = 88.89",
        "Recall of NA = 66.67 (of 3)",
        "Recall of low = 100.00 (of 3)",
        "Recall of plain = 100.00 (of 2)",
    ]
    assert (tmp_path / "matrix.svg").exists()
    table.write_text(table.read_text().replace("2.wav\tlow", "2.wav\tLow"))
    result = command("evaluate", speech_model, "--test", table)
    assert result.status == 2 and "line 4: training has no example with the label 'Low'" in result.err
    assert "Classes     NA, low, plain" in command("info", speech_model).out


def test_a_whole_speaker_is_held_out_and_only_the_others_give_statistics_and_weights(
    clips, speech_model, caplog
):
    data = SpeechData(tiny_settings("speech-acrnn", clips))
    train, valid = data.prepared.train, data.prepared.valid
    assert (len(train), len(valid)) == (48, 12) and "Validation speakers: 0" in caplog.text
    frames = np.concatenate(train.encoded.pieces("source", train.rows)).astype(np.float64)
    network = load_network(classifier_for, load_folder(speech_model))
    np.testing.assert_allclose([network.mean, network.deviation], [frames.mean(0), frames.std(0)], rtol=1e-5)
    assert data.class_weights.tolist() == pytest.approx([4 / 3, 2 / 3, 4 / 3])
    SpeechData(tiny_settings("speech-acrnn", clips, {"data.valid": str(clips)}))
    assert "shares speakers with training (00, 01" in caplog.text


@pytest.mark.usefixtures("no_pictures")
def test_pretrained_features_are_cached_and_resuming_is_exact(clips, tmp_path, monkeypatch, capsys):
    overrides = {"training.steps": 6, "training.validate_every": 3, "model.pooling": "last"}
    overrides |= {"audio.segment_seconds": 1, "audio.masking": 0.5}
    overrides |= {"audio.network": cues.write_speech_model(tmp_path / "network")}
    replace = type(tmp_path).replace

    def keep_the_first_checkpoint(self, target):
        replace(self, target)
        if target.name == "last.ckpt" and not (tmp_path / "resumed").exists():
            shutil.copytree(tmp_path / "whole", tmp_path / "resumed")

    monkeypatch.setattr(type(tmp_path), "replace", keep_the_first_checkpoint)
    nmt.train(tiny_settings("speech-pretrained", clips, overrides), tmp_path / "whole")
    nmt.train(nmt.load_settings(), tmp_path / "resumed", resume=True)
    said = capsys.readouterr().err
    assert said.count("Computing the features") == 1 and "resuming from step 3" in said
    assert_same_run(tmp_path / "whole", tmp_path / "resumed")
    result = nmt.Classifier.load(tmp_path / "whole").classify(clips.parent / "clips" / "0.wav")
    assert (len(result.weights), result.spans) == (0, [])


@pytest.mark.usefixtures("no_pictures")
def test_a_text_classifier_starts_from_a_translation_models_encoder(toy_model, tmp_path):
    overrides = {"training.steps": 1, "training.learning_rate": 1e-9}
    settings = tiny_settings("text-classifier", write_texts(tmp_path / "a.tsv", 20), overrides)
    for resume in False, True:
        nmt.train(settings, tmp_path / "model", init_from=toy_model, resume=resume)
    ours, parent = load_folder(tmp_path / "model"), load_model(toy_model)
    assert ours.tokenizer.model == parent.tokenizer.model
    ours, parent = load_network(classifier_for, ours), plain_network(parent)
    torch.testing.assert_close(ours.encoder.state_dict(), parent.encoder.state_dict())
    torch.testing.assert_close(ours.embeddings[0], parent.source_embedding)
