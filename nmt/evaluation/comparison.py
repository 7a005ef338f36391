"""The scores of translation systems, as `nmt evaluate` prints them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nmt.evaluation.by_likeness import COLUMNS, Band
from nmt.evaluation.translation_scores import Score
from nmt.values.evaluation import LengthRange


@dataclass(frozen=True)
class Comparison:
    names: Sequence[str]
    scores: Sequence[Sequence[Score]]
    twins: Sequence[int | None]  # the earlier system that has the same translations
    ways: dict[str, dict[str, Any]]  # how each model translated
    ranges: Sequence[LengthRange]
    bands: dict[str, list[Band]]  # of each model that has a memory

    def to_dict(self) -> dict[str, Any]:
        systems = list(map(self._fields, range(len(self.names))))
        return systems[0] if len(systems) == 1 else {"systems": systems}

    def as_text(self) -> str:
        if len(self.names) == 1:
            lines = [
                f"{one.name}|{one.signature} = {_value(one)} {one.details}".rstrip() for one in self.scores[0]
            ]
        else:
            header = ["System", *(cell for one in self.scores[0] for cell in (one.name, "p"))]
            lines = _table([header, *map(self._row, range(len(self.names)))])
            lines += ["", "± is a 95% interval. p is from the paired bootstrap, against the first system."]
            lines += [f"{one.name}|{one.signature}" for one in self.scores[0]]
        if self.ranges:
            rows = [
                [str(one), f"{one.lines:,}", *(f"{bleu:.2f}" for bleu in one.bleu)] for one in self.ranges
            ]
            lines += ["", "BLEU by source length", *_table([["Words", "Lines", *self.names], *rows])]
        for name, bands in self.bands.items():
            title = "BLEU by the likeness of the memory's match" + f": {name}" * (len(self.names) > 1)
            rows = [
                [one.likeness, f"{one.lines:,}", *(f"{bleu:.2f}" for bleu in one.bleu.values())]
                for one in bands
            ]
            lines += ["", title, *_table([["Likeness", "Lines", *COLUMNS.values()], *rows])]
        return "\n".join(lines)

    def _row(self, number: int) -> list[str]:
        cells = [self.names[number]]
        for score in self.scores[number]:
            cells += [_value(score), "" if score.p is None or self.twins[number] == 0 else f"{score.p:.3f}"]
        twin = self.twins[number]
        return cells if twin is None else [*cells, f"identical to {self.names[twin]}"]

    def _fields(self, number: int) -> dict[str, Any]:
        name, twin = self.names[number], self.twins[number]
        scores = {
            one.name: {"score": one.value, "signature": one.signature, "margin": one.margin, "p": one.p}
            for one in self.scores[number]
        }
        by_length = [one._asdict() | {"bleu": one.bleu[number]} for one in self.ranges]
        return scores | {
            "system": name,
            "identical_to": None if twin is None else self.names[twin],
            "translation": self.ways.get(name),
            "by_length": by_length or None,
            "by_likeness": [one._asdict() for one in self.bands.get(name, [])] or None,
        }


def _value(score: Score) -> str:
    return f"{score.value:.2f}" + ("" if score.margin is None else f" ± {score.margin:.2f}")


def _table(rows: list[list[str]]) -> list[str]:
    """The first row has the columns. Any further cell of another is a remark."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, [*widths[1:], 0])]).rstrip()
        for name, *cells in rows
    ]
