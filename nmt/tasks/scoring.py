"""`nmt.evaluate`: the scores that suit a model's task. A task imports no other's libraries."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from nmt.base.encodings import Encodings
from nmt.base.errors import NmtError
from nmt.base.results import Evaluation
from nmt.corpora.readers.corpus import Corpus
from nmt.evaluation.translations import Trial, score_translations
from nmt.search.search_options import SearchOptions
from nmt.settings.definition import Task
from nmt.store.downloads import local_folder
from nmt.store.ensembles import ensemble_folders
from nmt.store.folder import CONFIG
from nmt.translation.translator import Memories, Translator

if TYPE_CHECKING:
    from nmt.tasks.captions.captioner import Captioner
    from nmt.tasks.classes.classifier import Classifier

    System = str | os.PathLike[str] | Translator | Captioner | Classifier

OUTPUTS: dict[Task, str] = {"translate": "translations", "caption": "captions", "classify": "classes"}


def evaluate(
    systems: "System | Sequence[System]",
    test: str | os.PathLike[str],
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    columns: tuple[str, str] | None = None,
    encoding: Encodings = None,
    beam: int = 5,
    length_penalty: float | None = None,
    tokenize: str | None = None,
    confidence: bool = False,
    by_length: bool = False,
    memory: Memories | None = None,
) -> Evaluation:
    """Score a model on the corpus `test`, or compare several translation systems, as `nmt evaluate` does.

    A system is a model folder, a loaded model, or a file of translations.
    """
    corpus, search = Corpus(os.fspath(test), columns, encoding), SearchOptions(beam, 1, length_penalty)
    trial = Trial(corpus, search, source_lang, target_lang, tokenize, confidence, by_length)
    given = systems if isinstance(systems, Sequence) and not isinstance(systems, str) else [systems]
    names, loaded = [], dict[str, Any]()
    for number, system in enumerate(given, start=1):
        if isinstance(system, str | os.PathLike):
            names.append(os.fspath(system))
        else:  # two may come from one folder, and differ in their glossaries
            names.append(f"{system.model.name}" + f" ({number})" * (len(given) > 1))
            loaded[names[-1]] = system
    tasks = {model.model.settings.task for model in loaded.values()}
    if not names or (len(names) > 1 and tasks - {"translate"}):
        raise NmtError("Give one model, or several translation systems to compare.")
    task = tasks.pop() if tasks else task_of(names)
    if memory is not None and task != "translate":
        raise NmtError(f"A memory is not for scoring {OUTPUTS[task]}. Leave it out.")

    def load(name: str, model_class: Any, languages: dict[str, str | None]) -> Any:
        model = loaded.get(name) or model_class.load(name, **languages)
        return model if memory is None else model.remembering(memory)

    return run_trial(task, names, load, trial)


def task_of(names: Sequence[str]) -> Task:
    """By a glance at the config. Loading the model will name whatever is wrong with its folder."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        [only] = [folder for name in names for folder in ensemble_folders(name)]
        if (task := json.loads((local_folder(only) / CONFIG).read_bytes())["task"]) in OUTPUTS:
            return task
    return "translate"


def run_trial(task: Task, names: Sequence[str], load: Callable[..., Any], trial: Trial) -> Evaluation:
    """`load` gets a system's name, the class of the task's models, and the arguments that give languages."""
    if task == "caption":
        from nmt.tasks.captions.caption_scores import Captioner, score_captions

        return score_captions(load(names[0], Captioner, {}), trial)
    if task == "classify":
        from nmt.tasks.classes.class_scores import Classifier, score_classes

        return score_classes(load(names[0], Classifier, {}), trial)

    def translator(name: str, source: str | None, target: str | None) -> Translator:
        return load(name, Translator, {"source_lang": source, "target_lang": target})

    return score_translations(names, translator, trial)
