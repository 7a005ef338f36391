"""A panel for each word of a caption, with its attention laid over the photo."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from nmt.base.results import Caption
from nmt.plots.figures import fonts_for, save_figure, shortened
from nmt.plots.page_data import Sentence, describe_text, packed
from nmt.plots.report import page_parts, save_page
from nmt.text.words import Matrix

PHOTO_SIDE = 480  # pixels; more would not show
DARKEST = 0.15  # the share of its light that a place without attention keeps
HAZE = 0.2  # the share of white in the photo, without which light on something black would not show
# In inches.
PANEL_SIDE, LEAST_WIDTH, TITLE_HEIGHT, GAP = 1.6, 0.9, 0.26, 0.06
MOST_COLUMNS = 5
LONGEST_LABEL = 16


def thumbnail(photo: Image.Image) -> Image.Image:
    small = photo.copy()
    small.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
    return small


def lit(photo: Image.Image, weights: Matrix) -> np.ndarray:
    """The photo, bright where the weights are highest. The grid covers it from edge to edge."""
    smooth = Image.fromarray(weights / weights.max()).resize(photo.size, Image.Resampling.BICUBIC)
    light = DARKEST + (1 - DARKEST) * np.asarray(smooth).clip(0, 1)
    return ((np.asarray(photo) * (1 - HAZE) + 255 * HAZE) * light[:, :, None]).astype(np.uint8)


def save_overlays(photo: Image.Image, caption: Caption, path: Path) -> None:
    save_figure(draw_overlays(photo, caption), path)


def draw_overlays(photo: Image.Image, caption: Caption) -> Figure:
    """The plain photo comes first."""
    photo, fonts = thumbnail(photo), fonts_for(caption.words)
    panels = [("", np.asarray(photo))]
    panels += [(word, lit(photo, grid)) for word, grid in zip(caption.words, caption.attention, strict=True)]
    rows = math.ceil(len(panels) / MOST_COLUMNS)
    columns = math.ceil(len(panels) / rows)
    width, height = (PANEL_SIDE * side / max(photo.size) for side in photo.size)
    across, down = max(width, LEAST_WIDTH) + GAP, height + TITLE_HEIGHT
    figure = Figure(figsize=(columns * across + GAP, rows * down + GAP), facecolor="white")
    for index, (word, picture) in enumerate(panels):
        row, column = divmod(index, columns)
        box = (column + 0.5) * across + (GAP - width) / 2, (rows - 1 - row) * down + GAP, width, height
        axes = figure.add_axes(tuple(np.divide(box, np.tile(figure.get_size_inches(), 2))))
        axes.imshow(picture)
        axes.set_axis_off()
        label = shortened(word, LONGEST_LABEL)
        axes.set_title(fonts.drawable(label), fontfamily=fonts.families, fontsize=9, pad=3, parse_math=False)
    return figure


# The HTML report for captions. page/photos.js is the other end.

SCRIPTS = ["model.js", "elements.js", "pointing.js", "list.js", "photos.js"]


class Photo(NamedTuple):
    number: int
    name: str
    image: Image.Image
    caption: Caption


def save_photo_report(
    photos: Iterable[Photo], path: Path, left_out: Sequence[str] = (), overwrite: bool = False
) -> None:
    parts = page_parts("photos.html", SCRIPTS, map(_describe, photos), {"title": "Captions"}, left_out)
    save_page(parts, path, overwrite)


def jpeg_address(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _describe(photo: Photo) -> Sentence:
    caption = photo.caption
    return {
        "number": photo.number,
        "source": describe_text(photo.name),
        "target": describe_text(caption.text),
        "confidence": round(math.exp(caption.score), 6),
        "picture": jpeg_address(thumbnail(photo.image)),
        "words": caption.words,
        "side": caption.attention.shape[1],
        "attention": packed(caption.attention),
    }
