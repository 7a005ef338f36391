"""Whole figures of heatmaps, at the size for print: panels in rows, one scale, and a footnote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from nmt.base.errors import NmtError
from nmt.base.pieces import END_LABEL
from nmt.plots.entry import AnyEntry
from nmt.plots.figures import DOTS_PER_INCH, PLAIN, POINTS_PER_INCH, Look, fonts_for, save_figure
from nmt.plots.panel import QUIET, SCALE_LABELS, Panel, draw_panel, label_size, panels_of, scale_of
from nmt.plots.weights import WORD_START, Level, Show

# In inches. Cells shrink until 60 words fit across a page; after that the figure grows instead.
GRID_SIDE, ROW_WIDTH = 5.8, 10
SMALLEST_CELL = 0.095
MARGIN = 0.05
PANEL_GAP = 0.15
LARGEST_CELL = 2.25  # times the size of its label's font
LARGEST_LABEL = 0.88  # of its cell
SMALLEST_FONT = 3  # points
FITTINGS = 8


@dataclass(frozen=True)
class Heatmap:
    panels: list[Panel]
    across: int = 1


def heatmap_of(entry: AnyEntry, show: Show = "attention", unit: Level = "words") -> Heatmap:
    """A few sentences stand under each other, and many in rows, so that the figure is no endless strip."""
    panels = panels_of(entry, show, unit)
    return Heatmap(panels, round(math.sqrt(len(panels) / 2)))


def side_by_side(entries: Sequence[AnyEntry], names: Sequence[str], show: Show, unit: Level) -> Heatmap:
    """What several models make of one line."""
    panels = [
        replace(panels_of(entry, show, unit, whole=True)[0], title=name)
        for entry, name in zip(entries, names, strict=True)
    ]
    return Heatmap(panels, len(panels))


def save_heatmap(heatmap: Heatmap, path: Path, overwrite: bool = False, look: Look = PLAIN) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    save_figure(draw_heatmap(heatmap, look), path, overwrite, look)


def draw_heatmap(heatmap: Heatmap, look: Look = PLAIN) -> Figure:
    """Its axes are the panels', and then the scale's."""
    shapes = np.array([panel.values.shape[::-1] for panel in heatmap.panels])
    cells = np.array([shapes[: heatmap.across, 0].sum(), shapes[:: heatmap.across, 1].sum()])
    with look.applied():
        largest = LARGEST_CELL * label_size() / POINTS_PER_INCH
        cell = np.full(
            2, np.clip(min(GRID_SIDE / shapes.max(), ROW_WIDTH / cells[0]), SMALLEST_CELL, largest)
        )
        figure = _draw(heatmap, cell, look.footnote)
        if not look.width:
            return _cropped(figure)

        # Labels keep their size while they fit their cells, so the right cell is found by trying.
        wanted = np.array([look.width, look.height or math.inf])
        for attempt in range(FITTINGS):
            spare = wanted - figure.get_tightbbox().padded(MARGIN).size
            change = spare / cells if look.height else spare[0] / cells[0]
            if spare.min() > -MARGIN / 2 and (attempt > FITTINGS / 2 or np.max(change * cells) < MARGIN):
                return _cropped(figure, look)
            cell = np.maximum(cell + 0.9 * change, SMALLEST_FONT / LARGEST_LABEL / POINTS_PER_INCH)
            figure = _draw(heatmap, cell, look.footnote)
    raise NmtError(
        "The figure does not fit that size.", "Give a larger --size, a shorter sentence or --no-footnote."
    )


def _draw(heatmap: Heatmap, cell: np.ndarray, has_footnote: bool) -> Figure:
    """On a figure of one square inch, so that the boxes are given in inches, as a `cell`'s two sides are."""
    # It has the file's resolution, because small text measures narrower at a coarser one.
    figure = Figure(figsize=(1, 1), dpi=DOTS_PER_INCH)
    figure.set_layout_engine("none")  # whatever the style says
    FigureCanvasAgg(figure)
    panels, scale = heatmap.panels, scale_of(heatmap.panels)
    font = min(label_size(), LARGEST_LABEL * cell.min() * POINTS_PER_INCH)
    with matplotlib.rc_context({"xtick.labelsize": font, "ytick.labelsize": font}):
        for place, panel in enumerate(panels):
            width, height = cell * panel.values.shape[::-1]
            grid = figure.add_axes((0, -height, width, height))
            mesh = draw_panel(grid, panel, scale)
            if panel.title:
                _draw_title(grid, panel.title, font)
                if place % heatmap.across and panel.target == panels[place - 1].target:
                    grid.set_yticks([])  # its neighbour's labels serve
    _arrange(figure.axes, heatmap.across)

    grids = Bbox.union([grid.get_position() for grid in figure.axes])
    height = float(np.clip(grids.height, 0.8, 2))
    axes = figure.add_axes((grids.x1 + 0.1, grids.y1 - height, 0.08, height))
    bar = figure.colorbar(mesh, cax=axes, ticks=MaxNLocator(4) if panel.kind == "scores" else [0, 0.5, 1])
    small = max(0.8 * font, min(font, 6))
    bar.set_label(", ".join(dict.fromkeys(SCALE_LABELS[one.kind] for one in panels)), fontsize=1.1 * small)
    axes.tick_params(labelsize=small, length=2, width=0.5, pad=2)
    if has_footnote:
        drawn, text = figure.get_tightbbox(), "\n".join(_footnote(panels))
        fonts = fonts_for(text.split())
        style = {"fontfamily": fonts.families, "fontsize": small, "alpha": QUIET, "linespacing": 1.4}
        figure.text(drawn.x0, drawn.y0 - 0.1, fonts.drawable(text), style, va="top", parse_math=False)
    return figure


