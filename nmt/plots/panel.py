"""One heatmap on any axes: the source across the top, and a row for each target word.

Its colours, fonts and frame are those of Matplotlib's `rcParams`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection, QuadMesh
from matplotlib.colors import Colormap, Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, Rectangle

from nmt.base.arrays import Floats
from nmt.base.links import GoldLinks
from nmt.base.pieces import END_LABEL
from nmt.plots.entry import AnyEntry, LinkEntry
from nmt.plots.figures import FRAME_COLOUR, POINTS_PER_INCH, fonts_for, shortened
from nmt.plots.weights import WORD_START, Cell, Level, Show, weights_by_sentence, weights_of

NO_NUMBER_COLOUR = "#e2e2e2"
LINK_COLOUR = "#f07800"
GOLD_COLOUR = "#0c9463"
QUIET = 0.65  # the opacity of what matters less
SCALE_LABELS = {"attention": "attention", "scores": "score", "links": "link probability"}
MOST_CELLS_WITHOUT_GUIDES = 20
# Beyond this, a shape for each cell makes SVG and PDF files slow to open.
MOST_VECTOR_CELLS = 10_000


@dataclass(frozen=True)
class Panel:
    source: list[str]
    target: list[str]
    values: Floats  # [T, S]; not finite where the model computed none
    kind: Show = "attention"
    note: str = ""  # on where the numbers come from
    links: set[Cell] = field(default_factory=set)
    gold: GoldLinks | None = None  # as cells
    title: str = ""


def panels_of(entry: AnyEntry, show: Show, unit: Level, whole: bool = False) -> list[Panel]:
    """One for each sentence, or for the `whole` line. Any links that the entry has go over the numbers."""
    if isinstance(entry, LinkEntry):
        found, values = entry.alignment, entry.probabilities
        words = found.source_words, found.target_words
        return [Panel(*words, values, "links", entry.note, found.word_pairs, entry.gold)]
    panels, parts = [], (entry.inspection, unit, entry.tokenized)
    kind: Show = "scores" if show == "scores" else "attention"
    for weights in [weights_of(*parts)] if whole else weights_by_sentence(*parts):
        attention = np.where(np.isfinite(weights.scores), weights.attention, np.nan)
        values = weights.scores if show == "scores" else attention
        links = {link[:2] for link in weights.link_cells(entry.alignment)} if entry.alignment else set()
        gold = entry.gold and weights.gold_cells(entry.gold)
        labels = weights.source.marked_labels, weights.target.marked_labels
        panels.append(Panel(*labels, values, kind, entry.note, links, gold))
    return panels


def scale_of(panels: Sequence[Panel]) -> Normalize:
    """One for all, so that a colour means the same in each."""
    if panels[0].kind != "scores":
        return Normalize(0, 1)
    scores = np.concatenate([panel.values[np.isfinite(panel.values)] for panel in panels])
    return Normalize(scores.min(), scores.max()) if scores.size else Normalize(0, 1)


def label_size() -> float:
    """In points."""
    return FontProperties(size=matplotlib.rcParams["xtick.labelsize"]).get_size_in_points()


def draw_panel(grid: Axes, panel: Panel, scale: Normalize, cmap: str | Colormap | None = None) -> QuadMesh:
    colours = matplotlib.colormaps.get_cmap(cmap or matplotlib.rcParams["image.cmap"])
    colours = colours.with_extremes(bad=NO_NUMBER_COLOUR)
    # A mesh stays sharp in a PDF, where some viewers blur an image. Edges hide the seams between cells.
    mesh = grid.pcolormesh(panel.values, cmap=colours, norm=scale, edgecolors="face", linewidth=0.1)
    mesh.set_rasterized(panel.values.size > MOST_VECTOR_CELLS)
    rows, columns = panel.values.shape
    grid.set(xlim=(0, columns), ylim=(rows, 0))
    grid.grid(False)

    cell = grid.bbox.width / grid.figure.dpi * POINTS_PER_INCH / columns
    _draw_guides(grid, rows, columns)
    _draw_links(grid, panel.links, cell)
    if panel.gold:
        _draw_gold(grid, panel.gold)
    _draw_labels(grid, panel, cell)
    return mesh


def _draw_guides(grid: Axes, rows: int, columns: int) -> None:
    """Faint lines, which lead the eye from a cell to its labels across a large grid."""
    if max(rows, columns) > MOST_CELLS_WITHOUT_GUIDES:
        grid.hlines(range(5, rows, 5), 0, columns, color=FRAME_COLOUR, linewidth=0.25, alpha=0.6)
        grid.vlines(range(5, columns, 5), 0, rows, color=FRAME_COLOUR, linewidth=0.25, alpha=0.6)


def _draw_links(grid: Axes, links: set[Cell], cell: float) -> None:
    squares = [Rectangle((column + 0.1, row + 0.1), 0.8, 0.8) for column, row in sorted(links)]
    width = max(0.7, 0.08 * cell)
    grid.add_collection(PatchCollection(squares, facecolor="none", edgecolor=LINK_COLOUR, linewidth=width))


def _draw_gold(grid: Axes, gold: GoldLinks) -> None:
    """A dot for a sure link, and a ring for a possible one."""
    for column, row in sorted(gold.possible):
        sure = (column, row) in gold.sure
        face, edge = (GOLD_COLOUR, "white") if sure else ("white", GOLD_COLOUR)
        centre, radius = (column + 0.5, row + 0.5), 0.24 if sure else 0.15
        grid.add_artist(Circle(centre, radius, facecolor=face, edgecolor=edge, linewidth=0.5))


def _draw_labels(grid: Axes, panel: Panel, cell: float) -> None:
    """`cell` is a column's width in points."""
    fonts = fonts_for(panel.source + panel.target)
    grid.xaxis.tick_top()
    grid.tick_params(which="both", length=0, pad=3)
    for axis, labels in [(grid.xaxis, panel.source), (grid.yaxis, panel.target)]:
        axis.set_ticks(
            np.arange(len(labels)) + 0.5,
            [fonts.drawable(shortened(label)) for label in labels],
            fontfamily=fonts.families,
            parse_math=False,
            usetex=False,
        )
        if labels[-1] == END_LABEL:
            axis.get_ticklabels()[-1].set_alpha(QUIET)

    # Slanted words are easier to read, but need more room between them. Single characters stand upright.
    slanted = cell > 1.6 * label_size()
    upright = all(len(label.removeprefix(WORD_START)) <= 1 for label in panel.source[:-1])
    for label in grid.get_xticklabels():
        if upright and len(label.get_text()) == 1:
            continue
        label.set(
            rotation=50 if slanted and not upright else 90, rotation_mode="anchor", ha="left", va="center"
        )
