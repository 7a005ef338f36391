"""A classifier's figures: its weights over a clip's spectrogram or a text's words, and its confusions."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

from nmt.base.errors import NmtError
from nmt.base.results import Classification, Confusion
from nmt.plots.figures import COLOURS, POINTS_PER_INCH, Fonts, fonts_for, shortened
from nmt.plots.panel import LINK_COLOUR
from nmt.plots.report import PageData, describe_text
from nmt.tasks.classes.audio import RATE, Samples, band_edges, log_mel, read_clip
from nmt.tasks.inputs import media_at
from nmt.tasks.reports import jpeg_address

BANDS, MOST_COLUMNS, RANGE_DB = 64, 1200, 70
MOST_WORDS = 400
MOST_CLASSES = 100  # in a confusion matrix
SHOWN_CLASSES = 10  # in the report, the likeliest
CELL = 0.45  # inches
# In points.
FONT, GAP, LINE_WIDTH, BAR_HEIGHT, ROW_HEIGHT, TITLE_HEIGHT, LEAST_WIDTH = 10, 6, 500, 34, 62, 24, 200


class Spectrogram(NamedTuple):
    levels: np.ndarray  # [bands, columns], from 0 to 1, with the lowest band first
    seconds: float


class Decision(NamedTuple):
    number: int
    source: str  # the text, or the clip's name
    result: Classification
    spectrogram: Spectrogram | None = None

    @classmethod
    def of(cls, number: int, source: str | Path, result: Classification) -> "Decision":
        if isinstance(source, str):
            return cls(number, source, result)
        return cls(number, source.name, result, spectrogram_of(read_clip(media_at(source))))

    def figure(self) -> Figure:
        if self.spectrogram:
            return draw_clip(self.spectrogram, self.result)
        return draw_words(self.source, self.result)

    def described(self) -> PageData:
        """For page/classes.js."""
        number, source, result, spectrogram = self
        weights = thinned(result.weights) if spectrogram else result.weights
        likeliest = sorted(result.probabilities.items(), key=lambda item: -item[1])[:SHOWN_CLASSES]
        common = {
            "number": number,
            "source": describe_text(source),
            "target": describe_text(result.label),
            "confidence": round(result.probabilities[result.label], 6),
            "classes": [(label, round(probability, 4)) for label, probability in likeliest],
            "weights": [float(f"{weight:.3g}") for weight in weights],
        }
        if spectrogram is None:
            return common | {"words": [source[slice(*span)] for span in result.spans]}
        picture = Image.fromarray(COLOURS(spectrogram.levels[::-1], bytes=True)).convert("RGB")
        return common | {"seconds": spectrogram.seconds, "picture": jpeg_address(picture)}


def spectrogram_of(samples: Samples) -> Spectrogram:
    decibels = thinned(log_mel(samples, BANDS)).T
    loudest = max(decibels.max(), 0)  # or silence would be drawn loud
    return Spectrogram((1 + (decibels - loudest) / RANGE_DB).clip(0, 1), len(samples) / RATE)


def thinned(values: np.ndarray) -> np.ndarray:
    """No more rows than a picture can show, each the highest of those it stands for, so peaks stay."""
    starts = np.linspace(0, len(values), min(len(values), MOST_COLUMNS), endpoint=False).astype(int)
    return np.maximum.reduceat(values, starts)


def draw_clip(spectrogram: Spectrogram, result: Classification) -> Figure:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(1, 2))
    weights, seconds = thinned(result.weights), max(spectrogram.seconds, 1 / RATE)
    above.stairs(weights, np.linspace(0, seconds, len(weights) + 1), fill=True, color=LINK_COLOUR)
    above.set_ylabel("weight")
    above.spines[["top", "right"]].set_visible(False)
    fonts = fonts_for([result.label])
    above.set_title(_title(result, fonts), loc="left", fontfamily=fonts.families, parse_math=False)

    extent = 0, seconds, 0.5, BANDS + 0.5
    below.imshow(spectrogram.levels, COLOURS, vmin=0, vmax=1, origin="lower", aspect="auto", extent=extent)
    marks = [0.25, 1, 2, 4, 7]
    below.set_yticks(np.interp(marks, band_edges(BANDS) / 1000, range(BANDS + 2)), map(str, marks))
    below.set(xlabel="seconds", ylabel="kHz")
    return figure


def draw_words(text: str, result: Classification) -> Figure:
    """A bar over each word. Of a very long text, the stretch with the most weight."""
    count = min(len(result.weights), MOST_WORDS)
    first = int(np.convolve(result.weights, np.ones(count), "valid").argmax()) if count else 0
    weights = result.weights[first : first + count]
    words = [shortened(text[slice(*span)]) for span in result.spans[first : first + count]]
    fonts = fonts_for([*words, result.label])
    words, font = list(map(fonts.drawable, words)), FontProperties(family=fonts.families, size=FONT)
    widths = [text_to_path.get_text_width_height_descent(word, font, ismath=False)[0] + GAP for word in words]

    centres, rows, right, row, widest = [], [], 0.0, 0, float(LEAST_WIDTH)
    for width in widths:
        right, row = (width, row + 1) if right + width > LINE_WIDTH else (right + width, row)
        centres.append(right - width / 2)
        rows.append(row)
        widest = max(widest, right)
    bottoms, height = -ROW_HEIGHT * np.array(rows, float), (row + 1) * ROW_HEIGHT + TITLE_HEIGHT

    figure = Figure(
        figsize=((widest + 2 * GAP) / POINTS_PER_INCH, height / POINTS_PER_INCH), facecolor="white"
    )
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(-GAP, widest + GAP), ylim=(-row * ROW_HEIGHT - 20, height - row * ROW_HEIGHT - 20)
    )
    axes.set_axis_off()
    if describe_text(text)["direction"] == "rtl":
        axes.invert_xaxis()
    heights = BAR_HEIGHT * weights / weights.max(initial=1e-9)
    axes.bar(centres, heights, np.subtract(widths, GAP / 2), bottoms, color=LINK_COLOUR)
    for word, weight, x, y, bar in zip(words, weights, centres, bottoms, heights, strict=True):
        axes.text(x, y - 12, word, ha="center", fontproperties=font, parse_math=False)
        if bar > BAR_HEIGHT / 2:
            axes.text(x, y + bar + 2, f"{weight:.2f}", ha="center", fontsize=7)
    part = f", words {first + 1:,} to {first + count:,}" if count < len(result.weights) else ""
    title = _title(result, fonts) + part
    figure.text(GAP / widest, 1 - GAP / height, title, va="top", fontfamily=fonts.families, parse_math=False)
    return figure


def _title(result: Classification, fonts: Fonts) -> str:
    return f"{fonts.drawable(shortened(result.label))} ({result.probabilities[result.label]:.0%})"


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
