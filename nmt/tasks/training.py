"""`nmt.train`: a run with the corpus and the module of its task. A task imports no other's libraries."""

import os

from nmt.settings.definition import Settings
from nmt.training import run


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
    run.train(
        settings,
        out,
        resume=resume,
        init_from=init_from,
        tokenizer_from=tokenizer_from,
        seconds_spent=seconds_spent,
        classes_of=_classes_of,
    )


def _classes_of(settings: Settings) -> run.Classes:
    data_class, module_class = run.translation_classes(settings)
    if settings.task == "caption":
        from nmt.tasks.captions.caption_data import CaptionData

        return CaptionData, module_class
    if settings.task == "classify":
        from nmt.tasks.classes.classifier_training import ClassifierModule, LabelledData, SpeechData

        return SpeechData if settings.audio.features else LabelledData, ClassifierModule
    return data_class, module_class
