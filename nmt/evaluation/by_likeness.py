"""Whether a model is worth using beside a memory: BLEU by how alike the best match is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nmt.evaluation.translation_scores import TranslationScorer
from nmt.values.translation import Match

BANDS = {"identical": 1.0, "85 to 99%": 0.85, "70 to 84%": 0.7, "less": 0.0}  # each with its lowest likeness
COLUMNS = {"source": "Source", "match": "Match", "model": "Model", "both": "Both"}


class Band(NamedTuple):
    likeness: str
    lines: int
    bleu: dict[str, float]  # for each of the `COLUMNS`


def bleu_by_likeness(
    scorer: TranslationScorer,
    matches: Sequence[Match | None],
    outputs: Mapping[str, Sequence[str]],
    references: Sequence[str],
) -> list[Band]:
    """`outputs` are for each of the `COLUMNS`. Empty bands are left out, and the last has all lines."""
    rows_of: dict[str, list[int]] = {name: [] for name in BANDS}
    for row, match in enumerate(matches):
        likeness = match.likeness if match else 0
        rows_of[next(name for name, lowest in BANDS.items() if likeness >= lowest)].append(row)
    bands = []
    for name, rows in (rows_of | {"all": list(range(len(matches)))}).items():
        if own := [references[row] for row in rows]:
            bleu = {column: scorer.bleu([outputs[column][row] for row in rows], own) for column in COLUMNS}
            bands.append(Band(name, len(rows), bleu))
    return bands
