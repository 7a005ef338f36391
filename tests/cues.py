"""Long clips and texts with one short cue at a random place, and a tiny random speech model.

The class `plain` has no cue. Without it, a model could get by with noticing only one of the other two.
"""

import json
from random import Random

import numpy as np
import soundfile
import torch

import nmt

RATE, SECONDS, CUE_SECONDS = 16_000, 2, 0.1
PITCHES = {"low": 500, "NA": 3000}  # a table's reader must not take NA for a missing value
CUE_WORDS = {"01": "splendid", "1": "dreadful"}  # nor these for one number
FILLERS = ["the", "a", "film", "of", "and", "is", "with", "story", "about", "two", "people", "in", "town"]


def clip(random, label):
    """Noise with the label's tone, if it has one. Gives the samples, and the tone's start in seconds."""
    samples = np.random.default_rng(random.getrandbits(32)).normal(0, 0.02, RATE * SECONDS)
    start, times = random.randrange(int(RATE * (SECONDS - CUE_SECONDS))), np.arange(RATE * CUE_SECONDS) / RATE
    samples[start : start + len(times)] += 0.3 * np.sin(2 * np.pi * PITCHES.get(label, 0) * times)
    return samples, start / RATE


def text(random, label):
    words = random.choices(FILLERS, k=random.randint(40, 60))
    words.insert(random.randrange(len(words)), CUE_WORDS.get(label, "film"))
    return " ".join(words)


def write_clips(folder, count, seed=0):
    """Five speakers, and uneven classes."""
    random, rows = Random(seed), ["path\tlabel\tspeaker"]
    (folder / "clips").mkdir(parents=True)
    for number in range(count):
        label = ["NA", "low", "low", "plain"][number % 4]
        soundfile.write(folder / "clips" / f"{number}.wav", clip(random, label)[0], RATE)
        rows.append(f"clips/{number}.wav\t{label}\t0{number % 5}")
    (folder / "clips.tsv").write_text("\n".join(rows) + "\n")
    return folder / "clips.tsv"


def write_texts(path, count, seed=0):
    random = Random(seed)
    rows = [f"{text(random, label)}\t{label}\n" for label in random.choices([*CUE_WORDS, "plain"], k=count)]
    path.write_text("text\tlabel\n" + "".join(rows))
    return path


def write_speech_model(folder, seed=0):
    from transformers import Wav2Vec2Config, Wav2Vec2Model

    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "num_hidden_layers": 3}
    convolutions = {"conv_dim": [8, 8], "conv_kernel": [20, 16], "conv_stride": [20, 16]}
    config = Wav2Vec2Config(
        **sizes, **convolutions, num_conv_pos_embeddings=4, num_conv_pos_embedding_groups=2
    )
    Wav2Vec2Model(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"do_normalize": True}))
    return folder


def tiny_overrides(table, overrides=None):
    return {
        "data.train": str(table),
        **{f"model.{name}": 12 for name in ("embedding_size", "encoder_size")},
        "model.dense_size": 32,
        "model.dropout": 0.1,
        "model.word_dropout": 0,
        "tokenizer.vocab_size": 400,
        "audio.bands": 12,
        "audio.channels": [8, 4],
        "audio.band_shift": 0,
        "audio.gain_db": 0,
        "audio.masking": 0,
        "audio.layers": [0, 2],
        "training.batch_pieces": 1600,
        "training.learning_rate": 0.01,
        "training.validate_every": 1000,
        "training.device": "cpu",
        "training.precision": "float32",
        **(overrides or {}),
    }


def tiny_settings(config, table, overrides=None):
    return nmt.load_settings(f"configs/{config}.yaml", tiny_overrides(table, overrides))
