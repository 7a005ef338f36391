"""The numbers behind the pictures as JSON, for people who draw their own. docs/plots.md has the fields."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from nmt.plots.link_entry import AnyEntry, LinkEntry
from nmt.plots.weights import Weights
from nmt.system.files import replacing
from nmt.text.by_word import Matrix

DECIMALS = 6


def save_weights(entries: Iterable[AnyEntry], path: Path) -> None:
    """Write a list with an object for each entry, holding one entry in memory at a time."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write("[")
        for index, entry in enumerate(entries):
            file.write(("," if index else "") + "\n" + json.dumps(_describe(entry), ensure_ascii=False))
        file.write("\n]\n")


def _describe(entry: AnyEntry) -> dict[str, Any]:
    described: dict[str, Any] = {"number": entry.number}
    if isinstance(entry, LinkEntry):
        found = entry.alignment
        words = {
            "source": found.source_words,
            "target": found.target_words,
            "link_probabilities": _rounded(entry.probabilities),
        }
        described |= {"source": found.source, "target": found.target, "words": words}
    else:
        described |= {
            "source": entry.inspection.source.text,
            "target": entry.inspection.target.text,
            "confidence": round(entry.confidence, DECIMALS),
            "uncovered": round(entry.uncovered_share, DECIMALS),
            **{str(unit): _describe_weights(weights) for unit, weights in entry.weights.items()},
        }
    if entry.alignment is not None:
        described["links"] = entry.alignment.to_dict()["links"]
    if entry.gold is not None:
        described["gold"] = {"sure": sorted(entry.gold.sure), "possible": sorted(entry.gold.possible)}
    return described


def _describe_weights(weights: Weights) -> dict[str, Any]:
    return {
        "source": weights.source.labels,
        "target": weights.target.labels,
        "attention": _rounded(weights.attention),
        "scores": _rounded(weights.scores),
        "probabilities": _rounded(weights.probabilities),
    }


def _rounded(values: Matrix) -> list[Any]:
    return values.astype(np.float64).round(DECIMALS).tolist()
