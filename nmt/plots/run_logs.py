"""What a run keeps of its past in its `logs` folder, for figures to be drawn from."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nmt.base.results import Inspection
from nmt.plots.entry import AttentionEntry
from nmt.plots.json_weights import save_weights

METRICS = Path("logs", "metrics.csv")
ATTENTION = Path("logs", "attention")

Row = dict[str, float]


def metrics_lines(path: Path) -> list[str]:
    """A crash can leave NULs in the place of the last rows."""
    return (
        path.read_text("utf-8-sig", errors="replace").replace("\0", "").split("\n") if path.is_file() else []
    )


def read_metrics(path: Path) -> list[Row]:
    """The whole rows, each without its empty cells."""
    header, *lines = metrics_lines(path) or [""]
    rows = []
    for line in lines[:-1]:  # what follows the last line break is torn
        with suppress(ValueError):
            cells = zip(header.split(","), line.split(","), strict=True)
            rows.append({name: float(cell) for name, cell in cells if cell})
    return [row for row in rows if "step" in row]


def attention_files(run: Path) -> dict[int, Path]:
    """By step, in order. Each is one validation's, with the fields of `nmt plot -o weights.json`."""
    steps = {path.stem.removeprefix("step-"): path for path in (run / ATTENTION).glob("step-*.json")}
    return dict(sorted((int(step), path) for step, path in steps.items() if step.isdecimal()))


def keep_attention(run: Path, step: int, examples: Sequence[Inspection]) -> None:
    entries = [AttentionEntry(one, number=number) for number, one in enumerate(examples, start=1)]
    save_weights(entries, run / ATTENTION / f"step-{step:06}.json", overwrite=True)
