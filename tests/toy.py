"""A small corpus from the demo's grammar, and settings that train on it in seconds."""

import os
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

import nmt
from nmt.corpora.toy_grammar import generate_pairs

NMT = str(Path(sys.executable).with_name("nmt"))
TINY = {
    "model.embedding_size": 16,
    "model.encoder_size": 8,
    "model.decoder_size": 16,
    "model.attention_size": 8,
    "tokenizer.vocab_size": 400,
    "training.batch_pieces": 600,
    "training.device": "cpu",
    "training.precision": "float32",
}


def write_corpus(prefix, pairs):
    for suffix, side in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
        Path(f"{prefix}.{suffix}").write_text("".join(f"{line}\n" for line in side), encoding="utf-8")
    return str(prefix)


def toy_pairs(count, seed=0):
    return [tuple(pair)[:2] for pair in generate_pairs(count, seed)]


def tiny_overrides(corpus, overrides=None):
    return {
        "data.source_lang": "en",
        "data.target_lang": "de",
        "data.train": corpus,
        **TINY,
        **(overrides or {}),
    }


def tiny_settings(corpus, overrides=None):
    return nmt.load_settings(None, tiny_overrides(corpus, overrides))


def prepare(settings):
    return nmt.TranslationData(settings).prepared


def train_arguments(corpus, out, overrides=None):
    settings = [f"{key}={value}" for key, value in tiny_overrides(corpus, overrides).items()]
    return ["train", "--out", str(out), *settings]


def start(command, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        command, **pipes, encoding="utf-8", env=os.environ | environment, start_new_session=True
    )


def checkpoint_of(folder):
    return torch.load(Path(folder, "checkpoints", "last.ckpt"), weights_only=True)


def assert_same_run(first, second):
    """Bit for bit: the last weights, the best weights and the best score."""
    one, other = checkpoint_of(first), checkpoint_of(second)
    assert one["global_step"] == other["global_step"]
    assert one["callbacks"] == other["callbacks"]
    torch.testing.assert_close(one["state_dict"], other["state_dict"], rtol=0, atol=0)
    best = [load_file(Path(folder, "model.safetensors")) for folder in (first, second)]
    torch.testing.assert_close(*best, rtol=0, atol=0)


def in_dialect(german):
    """A close relative of German, under the code `gsw`."""
    return german.replace("ei", "ii").replace("au", "uu").replace("en ", "e ").replace("k", "ch")
