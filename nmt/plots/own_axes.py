"""`nmt.heatmap`: a result on the user's own axes."""

from typing import get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from nmt.base.errors import NmtError
from nmt.base.links import WordAlignment
from nmt.base.results import Inspection
from nmt.base.translation import Translation
from nmt.plots.entry import AttentionEntry
from nmt.plots.figures import POINTS_PER_INCH
from nmt.plots.panel import SCALE_LABELS, Panel, draw_panel, label_size, panels_of, scale_of
from nmt.plots.weights import Level, Show

Result = Inspection | Translation | WordAlignment
CELL, AROUND = 2, (16, 9)  # times the size of a label's font: a cell, and the room for labels and scale


def heatmap(
    result: Result,
    ax: Axes | None = None,
    *,
    show: Show = "attention",
    pieces: bool = False,
    cmap: str | Colormap | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
    colorbar: bool = True,
) -> Axes:
    """Draw on `ax`, or on a new pyplot figure, in the style of `rcParams`. Returns the axes."""
    panel = _panel_of(result, show, "pieces" if pieces else "words")
    if not panel.values.size:
        raise NmtError("There is nothing to draw: a side is blank, or the model has no attention.")
    if ax is None:
        from matplotlib import pyplot  # whose figures a notebook shows

        size = (CELL * np.array(panel.values.shape[::-1]) + AROUND) * label_size() / POINTS_PER_INCH
        _, ax = pyplot.subplots(figsize=tuple(size), layout="constrained")
    mesh = draw_panel(ax, panel, scale_of([panel]), cmap)
    mesh.set_clim(vmin, vmax)
    if colorbar:
        ax.figure.colorbar(mesh, ax=ax, label=SCALE_LABELS[panel.kind])
    return ax


def _panel_of(result: Result, show: Show, unit: Level) -> Panel:
    if show not in get_args(Show):
        raise NmtError(f"There is no show='{show}'. Choose attention, scores or links.")
    if isinstance(result, WordAlignment):
        if show == "scores" or unit == "pieces":
            raise NmtError("A WordAlignment has no scores and no pieces. Give an Inspection for those.")
        values = np.zeros((len(result.target_spans), len(result.source_spans)), np.float32)
        for link in result.links:
            values[link.target, link.source] = link.confidence
        return Panel(result.source_words, result.target_words, values, "links")
    if isinstance(result, Translation):
        if not result._inspect:  # it was pickled, and has left its model behind
            if (show, unit) != ("attention", "pieces"):
                raise NmtError(
                    "An unpickled Translation has only pieces. Give pieces=True, or its alignment."
                )
            return Panel(result.source_pieces, result.pieces, result.attention)
        entry = AttentionEntry(result._inspect(), result.alignment if show == "links" else None)
    elif not isinstance(result, Inspection):
        raise TypeError(f"Give an Inspection, a Translation or a WordAlignment, not {type(result).__name__}.")
    elif show == "links":
        raise NmtError("An Inspection has no links. Give a Translation or a WordAlignment.")
    else:
        entry = AttentionEntry(result)
    return panels_of(entry, show, unit, whole=True)[0]
