"""BLEU against the source's length, with a line for each system."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure

from nmt.plots.fonts import fonts_for
from nmt.values.evaluation import LengthRange

MARKERS = "os^DvPX"  # seven against ten colours, so seventy systems differ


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
