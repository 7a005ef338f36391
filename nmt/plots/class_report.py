"""The HTML report for a classifier. page/classes.js is the other end."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from nmt.plots.decisions import Spectrogram, thinned
from nmt.plots.heatmap import COLOURS
from nmt.plots.page_data import Sentence, describe_text
from nmt.plots.photo_report import jpeg_address
from nmt.plots.report import page_parts, save_page
from nmt.values.results import Classification

SCRIPTS = ["model.js", "elements.js", "pointing.js", "list.js", "classes.js"]
MOST_CLASSES = 10  # the likeliest are shown


class Decision(NamedTuple):
    number: int
    source: str  # the text, or the clip's name
    result: Classification
    spectrogram: Spectrogram | None = None


def save_class_report(decisions: Iterable[Decision], path: Path, left_out: Sequence[str] = ()) -> None:
    parts = page_parts("classes.html", SCRIPTS, map(_describe, decisions), {"title": "Classes"}, left_out)
    save_page(parts, path)


def _describe(decision: Decision) -> Sentence:
    number, source, result, spectrogram = decision
    weights = thinned(result.weights) if spectrogram else result.weights
    likeliest = sorted(result.probabilities.items(), key=lambda item: -item[1])[:MOST_CLASSES]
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
