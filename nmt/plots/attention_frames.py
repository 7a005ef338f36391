"""Attention as it is learnt: one sentence at a run's validations, as a strip or as an animation."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from nmt.base.errors import NmtError
from nmt.documents.overwriting import Output
from nmt.plots.figures import Look
from nmt.plots.heatmap import Heatmap, draw_heatmap
from nmt.plots.panel import Panel
from nmt.plots.run_logs import ATTENTION, attention_files
from nmt.plots.weights import Level

ACROSS, MOST_FRAMES = 5, 40
FRAME_MS, LAST_FRAME_MS = 600, 2400


def frames_of(
    runs: Sequence[Path], names: Sequence[str], sentence: int, unit: Level, is_strip: bool
) -> list[list[Panel]]:
    """Equally many of each run, spread from its first validation to its last."""
    kept = list(map(attention_files, runs))
    for run, files in zip(runs, kept, strict=True):
        if not files:
            raise NmtError(
                f"{run / ATTENTION} holds no attention. Give the --out folder of a translation model "
                "with attention, which this release has trained up to a validation."
            )
    most = MOST_FRAMES if not is_strip else ACROSS if len(runs) > 1 else 2 * ACROSS
    count, frames = min(most, *map(len, kept)), []
    for name, files in zip(names, kept, strict=True):
        steps = np.array(list(files))[np.linspace(len(files) - 1, 0, count).round().astype(int)[::-1]]
        prefix = f"{name}\n" * (len(runs) > 1)
        frames.append([_panel(files[step], sentence, unit, f"{prefix}step {step:,}") for step in steps])
    return frames


def _panel(path: Path, sentence: int, unit: Level, title: str) -> Panel:
    try:
        entries = json.loads(path.read_bytes())
        if not 1 <= sentence <= len(entries):
            raise NmtError(f"{path} has no sentence {sentence}. Give --sentence from 1 to {len(entries)}.")
        note, own = entries[sentence - 1]["note"], entries[sentence - 1][unit]
        values = np.where(np.isnan(np.array(own["scores"], np.float32)), np.nan, own["attention"])
        return Panel(own["source"], own["target"], values, note=note, title=title)
    except (ValueError, LookupError, TypeError) as error:
        raise NmtError(f"{path} is damaged. Delete it, to draw the other validations.") from error


def strip_of(frames: list[list[Panel]]) -> Heatmap:
    """Several runs have a row each."""
    return Heatmap([panel for own in frames for panel in own], min(ACROSS, len(frames[0])))


def save_animation(frames: list[list[Panel]], path: Path, overwrite: bool, look: Look) -> None:
    """A GIF, in which several runs stand side by side."""
    figure, images = draw_heatmap(Heatmap([own[-1] for own in frames], len(frames)), look), []
    with look.applied():
        for panels in zip(*frames, strict=True):
            for grid, panel in zip(figure.axes, panels, strict=False):
                grid.collections[0].set_array(panel.values)
                grid.title.set_text(panel.title)
            pixels, size = figure.canvas.print_to_buffer()  # type: ignore[attr-defined]
            images.append(Image.frombytes("RGBA", size, pixels).convert("RGB").quantize())
    durations = [FRAME_MS] * (len(images) - 1) + [LAST_FRAME_MS]
    with Output(path, overwrite).replacing() as partial:
        images[0].save(partial, "gif", save_all=True, append_images=images[1:], duration=durations, loop=0)
