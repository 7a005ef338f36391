"""Heatmaps for papers: the source across the top, and a row for each target word."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PatchCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator

from nmt.plots.figures import DOTS_PER_INCH, save_figure
from nmt.plots.fonts import fonts_for, shortened
from nmt.plots.link_entry import LinkEntry
from nmt.plots.weights import Cell, Unit, weights_of
from nmt.text.by_word import Matrix
from nmt.values.links import GoldLinks, WordPair
from nmt.values.pieces import END_LABEL
from nmt.values.results import Inspection

Kind = Literal["attention", "scores", "links"]

# From white to dark, so that it also reads in a grey print.
COLOURS = LinearSegmentedColormap.from_list("nmt", ["#ffffff", "#a9cbe8", "#3f83c0", "#0b2f66"])
LINK_COLOUR = "#f07800"
GOLD_COLOUR = "#0c9463"
FRAME_COLOUR = "#9aa3ad"
SCALE_LABELS = {"attention": "attention", "scores": "score", "links": "link probability"}

# In inches. Cells shrink until 60 words fit across a page; after that the figure grows instead.
GRID_SIDE = 5.8
LARGEST_CELL = 0.28
SMALLEST_CELL = 0.095
MARGIN = 0.05
POINTS_PER_INCH = 72
LARGEST_FONT = 9
MOST_CELLS_WITHOUT_GUIDES = 20
# Beyond this, a shape for each cell makes SVG and PDF files slow to open.
MOST_VECTOR_CELLS = 10_000


@dataclass(frozen=True)
class Heatmap:
    source: list[str]
    target: list[str]
    values: Matrix  # [T, S]
    kind: Kind = "attention"
    links: set[Cell] = field(default_factory=set)
    gold: dict[Cell, bool] = field(default_factory=dict)  # whether each gold link is sure


def heatmap_of(
    inspection: Inspection,
    show: Kind = "attention",
    unit: Unit = "words",
    links: Collection[WordPair] = (),
    gold: GoldLinks | None = None,
    tokenized: bool = False,
) -> Heatmap:
    """`links` and `gold` count words, whatever the `unit`. With `tokenized`, spaces divide the words."""
    weights = weights_of(inspection, unit, tokenized)
    values = weights.scores if show == "scores" else weights.attention
    linked = {cell for link in links for cell in weights.cells(link)}
    judged = (
        {cell: link in gold.sure for link in gold.possible for cell in weights.cells(link)} if gold else {}
    )
    return Heatmap(weights.source.labels, weights.target.labels, values, show, linked, judged)


def link_heatmap(entry: LinkEntry) -> Heatmap:
    found, gold = entry.alignment, entry.gold
    judged = {link: link in gold.sure for link in gold.possible} if gold else {}
    return Heatmap(
        found.source_words, found.target_words, entry.probabilities, "links", found.word_pairs, judged
    )


def save_heatmap(heatmap: Heatmap, path: Path) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    save_figure(draw_heatmap(heatmap), path)


def draw_heatmap(heatmap: Heatmap) -> Figure:
    """A figure at the size for print, cropped to its labels."""
    rows, columns = heatmap.values.shape
    cell = float(np.clip(GRID_SIDE / max(rows, columns), SMALLEST_CELL, LARGEST_CELL))
    font_size = min(LARGEST_FONT, 0.88 * cell * POINTS_PER_INCH)

    # A figure of one square inch, so that the boxes are given in inches. `_crop` sizes it afterwards.
    # It has the file's resolution, because small text measures narrower at a coarser one.
    figure = Figure(figsize=(1, 1), dpi=DOTS_PER_INCH, facecolor="white")
    grid = figure.add_axes((0, 0, columns * cell, rows * cell))
    scale_height = float(np.clip(rows * cell, 0.8, 2))
    scale = figure.add_axes((columns * cell + 0.1, rows * cell - scale_height, 0.08, scale_height))

    mesh = _draw_cells(grid, heatmap)
    _draw_guides(grid, rows, columns)
    _draw_links(grid, heatmap.links, cell)
    _draw_gold(grid, heatmap.gold)
    _draw_labels(grid, heatmap, cell, font_size)
    _draw_scale(figure, scale, mesh, heatmap.kind, font_size)
    _crop(figure)
    return figure


def _draw_cells(grid: Axes, heatmap: Heatmap) -> QuadMesh:
    # A mesh stays sharp in a PDF, where some viewers blur an image. Edges hide the seams between cells.
    mesh = grid.pcolormesh(heatmap.values, cmap=COLOURS, edgecolors="face", linewidth=0.1)
    mesh.set_rasterized(heatmap.values.size > MOST_VECTOR_CELLS)
    if heatmap.kind != "scores":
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


def _draw_gold(grid: Axes, gold: dict[Cell, bool]) -> None:
    """A dot for a sure link, and a ring for a possible one."""
    for (column, row), sure in sorted(gold.items()):
        face, edge = (GOLD_COLOUR, "white") if sure else ("white", GOLD_COLOUR)
        centre, radius = (column + 0.5, row + 0.5), 0.24 if sure else 0.15
        grid.add_artist(Circle(centre, radius, facecolor=face, edgecolor=edge, linewidth=0.5))


def _draw_labels(grid: Axes, heatmap: Heatmap, cell: float, font_size: float) -> None:
    fonts = fonts_for(heatmap.source + heatmap.target)
    grid.xaxis.tick_top()
    grid.tick_params(length=0, pad=3)
    for axis, labels in [(grid.xaxis, heatmap.source), (grid.yaxis, heatmap.target)]:
        axis.set_ticks(
            np.arange(len(labels)) + 0.5,
            [fonts.drawable(shortened(label)) for label in labels],
            fontfamily=fonts.families,
            fontsize=font_size,
            parse_math=False,
            usetex=False,
        )
        if labels[-1] == END_LABEL:
            axis.get_ticklabels()[-1].set_color("#6b7480")

    # Slanted words are easier to read, but need more room between them. Single characters stand upright.
    slanted = cell * POINTS_PER_INCH > 1.6 * font_size
    upright = all(len(label) == 1 for label in heatmap.source[:-1])
    for label in grid.get_xticklabels():
        if upright and len(label.get_text()) == 1:
            continue
        label.set(
            rotation=50 if slanted and not upright else 90, rotation_mode="anchor", ha="left", va="center"
        )


def _draw_scale(figure: Figure, scale: Axes, mesh: QuadMesh, kind: Kind, font_size: float) -> None:
    bar = figure.colorbar(mesh, cax=scale, ticks=[0, 0.5, 1] if kind != "scores" else MaxNLocator(4))
    bar.set_label(SCALE_LABELS[kind], fontsize=min(font_size, 8))
    scale.tick_params(labelsize=min(font_size, 7), length=2, width=0.5, color=FRAME_COLOUR, pad=2)
    scale.spines["outline"].set(edgecolor=FRAME_COLOUR, linewidth=0.5)


def _crop(figure: Figure) -> None:
    """Make a one-inch figure just large enough for what is drawn around it, moving nothing apart."""
    drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(MARGIN)
    for axes in figure.axes:
        left, bottom, width, height = axes.get_position().translated(-drawn.x0, -drawn.y0).bounds
        axes.set_position(
            (left / drawn.width, bottom / drawn.height, width / drawn.width, height / drawn.height)
        )
    figure.set_size_inches(drawn.width, drawn.height)
