"""`nmt evaluate` for a classifier: accuracy, and recall on average and by class."""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from nmt.classifying.labelled import read_examples, require_known_labels
from nmt.cli.corpus_options import corpus_from
from nmt.cli.decoding_options import classifier_from
from nmt.cli.streams import output_stream
from nmt.errors import NmtError
from nmt.system.messages import progress, warn
from nmt.values.confusion import Confusion


def evaluate_classes(args: argparse.Namespace) -> None:
    classifier, guesses, failed = classifier_from(args), [], 0
    examples = read_examples(corpus_from(args.test, args), classifier.hears_audio)
    require_known_labels(examples, classifier.classes)
    if args.plot:
        from nmt.plots.confusion_figure import draw_confusion, require_drawable
        from nmt.plots.figures import require_format, save_figure

        require_format(args.plot)
        require_drawable(len(classifier.classes))

    saving = output_stream(args.output, Path(args.test)) if args.output else nullcontext()
    with saving as output, progress("Classifying", "examples", len(examples)) as advance:
        for example, result in zip(
            examples, classifier.outcomes(one.source for one in examples), strict=True
        ):
            if isinstance(result, NmtError):
                warn(f"nmt: {result}" if classifier.hears_audio else f"nmt: {example.place}: {result}")
                failed += 1
            guesses.append("" if isinstance(result, NmtError) else result.label)
            advance(1)
        if output:
            output.writelines(f"{guess}\n" for guess in guesses)

    scored = [(one.label, guess) for one, guess in zip(examples, guesses, strict=True) if one.label]
    if unlabelled := [one.place for one in examples if not one.label]:
        warn(f"{len(unlabelled):,} without a label are not scored. The first is {unlabelled[0]}.")
    confusion = Confusion(classifier.classes, *zip(*scored, strict=True))
    print(_as_json(confusion) if args.json else _as_text(confusion))
    if args.plot:
        save_figure(draw_confusion(confusion), args.plot)
    if failed:
        raise NmtError(
            f"{failed:,} of the inputs could not be used, and count as wrong. Mend those named above."
        )


def _as_text(confusion: Confusion) -> str:
    sizes = dict(zip(confusion.classes, confusion.sizes, strict=True))
    lines = [
        f"Accuracy = {confusion.accuracy:.2f}",
        f"Unweighted average recall = {confusion.average_recall:.2f}",
    ]
    lines += [
        f"Recall of {name} = {recall:.2f} (of {sizes[name]:,})" for name, recall in confusion.recalls.items()
    ]
    return "\n".join(lines)


def _as_json(confusion: Confusion) -> str:
    fields = {
        "accuracy": {"score": confusion.accuracy},
        "unweighted_average_recall": {"score": confusion.average_recall},
        "recall": confusion.recalls,
        "classes": confusion.classes,
        "confusion": confusion.counts.tolist(),
    }
    return json.dumps(fields, ensure_ascii=False)
