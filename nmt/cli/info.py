"""`nmt info`: describe a model."""

import argparse
import json
from dataclasses import asdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument("--json", action="store_true", help="print one object, with every setting")


def run(args: argparse.Namespace) -> None:
    from nmt.data.languages import language_name
    from nmt.store import load_model

    model = load_model(args.model, task=None)
    shape, validation = model.settings.model, model.validation
    parameters = sum(parameter.numel() for parameter in model.network.parameters())
    if args.json:
        facts = {
            "task": model.settings.task,
            "source_lang": model.settings.data.source_lang,
            "target_lang": model.target_lang,
            "parameters": parameters,
            "vocab_size": len(model.tokenizer),
            "training_pairs": model.corpus.pairs,
            "validation": validation and asdict(validation),
            "settings": model.settings.model_dump(mode="json"),
        }
        print(json.dumps(facts, ensure_ascii=False))
        return
    target = f"{language_name(model.target_lang)} ({model.target_lang})"
    if model.settings.task == "caption":
        image = model.settings.image
        job, encoder = (
            {"Captions": f"in {target}"},
            f"{image.network}, frozen, on {image.size} x {image.size} pixels",
        )
    else:
        job = {"Translates": f"{language_name(model.source_lang)} ({model.source_lang}) to {target}"}
        encoder = f"bidirectional {shape.encoder_cell.upper()}, {shape.encoder_layers} x {shape.encoder_size}"
    decoder = f"{shape.decoder_cell.upper()}, {shape.decoder_layers} x {shape.decoder_size}"
    best = validation and f"greedy BLEU {validation.bleu:.2f} at step {validation.step:,}"
    rows = {
        **job,
        "Encoder": encoder,
        "Decoder": f"{shape.decoder} {decoder}",
        "Embeddings": f"{shape.embedding_size} wide, {'tied' if shape.tie_embeddings else 'separate'}",
        "Vocabulary": f"{len(model.tokenizer):,} pieces",
        "Parameters": f"{parameters:,}",
        "Trained on": f"{model.corpus.pairs:,} pairs",
        "Validation": best or "none",
    }
    for name, value in rows.items():
        print(f"{name:<12}{value}")
