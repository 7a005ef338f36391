"""Measurements, their targets, and the Markdown table that shows them."""

from dataclasses import dataclass, field, replace
from statistics import median
from typing import Literal

HEADINGS = ["Measure", "nmt", "Compared with", "Result", "Target", "Met", "Peak MB"]


@dataclass
class Sample:
    """One value a round."""

    values: list[float] = field(default_factory=list)
    peak_megabytes: float | None = None

    def add(self, value: float, peak_megabytes: float) -> None:
        self.values.append(value)
        self.peak_megabytes = max(self.peak_megabytes or 0, peak_megabytes)

    @property
    def median(self) -> float:
        return median(self.values)

    def __str__(self) -> str:
        if len(self.values) == 1:
            return number(self.median)
        return f"{number(self.median)} ({number(min(self.values))} to {number(max(self.values))})"


@dataclass(frozen=True)
class Target:
    side: Literal["at least", "at most"]
    bound: float

    def met_by(self, result: float) -> bool:
        return result >= self.bound if self.side == "at least" else result <= self.bound


@dataclass(frozen=True)
class Row:
    measure: str
    ours: Sample
    other_name: str
    other: Sample
    target: Target | None = None
    comparison: Literal["ratio", "difference"] = "ratio"
    comparable: bool = True  # if not, the target is missed whatever the result

    @property
    def result(self) -> float:
        if self.comparison == "ratio":
            return self.ours.median / self.other.median
        return self.ours.median - self.other.median

    @property
    def met(self) -> bool:
        return self.comparable and self.target is not None and self.target.met_by(self.result)

    def cells(self) -> list[str]:
        shown = "{:.2f}×" if self.comparison == "ratio" else "{:+.2f}"
        peaks = [sample.peak_megabytes for sample in (self.ours, self.other)]
        return [
            self.measure,
            str(self.ours),
            f"{self.other_name}: {self.other}",
            shown.format(self.result),
            f"{self.target.side} {shown.format(self.target.bound)}" if self.target else "",
            ("yes" if self.met else "**no**") if self.target else "",
            " / ".join(f"{peak:,.0f}" for peak in peaks if peak is not None),
        ]


@dataclass
class Findings:
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # names of sections

    def extend(self, more: "Findings") -> None:
        self.rows += more.rows
        self.notes += more.notes

    def without_targets(self) -> "Findings":
        return replace(self, rows=[replace(row, target=None) for row in self.rows])

    def markdown(self) -> str:
        lines = [HEADINGS, ["---"] * len(HEADINGS), *(row.cells() for row in self.rows)]
        table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        notes = self.notes + [f"**The {name} section failed.**" for name in self.failed]
        return table + "\n" + "".join(f"- {note}\n" for note in notes)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2f}"
