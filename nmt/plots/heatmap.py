"""Heatmaps for papers: the source across the top, and a row for each target word."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PatchCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from nmt.base.arrays import Floats
from nmt.base.links import GoldLinks
from nmt.base.pieces import END_LABEL
from nmt.plots.entry import AnyEntry, LinkEntry
from nmt.plots.figures import DOTS_PER_INCH, fonts_for, save_figure, shortened
from nmt.plots.weights import WORD_START, Cell, Level, Show, weights_by_sentence

# From white to dark, so that it also reads in a grey print.
COLOURS = LinearSegmentedColormap.from_list("nmt", ["#ffffff", "#a9cbe8", "#3f83c0", "#0b2f66"])
NO_NUMBER_COLOUR = "#e2e2e2"
QUIET_COLOUR = "#6b7480"
LINK_COLOUR = "#f07800"
GOLD_COLOUR = "#0c9463"
FRAME_COLOUR = "#9aa3ad"
SCALE_LABELS = {"attention": "attention", "scores": "score", "links": "link probability"}

# In inches. Cells shrink until 60 words fit across a page; after that the figure grows instead.
GRID_SIDE = 5.8
LARGEST_CELL = 0.28
SMALLEST_CELL = 0.095
MARGIN = 0.05
PANEL_GAP = 0.2
POINTS_PER_INCH = 72
LARGEST_FONT = 9
MOST_CELLS_WITHOUT_GUIDES = 20
# Beyond this, a shape for each cell makes SVG and PDF files slow to open.
MOST_VECTOR_CELLS = 10_000


@dataclass(frozen=True)
class Panel:
    """One sentence."""

    source: list[str]
    target: list[str]
    values: Floats  # [T, S]; not finite where the model computed none
    links: set[Cell] = field(default_factory=set)
    gold: GoldLinks | None = None  # as cells


@dataclass(frozen=True)
class Heatmap:
    panels: list[Panel]
    kind: Show = "attention"
    note: str = ""  # on where the numbers come from


def heatmap_of(entry: AnyEntry, show: Show = "attention", unit: Level = "words") -> Heatmap:
    """Any links that the entry has are drawn over the numbers."""
    if isinstance(entry, LinkEntry):
        found, values = entry.alignment, entry.probabilities
        panel = Panel(found.source_words, found.target_words, values, found.word_pairs, entry.gold)
        return Heatmap([panel], "links", entry.note)
    panels = []
    for weights in weights_by_sentence(entry.inspection, unit, entry.tokenized):
        attention = np.where(np.isfinite(weights.scores), weights.attention, np.nan)
        values = weights.scores if show == "scores" else attention
        links = {link[:2] for link in weights.link_cells(entry.alignment)} if entry.alignment else set()
        gold = entry.gold and weights.gold_cells(entry.gold)
        panels.append(Panel(weights.source.marked_labels, weights.target.marked_labels, values, links, gold))
    return Heatmap(panels, "scores" if show == "scores" else "attention", entry.note)


def save_heatmap(heatmap: Heatmap, path: Path, overwrite: bool = False) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    save_figure(draw_heatmap(heatmap), path, overwrite)


def draw_heatmap(heatmap: Heatmap) -> Figure:
    """A figure at the size for print, cropped to its labels."""
    longest = max(max(panel.values.shape) for panel in heatmap.panels)
    cell = float(np.clip(GRID_SIDE / longest, SMALLEST_CELL, LARGEST_CELL))

    # A figure of one square inch, so that the boxes are given in inches. `_crop` sizes it afterwards.
    # It has the file's resolution, because small text measures narrower at a coarser one.
    figure = Figure(figsize=(1, 1), dpi=DOTS_PER_INCH, facecolor="white")
    FigureCanvasAgg(figure)
    _arrange([_draw_panel(figure, panel, heatmap.kind, cell) for panel in heatmap.panels])
    drawn = figure.get_tightbbox()
    legend = "\n".join(_legend(heatmap))
    figure.text(drawn.x0, drawn.y0 - 0.1, legend, va="top", fontsize=7, color=QUIET_COLOUR, linespacing=1.4)
    _crop(figure)
    return figure


def _draw_panel(figure: Figure, panel: Panel, kind: Show, cell: float) -> list[Axes]:
    """The grid, with its top left corner at the origin, and its scale."""
    rows, columns = panel.values.shape
    font_size = min(LARGEST_FONT, 0.88 * cell * POINTS_PER_INCH)
    grid = figure.add_axes((0, -rows * cell, columns * cell, rows * cell))
    scale_height = float(np.clip(rows * cell, 0.8, 2))
    scale = figure.add_axes((columns * cell + 0.1, -scale_height, 0.08, scale_height))

    mesh = _draw_cells(grid, panel.values, kind)
    _draw_guides(grid, rows, columns)
    _draw_links(grid, panel.links, cell)
    if panel.gold:
        _draw_gold(grid, panel.gold)
    _draw_labels(grid, panel, cell, font_size)
    _draw_scale(figure, scale, mesh, kind, font_size)
    return [grid, scale]


def _arrange(panels: list[list[Axes]]) -> None:
    """A few sentences stand under each other, and many in rows, so that the figure is no endless strip."""
    across = round(math.sqrt(len(panels) / 2))
    in_dots = [Bbox.union([box for axes in panel if (box := axes.get_tightbbox())]) for panel in panels]
    boxes = [Bbox(box.get_points() / DOTS_PER_INCH) for box in in_dots]
    width, top = Bbox.union(boxes).width + PANEL_GAP, 0.0
    for first in range(0, len(panels), across):
        row = Bbox.union(boxes[first : first + across])
        for column, panel in enumerate(panels[first : first + across]):
            for axes in panel:
                axes.set_position(axes.get_position().translated(column * width, top - row.y1))
        top -= row.height + PANEL_GAP


def _legend(heatmap: Heatmap) -> list[str]:
    panels = heatmap.panels
    has_gold = any(panel.gold and panel.gold.possible for panel in panels)
    needs = {
        heatmap.note: bool(heatmap.note),
        f"{END_LABEL} ends a sentence.": panels[0].source[-1:] == [END_LABEL],
        f"{WORD_START} is the space before a word.": any(WORD_START in one for one in panels[0].source),
        "Grey: copied without the model.": not all(np.isfinite(panel.values).all() for panel in panels),
        "A square is a word link.": any(panel.links for panel in panels),
        "A dot is a sure gold link, and a ring a possible one.": has_gold,
    }
    return [line for line, is_needed in needs.items() if is_needed]


def _draw_cells(grid: Axes, values: Floats, kind: Show) -> QuadMesh:
    # A mesh stays sharp in a PDF, where some viewers blur an image. Edges hide the seams between cells.
    colours = COLOURS.with_extremes(bad=NO_NUMBER_COLOUR)
    mesh = grid.pcolormesh(values, cmap=colours, edgecolors="face", linewidth=0.1)
    mesh.set_rasterized(values.size > MOST_VECTOR_CELLS)
    if kind != "scores":
        mesh.set_clim(0, 1)
    grid.invert_yaxis()
    grid.spines[:].set(color=FRAME_COLOUR, linewidth=0.5)
    return mesh


def _draw_guides(grid: Axes, rows: int, columns: int) -> None:
    """Faint lines, which lead the eye from a cell to its labels across a large grid."""
    if max(rows, columns) > MOST_CELLS_WITHOUT_GUIDES:
        grid.hlines(range(5, rows, 5), 0, columns, color=FRAME_COLOUR, linewidth=0.25, alpha=0.6)
        grid.vlines(range(5, columns, 5), 0, rows, color=FRAME_COLOUR, linewidth=0.25, alpha=0.6)


def _draw_links(grid: Axes, links: set[Cell], cell: float) -> None:
    squares = [Rectangle((column + 0.1, row + 0.1), 0.8, 0.8) for column, row in sorted(links)]
    width = max(0.7, 0.08 * cell * POINTS_PER_INCH)
    grid.add_collection(PatchCollection(squares, facecolor="none", edgecolor=LINK_COLOUR, linewidth=width))


def _draw_gold(grid: Axes, gold: GoldLinks) -> None:
    """A dot for a sure link, and a ring for a possible one."""
    for column, row in sorted(gold.possible):
        sure = (column, row) in gold.sure
        face, edge = (GOLD_COLOUR, "white") if sure else ("white", GOLD_COLOUR)
        centre, radius = (column + 0.5, row + 0.5), 0.24 if sure else 0.15
        grid.add_artist(Circle(centre, radius, facecolor=face, edgecolor=edge, linewidth=0.5))


def _draw_labels(grid: Axes, panel: Panel, cell: float, font_size: float) -> None:
    fonts = fonts_for(panel.source + panel.target)
    grid.xaxis.tick_top()
    grid.tick_params(length=0, pad=3)
    for axis, labels in [(grid.xaxis, panel.source), (grid.yaxis, panel.target)]:
        axis.set_ticks(
            np.arange(len(labels)) + 0.5,
            [fonts.drawable(shortened(label)) for label in labels],
            fontfamily=fonts.families,
            fontsize=font_size,
            parse_math=False,
            usetex=False,
        )
        if labels[-1] == END_LABEL:
            axis.get_ticklabels()[-1].set_color(QUIET_COLOUR)

    # Slanted words are easier to read, but need more room between them. Single characters stand upright.
    slanted = cell * POINTS_PER_INCH > 1.6 * font_size
    upright = all(len(label.removeprefix(WORD_START)) <= 1 for label in panel.source[:-1])
    for label in grid.get_xticklabels():
        if upright and len(label.get_text()) == 1:
            continue
        label.set(
            rotation=50 if slanted and not upright else 90, rotation_mode="anchor", ha="left", va="center"
        )


def _draw_scale(figure: Figure, scale: Axes, mesh: QuadMesh, kind: Show, font_size: float) -> None:
    bar = figure.colorbar(mesh, cax=scale, ticks=[0, 0.5, 1] if kind != "scores" else MaxNLocator(4))
    bar.set_label(SCALE_LABELS[kind], fontsize=min(font_size, 8))
    scale.tick_params(labelsize=min(font_size, 7), length=2, width=0.5, color=FRAME_COLOUR, pad=2)
    scale.spines["outline"].set(edgecolor=FRAME_COLOUR, linewidth=0.5)


def _crop(figure: Figure) -> None:
    """Make a one-inch figure just large enough for what is drawn around it, moving nothing apart."""
    drawn = figure.get_tightbbox().padded(MARGIN)
    for axes in figure.axes:
        left, bottom, width, height = axes.get_position().translated(-drawn.x0, -drawn.y0).bounds
        axes.set_position(
            (left / drawn.width, bottom / drawn.height, width / drawn.width, height / drawn.height)
        )
    for text in figure.texts:
        text.set_position(tuple((text.get_position() - drawn.p0) / drawn.size))
    figure.set_size_inches(drawn.width, drawn.height)
