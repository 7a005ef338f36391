"""`nmt.train`: a run with the corpus and the module of its task. A task imports no other's libraries."""

import os
import time
from pathlib import Path

from nmt.settings.definition import Settings
from nmt.store.downloads import local_folder
from nmt.training.module import TaskModule
from nmt.training.run import DataClass, run_training
from nmt.training.start import find_start
from nmt.training.translation_data import TranslationData
from nmt.training.translation_module import TranslationModule


def train(
    settings: Settings,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    init_from: str | os.PathLike[str] | None = None,
    tokenizer_from: str | os.PathLike[str] | None = None,
    seconds_spent: float = 0.0,
) -> None:
    """Train a model into the folder `out`. `seconds_spent` counts against a budget in minutes.

    After Ctrl-C, SIGTERM or SIGHUP it saves, and then raises SystemExit.
    """
    folder, began = Path(out), time.monotonic() - seconds_spent
    parent, lender = (local_folder(one) if one else None for one in (init_from, tokenizer_from))
    settings, start = find_start(settings, folder, resume, parent, lender)  # a checkpoint may say the task
    data_class, module_class = _classes_of(settings)
    run_training(settings, start, data_class, module_class, folder, resume, parent, began)


def _classes_of(settings: Settings) -> tuple[DataClass, type[TaskModule]]:
    if settings.task == "caption":
        from nmt.tasks.captions.caption_data import CaptionData

        return CaptionData, TranslationModule
    if settings.task == "classify":
        from nmt.tasks.classes.classifier_training import ClassifierModule, LabelledData, SpeechData

        return SpeechData if settings.audio.features else LabelledData, ClassifierModule
    return TranslationData, TranslationModule
