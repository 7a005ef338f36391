"""`nmt info`: describe a model."""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from nmt.base.direction import Direction
from nmt.text.languages import language_name

if TYPE_CHECKING:
    from nmt.settings.definition import Settings

# From the corpus, and not learnt.
COUNTED = "mean", "deviation", "lexicon.pieces", "lexicon.probabilities"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument("--json", action="store_true", help="print one object, with every setting")


def run(args: argparse.Namespace) -> None:
    from nmt.store.folder import load_folder
    from nmt.store.phrase_table import TABLE_NAMES

    model = load_folder(args.model)
    settings, validation, pieces = model.settings, model.validation, len(model.tokenizer or ())
    parameters = sum(
        values.size for name, values in model.weights.items() if name not in COUNTED + TABLE_NAMES
    )
    if args.json:
        facts = {
            "task": settings.task,
            "source_lang": settings.data.source_lang,
            "target_lang": settings.data.target_lang,
            "directions": model.directions if settings.task == "translate" else [],
            "parameters": parameters,
            "vocab_size": pieces,
            "training_pairs": model.corpus.pairs,
            "validation": validation and asdict(validation),
            "settings": settings.model_dump(mode="json"),
        }
        print(json.dumps(facts, ensure_ascii=False))
        return
    classifies = settings.task == "classify"
    rows = (_classifier(settings) if classifies else _writer(settings, model.directions)) | {
        "Vocabulary": f"{pieces:,} pieces" if pieces else "none",
        "Parameters": f"{parameters:,}",
        "Trained on": f"{model.corpus.pairs:,} {'examples' if classifies else 'pairs'}",
        "Validation": f"{validation} at step {validation.step:,}" if validation else "none",
    }
    for name, value in rows.items():
        print(f"{name:<12}{value}")


def _writer(settings: "Settings", directions: list[Direction]) -> dict[str, str]:
    shape, image = settings.model, settings.image
    if settings.task == "caption":
        encoder = f"{image.network}, frozen, on {image.size} x {image.size} pixels"
        rows = {"Captions": f"in {_language(settings.data.target_lang)}", "Encoder": encoder}
    else:
        rows = {
            "Translates": "; ".join(" to ".join(map(_language, direction)) for direction in directions),
            "Encoder": _encoder(settings),
        }
    cells = f"{shape.decoder_cell.upper()}, {shape.decoder_layers} x {shape.decoder_size}"
    return rows | {
        "Decoder": f"{shape.decoder} {cells}",
        "Embeddings": f"{shape.embedding_size} wide, {'tied' if shape.tie_embeddings else 'separate'}",
    }


def _classifier(settings: "Settings") -> dict[str, str]:
    audio = settings.audio
    inputs = {
        None: "text",
        "log-mel": f"speech, as {audio.bands} log-mel bands through {len(audio.channels)} convolutions",
        "pretrained": f"speech, as layers {audio.layers[0]} to {audio.layers[1]} of {audio.network}, frozen",
    }
    return {
        "Classifies": inputs[audio.features],
        "Classes": ", ".join(settings.data.classes or ()),
        "Encoder": _encoder(settings),
        "Pooling": settings.model.pooling,
    }


def _encoder(settings: "Settings") -> str:
    shape = settings.model
    return f"bidirectional {shape.encoder_cell.upper()}, {shape.encoder_layers} x {shape.encoder_size}"


def _language(code: str | None) -> str:

    return f"{language_name(str(code))} ({code})"
