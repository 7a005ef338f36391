"""What the report's script reads about a line and its translation. page/model.js is the other end."""

import base64
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from nmt.base.links import WordAlignment
from nmt.plots.entry import LINK_NOTE, AnyEntry, AttentionEntry, LinkEntry
from nmt.plots.weights import LEVELS, LabelledWeights, Labels, describe_training, weights_by_sentence
from nmt.text.words import Matrix

PageData = dict[str, Any]
_STEPS = np.iinfo(np.uint16).max


def describe_entry(entry: AnyEntry) -> PageData:
    if isinstance(entry, LinkEntry):
        return _describe_link_entry(entry)
    by_unit = (weights_by_sentence(entry.inspection, unit, entry.tokenized) for unit in LEVELS)
    return {
        "number": entry.number,
        "source": describe_text(entry.inspection.source.text),
        "target": describe_text(entry.inspection.target.text),
        "confidence": round(entry.confidence, 6),
        "uncovered": round(entry.uncovered_share, 6),
        "note": describe_training(entry.inspection.guided),
        "sentences": [
            {
                "source": describe_text(words.source.text),
                "target": describe_text(words.target.text),
                "units": {"words": _describe_unit(entry, words), "pieces": _describe_unit(entry, pieces)},
            }
            for words, pieces in zip(*by_unit, strict=True)
        ],
    }


def describe_alignment(alignment: WordAlignment) -> PageData:
    """Links alone: the page then offers no attention, scores or pieces."""
    texts = {"source": describe_text(alignment.source), "target": describe_text(alignment.target)}
    words = {
        "source": {"labels": alignment.source_words},
        "target": {"labels": alignment.target_words},
        "links": [[link.source, link.target, round(link.confidence, 3)] for link in alignment.links],
    }
    return {"number": 1, **texts, "sentences": [{**texts, "units": {"words": words}}]}


def _describe_link_entry(entry: LinkEntry) -> PageData:
    sentence, links = describe_alignment(entry.alignment), entry.alignment.links
    words = sentence["sentences"][0]["units"]["words"]
    count = len(entry.alignment.source_spans)
    words["linkProbabilities"] = packed(entry.probabilities)
    words["uncovered"] = sorted(set(range(count)) - {link.source for link in links})
    if entry.gold is not None:
        words["gold"] = [[*link, link in entry.gold.sure] for link in sorted(entry.gold.possible)]
    return sentence | {
        "number": entry.number,
        "confidence": round(sum(link.confidence for link in links) / max(len(links), 1), 6),
        "uncovered": round(len(words["uncovered"]) / count, 6),
        "note": LINK_NOTE,
    }


def describe_text(text: str) -> dict[str, str]:
    # Most letters decide, and not the first: an Arabic sentence may open with a Latin name.
    letters = Counter(map(unicodedata.bidirectional, text))
    return {"text": text, "direction": "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"}


def _describe_unit(entry: AttentionEntry, weights: LabelledWeights) -> dict[str, Any]:
    columns_of_word = weights.source.positions_of_word
    unit: dict[str, Any] = {
        "source": _describe_side(weights.source),
        "target": _describe_side(weights.target),
        "attention": packed(weights.attention),
        "scores": packed(weights.scores),
        "probabilities": [round(value, 3) for value in np.nan_to_num(weights.probabilities).tolist()],
        "uncovered": [column for word in entry.uncovered_words for column in columns_of_word.get(word, [])],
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


def _describe_side(side: Labels) -> dict[str, Any]:
    """The page shows no number in a row or a column that is `unseen`."""
    return {"labels": side.marked_labels, "spans": [one.span for one in side.labels], "unseen": side.unseen}


def packed(values: Matrix) -> dict[str, Any]:
    """16 bits a number, in a string that the page decodes only when it shows the sentence."""
    computed = values[np.isfinite(values)]
    low, high = (float(computed.min()), float(computed.max())) if computed.size else (0.0, 0.0)
    steps = np.rint((values.clip(min=low) - low) / ((high - low) or 1) * _STEPS).astype("<u2")
    return {"low": low, "high": high, "steps": base64.b64encode(steps.tobytes()).decode()}
