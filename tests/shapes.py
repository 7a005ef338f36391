"""Pictures of coloured shapes with their captions, and a tiny random CNN to look at them."""

import json
from random import Random

import torch
from PIL import Image, ImageDraw

import nmt

SIDE, GRID = 64, 4
COLOURS = ["red", "green", "blue"]
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]  # (row, column)


def picture(random):
    """A square and a dot in two corners. Gives the image, its caption, and the two corners."""
    image = Image.new("RGB", (SIDE, SIDE))
    colours, corners = random.choices(COLOURS, k=2), random.sample(CORNERS, 2)
    canvas = ImageDraw.Draw(image)
    for draw, size, colour, (row, column) in zip(
        (canvas.rectangle, canvas.ellipse), (24, 9), colours, corners, strict=True
    ):
        left, top = (SIDE // 2 * place + 16 - size // 2 + random.randint(-2, 2) for place in (column, row))
        draw((left, top, left + size, top + size), fill="lime" if colour == "green" else colour)
    return image, f"a {colours[0]} square and a {colours[1]} dot", corners


def write_table(folder, count, seed=0):
    random, rows = Random(seed), ["image\tcaption"]
    (folder / "images").mkdir(parents=True)
    for number in range(count):
        image, caption, _ = picture(random)
        image.save(folder / "images" / f"{number}.png")
        rows.append(f"images/{number}.png\t{caption}")
    (folder / "captions.tsv").write_text("\n".join(rows) + "\n")
    return folder / "captions.tsv"


def write_cnn(folder, seed=0):
    """Each cell of its grid sees only its own part of the picture, and a little around it."""
    from transformers import ConvNextConfig, ConvNextModel

    torch.manual_seed(seed)
    config = ConvNextConfig(patch_size=SIDE // GRID, num_stages=1, hidden_sizes=[32], depths=[1])
    ConvNextModel(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": 0.5, "image_std": 0.5}))
    return folder


def caption_overrides(table, cnn, overrides=None):
    sizes = {"embedding_size": 32, "encoder_size": 16, "decoder_size": 32, "attention_size": 32}
    return {
        "data.train": str(table),
        "image.network": str(cnn),
        "image.size": SIDE,
        **{f"model.{name}": size for name, size in sizes.items()},
        "search.no_repeats": 3,  # two shapes may be of one colour
        "model.dropout": 0,
        "model.word_dropout": 0,
        "training.batch_pieces": 512,
        "training.learning_rate": 0.01,
        "training.validate_every": 1000,
        "training.device": "cpu",
        "training.precision": "float32",
        **(overrides or {}),
    }


def caption_settings(table, cnn, overrides=None):
    return nmt.load_settings("configs/caption.yaml", caption_overrides(table, cnn, overrides))
