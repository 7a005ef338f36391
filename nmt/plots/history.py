"""What a run keeps of its past in its `logs` folder, for figures to be drawn from."""

from collections.abc import Sequence
from pathlib import Path

from nmt.base.results import Inspection
from nmt.plots.entry import AttentionEntry
from nmt.plots.export import save_weights

ATTENTION = Path("logs", "attention")


def attention_files(run: Path) -> dict[int, Path]:
    """By step, in order. Each is one validation's, with the fields of `nmt plot -o weights.json`."""
    steps = {path.stem.removeprefix("step-"): path for path in (run / ATTENTION).glob("step-*.json")}
    return dict(sorted((int(step), path) for step, path in steps.items() if step.isdecimal()))


def keep_attention(run: Path, step: int, examples: Sequence[Inspection]) -> None:
    entries = [AttentionEntry(one, number=number) for number, one in enumerate(examples, start=1)]
    save_weights(entries, run / ATTENTION / f"step-{step:06}.json", overwrite=True)
