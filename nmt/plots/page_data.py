"""What the report's script reads about a sentence pair. page/model.js is the other end."""

import base64
import io
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
from PIL import Image

from nmt.plots.entry import Entry
from nmt.plots.link_entry import AnyEntry, LinkEntry
from nmt.plots.weights import Weights
from nmt.text.by_word import Matrix
from nmt.values.links import WordAlignment

Sentence = dict[str, Any]
_STEPS = np.iinfo(np.uint16).max


def describe_entry(entry: AnyEntry) -> Sentence:
    if isinstance(entry, LinkEntry):
        return _describe_link_entry(entry)
    return {
        "number": entry.number,
        "source": describe_text(entry.inspection.source.text),
        "target": describe_text(entry.inspection.target.text),
        "confidence": round(entry.confidence, 6),
        "uncovered": round(entry.uncovered_share, 6),
        "units": {unit: _describe_unit(entry, weights) for unit, weights in entry.weights.items()},
    }


def describe_alignment(alignment: WordAlignment) -> Sentence:
    """Links alone: the page then offers no attention, scores or pieces."""
    links = [[link.source, link.target, round(link.confidence, 3)] for link in alignment.links]
    return {
        "number": 1,
        "source": describe_text(alignment.source),
        "target": describe_text(alignment.target),
        "units": {
            "words": {"source": alignment.source_words, "target": alignment.target_words, "links": links}
        },
    }


def _describe_link_entry(entry: LinkEntry) -> Sentence:
    sentence, links = describe_alignment(entry.alignment), entry.alignment.links
    words = sentence["units"]["words"]
    words["linkProbabilities"] = packed(entry.probabilities)
    words["uncovered"] = sorted(set(range(len(words["source"]))) - {link.source for link in links})
    if entry.gold is not None:
        words["gold"] = [[*link, link in entry.gold.sure] for link in sorted(entry.gold.possible)]
    return sentence | {
        "number": entry.number,
        "confidence": round(sum(link.confidence for link in links) / max(len(links), 1), 6),
        "uncovered": round(len(words["uncovered"]) / len(words["source"]), 6),
    }


def describe_text(text: str) -> dict[str, str]:
    # Most letters decide, and not the first: an Arabic sentence may open with a Latin name.
    letters = Counter(map(unicodedata.bidirectional, text))
    return {"text": text, "direction": "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"}


def _describe_unit(entry: Entry, weights: Weights) -> dict[str, Any]:
    columns_of_word = weights.source.positions_of_word
    unit: dict[str, Any] = {
        "source": weights.source.labels,
        "target": weights.target.labels,
        "attention": packed(weights.attention),
        "scores": packed(weights.scores),
        "probabilities": [round(probability, 3) for probability in weights.probabilities.tolist()],
        "uncovered": [column for word in entry.uncovered_words for column in columns_of_word[word]],
    }
    if entry.alignment is not None:
        unit["links"] = [
            [*cell, round(link.confidence, 3)]
            for link in entry.alignment.links
            for cell in weights.cells((link.source, link.target))
        ]
    if entry.gold is not None:
        unit["gold"] = [
            [*cell, link in entry.gold.sure]
            for link in sorted(entry.gold.possible)
            for cell in weights.cells(link)
        ]
    return unit


def jpeg_address(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def packed(values: Matrix) -> dict[str, Any]:
    """16 bits a number, in a string that the page decodes only when it shows the sentence."""
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    steps = np.rint((values - low) / ((high - low) or 1) * _STEPS).astype("<u2")
    return {"low": low, "high": high, "steps": base64.b64encode(steps.tobytes()).decode()}
