"""The numbers behind the pictures as JSON, for people who draw their own. docs/plots.md has the fields."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.links import GoldLinks
from nmt.documents.overwriting import Output
from nmt.plots.entry import AnyEntry, AttentionEntry, LinkEntry
from nmt.plots.weights import LabelledWeights, weights_of

DECIMALS = 6


def save_weights(entries: Iterable[AnyEntry], path: Path, overwrite: bool = False) -> None:
    """Write a list with an object for each entry, holding one entry in memory at a time."""
    with Output(path, overwrite).text() as file:
        file.write("[")
        for index, entry in enumerate(entries):
            file.write(("," if index else "") + "\n" + json.dumps(_describe_entry(entry), ensure_ascii=False))
        file.write("\n]\n")


def _describe_link_entry(entry: LinkEntry) -> dict[str, Any]:
    found = entry.alignment
    described = {
        "number": entry.number,
        "source": found.source,
        "target": found.target,
        "words": {
            "source": found.source_words,
            "target": found.target_words,
            "link_probabilities": _rounded(entry.probabilities),
        },
        "links": found.to_dict()["links"],
    }
    if entry.gold is not None:
        described["gold"] = _describe_gold(entry.gold)
    return described


def _describe_entry(entry: AnyEntry) -> dict[str, Any]:
    if isinstance(entry, LinkEntry):
        return _describe_link_entry(entry)
    inspection = entry.inspection
    words, pieces = (weights_of(inspection, unit, entry.tokenized) for unit in ("words", "pieces"))
    described = {
        "number": entry.number,
        "source": inspection.source.text,
        "target": inspection.target.text,
        "confidence": round(entry.confidence, DECIMALS),
        "uncovered": round(entry.uncovered_share, DECIMALS),
        "guided": inspection.guided,
        "note": entry.note,
        **_describe_units(entry, words, pieces),
    }
    if inspection.sentences:
        described["sentences"] = [
            {"source": words.source.text, "target": words.target.text} | _describe_units(entry, words, pieces)
            for words, pieces in entry.sentences()
        ]
    return described


def _describe_units(entry: AttentionEntry, words: LabelledWeights, pieces: LabelledWeights) -> dict[str, Any]:
    """Links count the labels of the `words` that stand beside them."""
    described: dict[str, Any] = {"words": _describe_weights(words), "pieces": _describe_weights(pieces)}
    if entry.alignment is not None:
        described["links"] = [
            {"source": source, "target": target, "confidence": round(confidence, 4)}
            for source, target, confidence in words.link_cells(entry.alignment)
        ]
    if entry.gold is not None:
        described["gold"] = _describe_gold(words.gold_cells(entry.gold))
    return described


def _describe_gold(gold: GoldLinks) -> dict[str, Any]:
    return {"sure": sorted(gold.sure), "possible": sorted(gold.possible)}


def _describe_weights(weights: LabelledWeights) -> dict[str, Any]:
    return {
        "source": [label.text for label in weights.source.labels],
        "target": [label.text for label in weights.target.labels],
        "source_spans": [label.span for label in weights.source.labels],
        "target_spans": [label.span for label in weights.target.labels],
        "attention": _rounded(weights.attention),
        "scores": _rounded(weights.scores),
        "probabilities": _rounded(weights.probabilities),
    }


def _rounded(values: Floats) -> list[Any]:
    """With null for a number that was never computed, since JSON has no infinity."""
    rounded = values.astype(np.float64).round(DECIMALS).astype(object)
    rounded[~np.isfinite(values)] = None
    return rounded.tolist()
