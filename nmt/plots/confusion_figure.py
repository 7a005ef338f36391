"""The confusion matrix of a classifier."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nmt.errors import NmtError
from nmt.plots.fonts import fonts_for, shortened
from nmt.plots.heatmap import COLOURS
from nmt.values.confusion import Confusion

MOST_CLASSES = 100
CELL = 0.45  # inches


def draw_confusion(confusion: Confusion) -> Figure:
    """Each cell has its count, and is shaded by its share of the row."""
    if (count := len(confusion.classes)) > MOST_CLASSES:
        raise NmtError(f"A figure holds at most {MOST_CLASSES} classes, not {count:,}. Use --json instead.")
    fonts = fonts_for(confusion.classes)
    names = [fonts.drawable(shortened(name)) for name in confusion.classes]
    side = 1.6 + CELL * len(names) + 0.08 * max(map(len, names))
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    shares = confusion.counts / confusion.sizes.clip(1)[:, None]
    axes.imshow(shares, COLOURS, vmin=0, vmax=1)
    for row, column in np.argwhere(confusion.counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(confusion.counts[row, column]), ha="center", va="center", color=colour)
    style: dict[str, Any] = {"fontfamily": fonts.families, "parse_math": False}
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", **style)
    axes.set_yticks(range(len(names)), names, **style)
    axes.set(xlabel="predicted", ylabel="label")
    axes.set_title(f"average recall {confusion.average_recall:.1f}", fontsize=10)
    return figure
