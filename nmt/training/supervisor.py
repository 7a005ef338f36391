"""Decides, after each update and alike in every process, when to report, validate, save and stop."""

import math
import signal
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from nmt.base.errors import NmtError
from nmt.base.workers import ending_signals
from nmt.store.folder import WEIGHTS, Validation
from nmt.training.checkpoint import LAST_CHECKPOINT, SUPERVISOR_KEY, DeferredWriter
from nmt.training.epochs import Batch
from nmt.training.module import TaskModule
from nmt.training.process_group import gathered, on_first_rank, summed
from nmt.training.reporter import Reporter

VALIDATIONS = 10
REPORT_EVERY = 50  # steps


class Supervisor(pl.Callback):
    def __init__(self, module: TaskModule, folder: Path, writer: DeferredWriter) -> None:
        self.module, self.folder, self.writer = module, folder, writer
        self.options, self.budget = module.options, module.budget
        self.reporter: Reporter | None = None  # the first process's, once it knows the step
        self.first_loss: float | None = None
        self.best: Validation | None = None
        self.stale_validations = 0
        self.stopped_by: int | None = None  # the signal that all processes have heard of
        self._signal = 0
        self._loss = 0.0
        self._tenths_validated, self._validated_at = 0, 0.0

    @property
    def state_key(self) -> str:
        return SUPERVISOR_KEY

    def state_dict(self) -> dict[str, Any]:
        return {
            "best": self.best and asdict(self.best),
            "stale_validations": self.stale_validations,
            "first_loss": self.first_loss,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.best = state_dict["best"] and Validation(**state_dict["best"])
        self.stale_validations = state_dict["stale_validations"]
        self.first_loss = state_dict.get("first_loss")

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        trainer.limit_val_batches = 0
        self._tenths_validated = self._tenths  # of a resumed run
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, *ending_signals():  # Lightning restores the old handlers
                signal.signal(number, lambda number, _: setattr(self, "_signal", number))
        on_first_rank(trainer, self._open_reporter)

    def _open_reporter(self) -> None:
        self.reporter = Reporter(self.module, self.folder)

    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, batch: Batch, batch_idx: int
    ) -> None:
        # Dropout depends on the seed and the batch's place alone, so a resumed run repeats it.
        place = trainer.global_step, trainer.global_rank, batch_idx % trainer.accumulate_grad_batches
        seed = int(np.random.SeedSequence([self.options.seed, 3, *place]).generate_state(1)[0])
        if pl_module.device.type == "cpu":
            torch.default_generator.manual_seed(seed)
        else:
            torch.manual_seed(seed)
        self._step_before = trainer.global_step

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, batch: Batch, batch_idx: int
    ) -> None:
        self._loss += float(outputs["loss"]) / trainer.world_size
        step = trainer.global_step
        if step == self._step_before:  # still accumulating
            return
        loss, signals = summed(trainer, [self._loss, self._signal])
        self._loss = 0.0
        if not math.isfinite(loss):
            on_first_rank(trainer, self._refuse_divergence)
        if signals:
            self.stopped_by = max(gathered(trainer, self._signal))
            trainer.should_stop = True

        if step == 1:
            self.first_loss = loss
        if self.reporter:
            self.reporter.count(
                loss, batch.mean_pieces * trainer.world_size * trainer.accumulate_grad_batches
            )
        if step % REPORT_EVERY == 0 or trainer.should_stop:
            self._report(trainer, Reporter.report_training)
        if self._validation_is_due(step):
            self._tenths_validated, self._validated_at = self._tenths, self.budget.seconds
            trainer.limit_val_batches = 1.0  # Lightning asks after every batch, and this is the switch
        elif step % self.options.checkpoint_every == 0 or trainer.should_stop:
            self._save(trainer)

    def _validation_is_due(self, step: int) -> bool:
        if self.budget.progress >= 1:
            return True
        if self.options.validate_every:
            return step % self.options.validate_every == 0
        return self._tenths > self._tenths_validated and self.budget.affords_validation(self._validated_at)

    @property
    def _tenths(self) -> int:
        """Of the budget. In minutes, it falls back a little when a validation is quicker than the last."""
        return int(self.budget.progress * VALIDATIONS + 1e-9)

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        trainer.limit_val_batches = 0
        latest, best = self.module.validation, self.best
        assert latest
        if not math.isfinite(latest.loss):
            on_first_rank(trainer, self._refuse_divergence)
        if best is None or latest.beats(best, self.options.choose_by):
            self.best, self.stale_validations = latest, 0
        else:
            self.stale_validations += 1
        if self.out_of_patience:
            trainer.should_stop = True
        self._save(trainer)
        self._report(trainer, lambda reporter: reporter.report_validation(latest, latest is self.best))

    def _report(self, trainer: pl.Trainer, action: Callable[[Reporter], None]) -> None:
        on_first_rank(trainer, lambda: action(self.reporter) if self.reporter else None)

    @property
    def out_of_patience(self) -> bool:
        return self.stale_validations >= (self.options.patience or math.inf)

    def _save(self, trainer: pl.Trainer) -> None:
        trainer.save_checkpoint(self.folder / LAST_CHECKPOINT, weights_only=False)
        on_first_rank(trainer, self._write)

    def _write(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.module.parameters()):
            self._refuse_divergence()
        # The checkpoint goes first, so the folder never holds a better model than the checkpoint knows of.
        self.writer.write()
        if self.best.step == self.budget.step if self.best else self.stopped_by:
            self.module.save(self.folder)

    def _refuse_divergence(self) -> None:
        kept = (
            f" {self.folder} keeps the best weights from before." if (self.folder / WEIGHTS).exists() else ""
        )
        raise NmtError(
            f"The loss turned NaN at step {self.budget.step}. Lower training.learning_rate "
            f"(it is {self.module.options.learning_rate:g}), or give --precision float32.{kept}"
        )
