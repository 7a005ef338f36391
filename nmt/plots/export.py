"""The numbers behind the pictures as JSON, for people who draw their own. docs/plots.md has the fields."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from nmt.documents.overwriting import Output
from nmt.plots.entry import AnyEntry, AttentionEntry, LinkEntry
from nmt.plots.weights import LEVELS, LabelledWeights, describe_training, weights_by_sentence, weights_of
from nmt.text.words import Matrix

DECIMALS = 6


def save_weights(entries: Iterable[AnyEntry], path: Path, overwrite: bool = False) -> None:
    """Write a list with an object for each entry, holding one entry in memory at a time."""
    with Output(path, overwrite).replacing() as partial, partial.open("w", encoding="utf-8") as file:
        file.write("[")
        for index, entry in enumerate(entries):
            described = (
                _describe_link_entry(entry) if isinstance(entry, LinkEntry) else _describe_entry(entry)
            )
            file.write(("," if index else "") + "\n" + json.dumps(described, ensure_ascii=False))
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
        described["gold"] = {"sure": sorted(entry.gold.sure), "possible": sorted(entry.gold.possible)}
    return described


def _describe_entry(entry: AttentionEntry) -> dict[str, Any]:
    inspection = entry.inspection
    words, pieces = (weights_of(inspection, unit, entry.tokenized) for unit in LEVELS)
    described = {
        "number": entry.number,
        "source": inspection.source.text,
        "target": inspection.target.text,
        "confidence": round(entry.confidence, DECIMALS),
        "uncovered": round(entry.uncovered_share, DECIMALS),
        "guided": inspection.guided,
        "note": describe_training(inspection.guided),
        **_describe_units(entry, words, pieces),
    }
    if inspection.sentences:
        by_unit = (weights_by_sentence(inspection, unit, entry.tokenized) for unit in LEVELS)
        described["sentences"] = [
            {"source": words.source.text, "target": words.target.text} | _describe_units(entry, words, pieces)
            for words, pieces in zip(*by_unit, strict=True)
        ]
    return described


def _describe_units(entry: AttentionEntry, words: LabelledWeights, pieces: LabelledWeights) -> dict[str, Any]:
    """Links count the labels of the `words` that stand beside them."""
    described: dict[str, Any] = {"words": _describe_weights(words), "pieces": _describe_weights(pieces)}
    if entry.alignment is not None:
        described["links"] = [
            {"source": source, "target": target, "confidence": round(link.confidence, 4)}
            for link in entry.alignment.links
            for source, target in words.cells((link.source, link.target))
        ]
    if entry.gold is not None:
        described["gold"] = {
            kind: sorted(cell for link in links for cell in words.cells(link))
            for kind, links in [("sure", entry.gold.sure), ("possible", entry.gold.possible)]
        }
    return described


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


def _rounded(values: Matrix) -> list[Any]:
    """With null for a number that was never computed, since JSON has no infinity."""
    rounded = values.astype(np.float64).round(DECIMALS).astype(object)
    rounded[~np.isfinite(values)] = None
    return rounded.tolist()
