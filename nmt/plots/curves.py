"""Line charts: a training run's learning curve, and BLEU against the source's length."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmt.base.results import LengthRange
from nmt.plots.figures import fonts_for

TRAINING_COLOUR = "#3f83c0"
VALIDATION_COLOUR = "#d96b00"
MARKERS = "os^DvPX"  # seven against ten colours, so seventy systems differ

Row = Mapping[str, float]
Series = dict[int, float]  # a value for each step that has one


def draw_learning_curve(rows: Sequence[Row]) -> Figure:
    """The loss and the validation score against the step, side by side."""
    figure = Figure(figsize=(8, 3), layout="constrained")
    loss_axes, score_axes = figure.subplots(1, 2, sharex=True)

    _plot(loss_axes, _series(rows, "loss"), "training", TRAINING_COLOUR)
    _plot(loss_axes, _series(rows, "valid_loss"), "validation", VALIDATION_COLOUR)
    loss_axes.set_title("Loss", loc="left")
    loss_axes.legend(frameon=False)

    column, name = ("valid_recall", "recall") if _series(rows, "valid_recall") else ("valid_bleu", "BLEU")
    scores = _series(rows, column)
    _plot(score_axes, scores, "validation", VALIDATION_COLOUR)
    score_axes.set_title(f"Validation {name}", loc="left")
    if scores:
        best_step = max(scores, key=scores.__getitem__)
        score_axes.set_title(f"best {scores[best_step]:.1f} at step {best_step:,}", loc="right", fontsize=9)

    for axes in figure.axes:
        axes.set_xlabel("step")
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(color="#e4e8ec")
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _series(rows: Sequence[Row], column: str) -> Series:
    return {int(row["step"]): row[column] for row in rows if column in row}


def _plot(axes: Axes, series: Series, label: str, colour: str) -> None:
    marker = "o" if len(series) <= 30 else ""
    axes.plot(list(series), list(series.values()), label=label, color=colour, marker=marker, markersize=3.5)


def draw_bleu_by_length(names: Sequence[str], ranges: Sequence[LengthRange]) -> Figure:
    figure = Figure(figsize=(6.4, 3.6 + 0.2 * len(names)), layout="constrained")
    axes, fonts = figure.subplots(), fonts_for(names)
    by_system = zip(*(one.bleu for one in ranges), strict=True)
    lines = [axes.plot(bleu, marker=marker)[0] for bleu, marker in zip(by_system, cycle(MARKERS))]
    axes.set_xticks(range(len(ranges)), [f"{one}\n({one.lines:,})" for one in ranges])
    axes.set(xlabel="source length in words (and number of lines)", ylabel="BLEU")
    axes.set_ylim(0, 1.1 * max(1, *(bleu for one in ranges for bleu in one.bleu)))
    axes.grid(color="#e4e8ec")
    axes.spines[["top", "right"]].set_visible(False)
    labels, font = list(map(fonts.drawable, names)), {"family": fonts.families}
    for text in figure.legend(lines, labels, loc="outside upper left", frameon=False, prop=font).get_texts():
        text.set_parse_math(False)
    return figure
