"""What each task trains: its corpus and its module. A task imports no other's libraries."""

from collections.abc import Callable
from typing import NamedTuple

from nmt.settings.definition import Settings, Task
from nmt.training.data_module import TaskData
from nmt.training.module import TaskModule
from nmt.training.translation_data import TranslationData
from nmt.training.translation_module import TranslationModule

Classes = tuple[type[TaskData], type[TaskModule]]


def _translating(settings: Settings) -> Classes:
    return TranslationData, TranslationModule


def _captioning(settings: Settings) -> Classes:
    from nmt.tasks.captions.caption_data import CaptionData

    return CaptionData, TranslationModule


def _classifying(settings: Settings) -> Classes:
    from nmt.tasks.classes.classifier_module import ClassifierModule
    from nmt.tasks.classes.labelled_data import LabelledData, SpeechData

    return SpeechData if settings.audio.features else LabelledData, ClassifierModule


class Needs(NamedTuple):
    classes: Callable[[Settings], Classes]
    encoder_from: Task | None = None  # another task, whose models lend their encoder to `--init-from`


TASKS: dict[Task, Needs] = {
    "translate": Needs(_translating),
    "caption": Needs(_captioning),
    "classify": Needs(_classifying, encoder_from="translate"),
}
