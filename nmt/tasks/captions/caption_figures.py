"""A panel for each word of a caption, with its attention laid over the photo."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from nmt.base.arrays import Floats
from nmt.base.results import Caption
from nmt.plots.figures import fonts_for, shortened
from nmt.plots.report import PageData, describe_text, packed
from nmt.tasks.captions.cnn import read_image
from nmt.tasks.inputs import media_at
from nmt.tasks.reports import jpeg_address

PHOTO_SIDE = 480  # pixels; more would not show
DARKEST = 0.15  # the share of its light that a place without attention keeps
HAZE = 0.2  # the share of white in the photo, without which light on something black would not show
# In inches.
PANEL_SIDE, LEAST_WIDTH, TITLE_HEIGHT, GAP = 1.6, 0.9, 0.26, 0.06
MOST_COLUMNS = 5
LONGEST_LABEL = 16


class Photo(NamedTuple):
    number: int
    name: str
    image: Image.Image
    caption: Caption

    @classmethod
    def of(cls, number: int, file: Path, caption: Caption) -> "Photo":
        return cls(number, file.name, read_image(media_at(file), PHOTO_SIDE), caption)

    def figure(self) -> Figure:
        return draw_overlays(self.image, self.caption)

    def described(self) -> PageData:
        """For page/photos.js."""
        caption = self.caption
        return {
            "number": self.number,
            "source": describe_text(self.name),
            "target": describe_text(caption.text),
            "confidence": round(math.exp(caption.score), 6),
            "picture": jpeg_address(_thumbnail(self.image)),
            "words": caption.words,
            "side": caption.attention.shape[1],
            "attention": packed(caption.attention),
        }


def _thumbnail(photo: Image.Image) -> Image.Image:
    small = photo.copy()
    small.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
    return small


def _lit(photo: Image.Image, weights: Floats) -> np.ndarray:
    """The photo, bright where the weights are highest. The grid covers it from edge to edge."""
    smooth = Image.fromarray(weights / weights.max()).resize(photo.size, Image.Resampling.BICUBIC)
    light = DARKEST + (1 - DARKEST) * np.asarray(smooth).clip(0, 1)
    return ((np.asarray(photo) * (1 - HAZE) + 255 * HAZE) * light[:, :, None]).astype(np.uint8)


def draw_overlays(photo: Image.Image, caption: Caption) -> Figure:
    """The plain photo comes first."""
    photo, fonts = _thumbnail(photo), fonts_for(caption.words)
    panels = [("", np.asarray(photo))]
    panels += [(word, _lit(photo, grid)) for word, grid in zip(caption.words, caption.attention, strict=True)]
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
