"""Small, fast neural machine translation. docs/api.md describes these names; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nmt.alignment.links import WordAlignment as WordAlignment
    from nmt.config import Settings as Settings
    from nmt.config_file import load_settings as load_settings
    from nmt.errors import NmtError as NmtError
    from nmt.results import Caption as Caption
    from nmt.results import Classification as Classification
    from nmt.results import Inspection as Inspection
    from nmt.results import PairScore as PairScore
    from nmt.tasks.aligner import Aligner as Aligner
    from nmt.tasks.captioner import Captioner as Captioner
    from nmt.tasks.classifier import Classifier as Classifier
    from nmt.tasks.translator import Translation as Translation
    from nmt.tasks.translator import Translator as Translator
    from nmt.training.run import train as train
    from nmt.training.translation_data import TranslationData as TranslationData
    from nmt.training.translation_module import TranslationModule as TranslationModule

# Imported on first use, so that `nmt --help` loads no torch and translating loads no Lightning.
_MODULE_OF = {
    "Aligner": "tasks.aligner",
    "Caption": "results",
    "Captioner": "tasks.captioner",
    "Classification": "results",
    "Classifier": "tasks.classifier",
    "Inspection": "results",
    "NmtError": "errors",
    "PairScore": "results",
    "Settings": "config",
    "Translation": "tasks.translator",
    "TranslationData": "training.translation_data",
    "TranslationModule": "training.translation_module",
    "Translator": "tasks.translator",
    "WordAlignment": "alignment.links",
    "load_settings": "config_file",
    "train": "training.run",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'nmt' has no attribute {name!r}")
    return getattr(import_module(f"nmt.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
