"""Line charts: the learning curves of training runs, and BLEU against the source's length."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from nmt.base.errors import NmtError
from nmt.base.results import LengthRange
from nmt.plots.figures import PLAIN, Look, fonts_for
from nmt.plots.run_logs import Row

MARKERS = "os^DvPX"  # seven against ten colours, so seventy systems differ
MOST_MARKERS = 30
FEW_LINES = 30  # with fewer, one sentence can move BLEU by several points


def draw_learning_curves(
    names: Sequence[str], runs: Sequence[Sequence[Row]], by: str = "step", look: Look = PLAIN
) -> Figure:
    """The loss and the validation score, side by side, against the column `by`."""
    scores = {name for rows in runs for row in rows for name in ("valid_bleu", "valid_recall") if name in row}
    if len(scores) > 1:
        raise NmtError("A classifier has another score than the other runs. Draw it alone.")
    column, score = ("valid_recall", "recall") if "valid_recall" in scores else ("valid_bleu", "BLEU")
    width = look.width or 8
    with look.applied():
        figure = Figure(
            figsize=(width, look.height or 1.4 + width / 5 + 0.2 * len(runs)), layout="constrained"
        )
        loss_axes, score_axes = figure.subplots(1, 2, sharex=True)
        lines, labels = [], []
        for name, rows, marker in zip(names, runs, cycle(MARKERS)):
            points = _points(rows, by, column)
            style = {"marker": marker if len(points) <= MOST_MARKERS else "", "markersize": 3.5}
            [line] = score_axes.plot(*points.T, **style)
            loss_axes.plot(*_points(rows, by, "loss").T, color=line.get_color(), linestyle=":")
            loss_axes.plot(*_points(rows, by, "valid_loss").T, color=line.get_color(), **style)
            best = max(_points(rows, "step", column), key=lambda point: point[1], default=None)
            lines.append(line)
            labels.append(name if best is None else f"{name}: best {best[1]:.1f} at step {best[0]:,.0f}")

        kinds = [Line2D([], [], color="grey", linestyle=":"), Line2D([], [], color="grey")]
        loss_axes.legend(kinds, ["training", "validation"], frameon=False)
        for axes, title in (loss_axes, "Loss"), (score_axes, f"Validation {score}"):
            axes.set_title(title, loc="left")
            axes.set(xlabel=by, xlim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        score_axes.set_ylim(bottom=0)
        _finish(figure, lines, labels)
    return figure


def _points(rows: Sequence[Row], x: str, y: str) -> np.ndarray:
    return np.reshape([(row[x], row[y]) for row in rows if x in row and y in row], (-1, 2))


def draw_bleu_by_length(names: Sequence[str], ranges: Sequence[LengthRange]) -> Figure:
    """A point of few lines is hollow and stands alone, since a line to it would show a trend."""
    is_few = np.array([one.lines < FEW_LINES for one in ranges])
    with PLAIN.applied():
        figure = Figure(figsize=(6.4, 3.6 + 0.2 * len(names)), layout="constrained")
        axes, lines = figure.subplots(), []
        for bleu, marker in zip(np.transpose([one.bleu for one in ranges]), cycle(MARKERS)):
            lines += axes.plot(np.where(is_few, np.nan, bleu), marker=marker)
            few, colour = np.flatnonzero(is_few), lines[-1].get_color()
            axes.plot(few, bleu[few], marker, color=colour, fillstyle="none", markersize=5, clip_on=False)
        ticks = [f"{one}\n{one.lines:,} line{'s' * (one.lines != 1)}" for one in ranges]
        axes.set_xticks(range(len(ranges)), ticks)
        axes.set(xlabel="source length in words", ylabel="BLEU")
        axes.set_ylim(0, 1.1 * max(1, *(bleu for one in ranges for bleu in one.bleu)))
        if is_few.any():
            axes.set_title(f"hollow: under {FEW_LINES} lines, too few to compare", loc="right", fontsize=8)
        _finish(figure, lines, names)
    return figure


def _finish(figure: Figure, lines: Sequence[Artist], names: Sequence[str]) -> None:
    for axes in figure.axes:
        axes.grid(True)
        axes.spines[["top", "right"]].set_visible(False)
    fonts = fonts_for(names)
    labels, font = list(map(fonts.drawable, names)), {"family": fonts.families}
    for text in figure.legend(lines, labels, loc="outside upper left", frameon=False, prop=font).get_texts():
        text.set_parse_math(False)
