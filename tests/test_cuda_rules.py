"""Every task, on a pretended GPU. No real one runs these tests."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import nmt
from nmt.backends.decoding import Decoding
from tests import cues, shapes
from tests.toy import tiny_settings, toy_pairs, write_corpus

PAIRS = toy_pairs(12, seed=5)
ON_GPU = {"training.device": "cuda", "training.steps": 2, "training.validate_every": 2}
pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda there: there + torch.ones(3), "mixes devices"),
        (lambda there: torch.cat([there[:2].exp(), torch.ones(1)]), "mixes devices"),
        (lambda there: torch.nn.Linear(3, 1)(there), "mixes devices"),
        (lambda there: torch.ones(3)[there.long()], "mixes devices"),
        (lambda there: there * np.ones(3), "NumPy"),
        (
            lambda there: ThreadPoolExecutor().submit(lambda: there + there.to("cuda")).result(),
            "mixes devices",
        ),
        (lambda there: there.numpy(), "NumPy"),
        (lambda there: np.asarray(there.sum(0, keepdim=True)), "NumPy"),
    ],
)
def test_the_rules_catch_a_mistake(gpu, mistake, message):
    with pytest.raises((RuntimeError, TypeError), match=message):
        mistake(torch.ones(3, device="cuda"))


def test_the_rules_allow_what_cuda_does(gpu):
    layer = torch.nn.Linear(3, 2).to("cuda")
    (layer(torch.ones(4, 3).to("cuda"))[torch.tensor([0, 1])] * torch.tensor(2.0)).sum().backward()
    assert layer.bias.grad.is_cuda and layer.bias.grad.cpu().numpy().tolist() == [4, 4]


def train_resume_and_fine_tune(settings_with, folder):
    nmt.train(settings_with(ON_GPU), folder / "first")
    nmt.train(settings_with(ON_GPU | {"training.steps": 3}), folder / "first", resume=True)
    nmt.train(settings_with(ON_GPU), folder / "tuned", init_from=folder / "first")
    assert torch.load(folder / "first/checkpoints/last.ckpt")["global_step"] == 3
    return folder / "tuned"


@pytest.fixture
def corpus(tmp_path):
    """An untrained model writes up to the limit, so the one validation pair is short."""
    valid = write_corpus(tmp_path / "valid", [("king", "König")])
    return write_corpus(tmp_path / "train", toy_pairs(60)), {"data.valid": valid}


def test_training_to_translate(gpu, corpus, tmp_path):
    train, valid = corpus
    losses = {
        "training.consistency": 1,
        "training.coverage_penalty": 0.1,
        "training.dropout_warmup_epochs": 0,
    }
    train_resume_and_fine_tune(lambda more: tiny_settings(train, valid | losses | more), tmp_path)


def test_bahdanaus_decoder_with_lstms(gpu, corpus, tmp_path):
    train, valid = corpus
    model = {"model.decoder": "bahdanau", "model.encoder_cell": "lstm", "model.decoder_cell": "lstm"}
    nmt.train(tiny_settings(train, valid | model | ON_GPU), tmp_path / "run")
    assert torch.load(tmp_path / "run/checkpoints/last.ckpt")["global_step"] == 2


def test_back_translating_in_both_directions(gpu, corpus, tmp_path):
    train, valid = corpus
    (tmp_path / "mono.de").write_text("".join(f"{german}\n" for _, german in PAIRS), encoding="utf-8")
    more = {"data.mono": str(tmp_path / "mono.de"), "data.both_directions": True, "training.steps": 6}
    nmt.train(tiny_settings(train, valid | ON_GPU | more), tmp_path / "run")
    assert nmt.Translator.load(tmp_path / "run", source_lang="de", device="cuda").target_lang == "en"


def test_fine_tuning_without_the_old_corpus_and_resuming_it(gpu, toy_model, corpus, tmp_path):
    given = {"data.train": corpus[0]} | corpus[1] | ON_GPU
    for steps in 1, 2:
        settings = nmt.load_settings(None, given | {"training.steps": steps})
        nmt.train(settings, tmp_path / "tuned", init_from=toy_model, resume=True)
    assert torch.load(tmp_path / "tuned/checkpoints/last.ckpt")["global_step"] == 2


def test_inspecting_scoring_and_aligning(gpu, taught_model):
    def results(**where):
        translator = nmt.Translator.load(taught_model, **where, precision="float32")
        links = nmt.Aligner(Decoding(translator.model, **where, precision="float32")).align_all(PAIRS)
        scores = [one.log_probability for one in translator.score_all(PAIRS)]
        return list(map(str, links)), np.r_[scores, translator.inspect(*PAIRS[0]).attention.ravel()]

    (links, numbers), (expected_links, expected) = results(device="cuda"), results(device="cpu")
    np.testing.assert_allclose(numbers, expected, atol=1e-3)
    assert links == expected_links


def test_captions(tiny_cnn, gpu, tmp_path):
    table = shapes.write_table(tmp_path / "shapes", 24, seed=7)
    model = train_resume_and_fine_tune(lambda more: shapes.caption_settings(table, tiny_cnn, more), tmp_path)
    there, here = (
        nmt.Captioner.load(model, device=device, precision="float32").caption(table.parent / "images/0.png")
        for device in ("cuda", "cpu")
    )
    assert there.text == here.text


@pytest.mark.parametrize("config", ["text-classifier", "speech-acrnn", "speech-pretrained"])
def test_classes(gpu, tmp_path, config):
    if config == "text-classifier":
        table, source, extras = cues.write_texts(tmp_path / "texts.tsv", 40), "a splendid film", {}
    else:
        table, source = cues.write_clips(tmp_path, 20, seed=7), tmp_path / "clips/0.wav"
        extras = {"audio.network": str(cues.write_speech_model(tmp_path / "network"))}
    model = train_resume_and_fine_tune(
        lambda more: cues.tiny_settings(config, table, extras | more), tmp_path
    )
    there, here = (nmt.Classifier.load(model, device=device).classify(source) for device in ("cuda", "cpu"))
    assert there.probabilities == pytest.approx(here.probabilities, abs=1e-5)