def _draw_title(grid: Axes, title: str, font: float) -> None:
    """Matplotlib lifts a title over the labels only on axes that are inside their figure."""
    labels, fonts = grid.xaxis.get_tightbbox() or grid.bbox, fonts_for(title.split())
    pad = (labels.y1 - grid.bbox.y1) / DOTS_PER_INCH * POINTS_PER_INCH + font / 2
    style = {"fontfamily": fonts.families, "fontsize": 1.2 * font, "parse_math": False}
    grid.set_title(fonts.drawable(title), style, "center", pad, y=1)


def _arrange(grids: list[Axes], across: int) -> None:
    """Each has its top left corner at the origin. Move them apart, into rows and columns."""
    boxes = [Bbox(box.get_points() / DOTS_PER_INCH) for grid in grids if (box := grid.get_tightbbox())]
    columns = [Bbox.union(boxes[first::across]) for first in range(across)]
    top = 0.0
    for first in range(0, len(grids), across):
        row, left = Bbox.union(boxes[first : first + across]), 0.0
        for grid, column in zip(grids[first : first + across], columns, strict=False):
            grid.set_position(grid.get_position().translated(left - column.x0, top - row.y1))
            left += column.width + PANEL_GAP
        top -= row.height + PANEL_GAP


def _footnote(panels: list[Panel]) -> list[str]:
    notes = list(dict.fromkeys(panel.note for panel in panels if panel.note))
    if len(notes) > 1:
        notes = [f"{panel.title}: {panel.note}" for panel in panels]
    has_gaps = not all(np.isfinite(panel.values).all() for panel in panels)
    has_gold = any(panel.gold and panel.gold.possible for panel in panels)
    needs = {
        f"{END_LABEL} ends a sentence.": panels[0].source[-1:] == [END_LABEL],
        f"{WORD_START} is the space before a word.": any(WORD_START in one for one in panels[0].source),
        "Grey: copied without the model, or another sentence.": has_gaps,
        "A square is a word link.": any(panel.links for panel in panels),
        "A dot is a sure gold link, and a ring a possible one.": has_gold,
    }
    return notes + [line for line, is_needed in needs.items() if is_needed]


def _cropped(figure: Figure, look: Look = PLAIN) -> Figure:
    """Give a one-inch figure the size that was asked for, or that of its drawing, moving nothing apart."""
    drawn = figure.get_tightbbox().padded(MARGIN)
    size = np.array([look.width or drawn.width, look.height or drawn.height])
    corner = drawn.p0 - (size - drawn.size) / 2
    for axes in figure.axes:
        axes.set_position(Bbox((axes.get_position().get_points() - corner) / size))
    for text in figure.texts:
        text.set_position(tuple((text.get_position() - corner) / size))
    figure.set_size_inches(*size)
    return figure
