"""Small, fast neural machine translation. docs/api.md describes these names; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nmt.values.notebook import Shown

if TYPE_CHECKING:
    from nmt.alignment.aligner import Aligner as Aligner
    from nmt.captioning.captioner import Captioner as Captioner
    from nmt.classifying.classifier import Classifier as Classifier
    from nmt.errors import NmtError as NmtError
    from nmt.evaluation.scoring import evaluate as evaluate
    from nmt.settings.config_file import load_settings as load_settings
    from nmt.settings.definition import Settings as Settings
    from nmt.training.run import train as train
    from nmt.training.translation_data import TranslationData as TranslationData
    from nmt.training.translation_module import TranslationModule as TranslationModule
    from nmt.translation.translator import Translator as Translator
    from nmt.values.evaluation import Evaluation as Evaluation
    from nmt.values.file_report import FileReport as FileReport
    from nmt.values.links import WordAlignment as WordAlignment
    from nmt.values.results import Caption as Caption
    from nmt.values.results import Classification as Classification
    from nmt.values.results import Inspection as Inspection
    from nmt.values.results import PairScore as PairScore
    from nmt.values.translation import Translation as Translation

# Imported on first use, so that `nmt --help` loads no torch and translating loads no Lightning.
_MODULE_OF = {
    "Aligner": "alignment.aligner",
    "Caption": "values.results",
    "Captioner": "captioning.captioner",
    "Classification": "values.results",
    "Classifier": "classifying.classifier",
    "Evaluation": "values.evaluation",
    "FileReport": "values.file_report",
    "Inspection": "values.results",
    "NmtError": "errors",
    "PairScore": "values.results",
    "Settings": "settings.definition",
    "Translation": "values.translation",
    "TranslationData": "training.translation_data",
    "TranslationModule": "training.translation_module",
    "Translator": "translation.translator",
    "WordAlignment": "values.links",
    "evaluate": "evaluation.scoring",
    "load_settings": "settings.config_file",
    "train": "training.run",
}
__all__ = list(_MODULE_OF)

Shown.view = lambda result: import_module("nmt.plots.report").notebook_html(result)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'nmt' has no attribute {name!r}")
    return getattr(import_module(f"nmt.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
