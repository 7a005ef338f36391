"""Save a CTranslate2 model of Transformer-Tiny's shape, with random int8 weights."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
from ctranslate2.specs import TransformerSpec

LAYERS = 4
HEADS = 4
WIDTH = 128
FEED_FORWARD = 256

random = np.random.default_rng(0)


def weights(outputs: int, inputs: int) -> np.ndarray:
    return random.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32)


def fill_linear(linear: Any, outputs: int, inputs: int) -> None:
    linear.weight = weights(outputs, inputs)
    linear.bias = np.zeros(outputs, np.float32)


def fill_norm(norm: Any) -> None:
    norm.gamma = np.ones(WIDTH, np.float32)
    norm.beta = np.zeros(WIDTH, np.float32)


def fill_attention(attention: Any, fused_projections: list[int]) -> None:
    fill_norm(attention.layer_norm)
    for linear, count in zip(attention.linear, fused_projections, strict=True):
        fill_linear(linear, count * WIDTH, WIDTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    pieces = sentencepiece.SentencePieceProcessor(model_file=args.pieces)
    vocabulary = [pieces.id_to_piece(index) for index in range(len(pieces))]

    model = TransformerSpec.from_config((LAYERS, LAYERS), HEADS)
    model.encoder.embeddings[0].weight = weights(len(vocabulary), WIDTH)
    model.decoder.embeddings.weight = weights(len(vocabulary), WIDTH)
    model.decoder.projection.weight = weights(len(vocabulary), WIDTH)
    for stack in (model.encoder, model.decoder):
        fill_norm(stack.layer_norm)
        for layer in stack.layer:
            fill_attention(layer.self_attention, [3, 1])
            fill_norm(layer.ffn.layer_norm)
            fill_linear(layer.ffn.linear_0, FEED_FORWARD, WIDTH)
            fill_linear(layer.ffn.linear_1, WIDTH, FEED_FORWARD)
    for layer in model.decoder.layer:
        fill_attention(layer.attention, [1, 2, 1])

    model.register_source_vocabulary(vocabulary)
    model.register_target_vocabulary(vocabulary)
    model.validate()
    model.optimize(quantization="int8")
    args.folder.mkdir(exist_ok=True)
    model.save(str(args.folder))


if __name__ == "__main__":
    main()
