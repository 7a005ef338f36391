"""Scoring a classifier: accuracy, and recall on average and by class."""

from pathlib import Path

from nmt.base.errors import NmtError
from nmt.base.messages import progress, warn
from nmt.base.results import Confusion, Evaluation
from nmt.evaluation.translations import Trial
from nmt.tasks.classes.classifier import Classifier
from nmt.tasks.classes.labelled import read_examples, require_known_labels
from nmt.tasks.inputs import Media


def score_classes(classifier: Classifier, trial: Trial) -> Evaluation:
    guesses, failed = [], 0
    examples = read_examples(trial.test, classifier.hears_audio)
    require_known_labels(examples, classifier.classes)
    clips = [one.source.path for one in examples if isinstance(one.source, Media)]
    trial.on_inputs([Path(classifier.model.settings.audio.network), *clips])
    with progress("Classifying", "examples", len(examples)) as advance:
        for example, result in zip(
            examples, classifier.outcomes(one.source for one in examples), strict=True
        ):
            if isinstance(result, NmtError):
                warn(f"nmt: {result}" if classifier.hears_audio else f"nmt: {example.place}: {result}")
                failed += 1
            guesses.append("" if isinstance(result, NmtError) else result.label)
            advance(1)

    scored = [(one.label, guess) for one, guess in zip(examples, guesses, strict=True) if one.label]
    if unlabelled := [one.place for one in examples if not one.label]:
        warn(f"{len(unlabelled):,} without a label are not scored. The first is {unlabelled[0]}.")
    confusion = Confusion(classifier.classes, *zip(*scored, strict=True))
    scores = {"accuracy": confusion.accuracy, "unweighted_average_recall": confusion.average_recall}
    sizes = dict(zip(confusion.classes, confusion.sizes, strict=True))
    lines = [f"{name.replace('_', ' ').capitalize()} = {value:.2f}" for name, value in scores.items()]
    lines += [
        f"Recall of {name} = {recall:.2f} (of {sizes[name]:,})" for name, recall in confusion.recalls.items()
    ]
    fields = {name: {"score": value} for name, value in scores.items()} | {
        "recall": confusion.recalls,
        "classes": confusion.classes,
        "confusion": confusion.counts.tolist(),
    }
    return Evaluation(scores, guesses, "\n".join(lines), fields, failed, confusion=confusion)
