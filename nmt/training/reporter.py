"""What a run shows and logs: a bar or plain lines, a CSV file, TensorBoard, and the learning curve."""

import csv
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nmt.data.corpus_cache import SIDES
from nmt.errors import NmtError
from nmt.store.folder import Validation
from nmt.system.messages import say
from nmt.training.module import TaskModule
from nmt.training.translation_module import TranslationModule
from nmt.translation.inspection import inspect_pair

METRICS = Path("logs", "metrics.csv")
LEARNING_CURVE = Path("logs", "learning-curve.png")
SECONDS_BETWEEN_LINES = 30
HEATMAPS = 2


class Reporter:
    def __init__(self, module: TaskModule, folder: Path) -> None:
        self.module, self.budget, self.folder = module, module.budget, folder
        self._speed_column, self._score_column = (
            f"{module.data.unit}_per_second",
            f"valid_{module.data.metric}",
        )
        self.bar: tqdm | None = None
        self.board: Any = None
        self._score = ""
        self._loss = self._pieces = self._seconds = 0.0

    def open(self) -> None:
        self._append({})
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self.board = SummaryWriter(self.folder / "logs" / "tensorboard", purge_step=self.budget.step + 1)
        if sys.stderr.isatty():
            self.bar = tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar}| {desc}", dynamic_ncols=True)
        self._opened = self._last_step = time.monotonic()
        self._last_line = -float("inf")
        self._first_progress: float | None = None

    def count(self, loss: float, pieces: float) -> None:
        """Note one update."""
        now = time.monotonic()
        self._loss += loss * pieces
        self._pieces += pieces
        self._seconds += now - self._last_step
        self._last_step = now
        if self._first_progress is None:  # the first step also loads the kernels
            self._opened, self._first_progress = now, self.budget.progress
        if self.bar is not None:
            self.bar.set_description_str(self._status(), refresh=False)
            self.bar.update(self.budget.progress - self.bar.n)

    def _status(self) -> str:
        progress, speed = self.budget.progress, self._pieces / self._seconds
        done = progress - (self._first_progress or 0.0)
        left = (
            tqdm.format_interval((time.monotonic() - self._opened) / done * (1 - progress))
            if done > 0
            else "?"
        )
        loss, unit = self._loss / self._pieces, self.module.data.unit
        return f"step {self.budget.step:,}, loss {loss:.3f}, {speed:,.0f} {unit}/s, {left} left{self._score}"

    def report_training(self) -> None:
        if self.bar is None and time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES:
            say(f"{self.budget.progress:4.0%} {self._status()}")
            self._last_line = time.monotonic()
        rate = self.module.trainer.optimizers[0].param_groups[0]["lr"]
        speed = self._pieces / self._seconds
        self._log({"loss": self._loss / self._pieces, "learning_rate": rate, self._speed_column: speed})
        self._loss = self._pieces = self._seconds = 0.0

    def report_validation(self, result: Validation, is_best: bool) -> None:
        self._score = f", {result}"
        say(
            f"Validation at step {result.step:,}: {result}, loss {result.loss:.3f}"
            + (", the best so far" if is_best else "")
        )
        self._log({"valid_loss": result.loss, self._score_column: result.score})
        settings = self.module.data.settings
        if self.board and settings.task == "translate" and settings.has_attention:
            self._log_heatmaps()
        self._last_step = time.monotonic()  # the speed is that of training alone

    def _log(self, values: dict[str, float]) -> None:
        row = {name: f"{value:.6g}" for name, value in values.items()}
        self._append({"step": str(self.budget.step), "seconds": f"{self.budget.clock():.2f}", **row})
        for name, value in values.items() if self.board else ():
            self.board.add_scalar(name, value, self.budget.step)

    def _append(self, row: dict[str, str]) -> None:
        path = self.folder / METRICS
        columns = (
            "step",
            "seconds",
            "loss",
            "learning_rate",
            self._speed_column,
            "valid_loss",
            self._score_column,
        )
        try:
            path.parent.mkdir(exist_ok=True)
            with path.open("a" if self.budget.step else "w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, columns, lineterminator="\n")
                if not file.tell():
                    writer.writeheader()
                if row:
                    writer.writerow(row)
        except OSError as error:
            raise NmtError(
                f"Cannot write {path}: {error.strerror}. Free some space, and --resume."
            ) from error

    def _log_heatmaps(self) -> None:
        from nmt.plots.heatmap import draw_heatmap, heatmap_of

        assert isinstance(self.module, TranslationModule)
        network, prepared = self.module.network, self.module.data.prepared
        sides = (prepared.valid.encoded.pieces(side, prepared.valid.rows[:HEATMAPS]) for side in SIDES)
        was_training = network.training
        network.eval()
        for number, pair in enumerate(zip(*sides, strict=True), start=1):
            source, target = (prepared.tokenizer.locate(pieces.tolist()) for pieces in pair)
            figure = draw_heatmap(heatmap_of(inspect_pair([network], source, target)))
            figure.set_dpi(100)
            self.board.add_figure(f"attention/{number}", figure, self.budget.step)
        network.train(was_training)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        if self.board:
            self.board.close()


def draw_learning_curve(folder: Path) -> None:
    from nmt.plots.curves import save_learning_curve

    save_learning_curve(folder / METRICS, folder / LEARNING_CURVE)
