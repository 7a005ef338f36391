"""`nmt classify`: one line out for each clip, or for each line of text."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.base.errors import NmtError
from nmt.base.messages import progress
from nmt.cli.answers import Answers, Source, add_answer_options
from nmt.cli.corpus_options import add_encoding_option
from nmt.cli.decoding_options import add_device_options, classifier_from
from nmt.cli.guard import guard_outputs

if TYPE_CHECKING:
    from nmt.base.results import Classification

CHUNK_LINES = 2048


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="INPUT",
        help="a clip or a folder of them; for a text model, a file of lines (default: standard input)",
    )
    add_answer_options(parser, "an object for each input, with the probabilities and the weights")
    add_encoding_option(parser)
    add_device_options(parser)


def run(args: argparse.Namespace) -> None:
    guard_outputs(args, *args.inputs)
    classifier = classifier_from(args, args.model)
    chunks = _clips(args) if classifier.hears_audio else _lines(args)
    outcomes = (pair for chunk in chunks for pair in zip(chunk, classifier.outcomes(chunk), strict=True))
    on_screen = sys.stdout.isatty() or (not args.inputs and sys.stdin.isatty())
    keys = "path" if classifier.hears_audio else "text", "label"
    bar = progress("Classifying", "inputs", hidden=on_screen)
    answers = Answers(outcomes, keys, _details if args.json else None, bar)
    if args.plot:
        from nmt.tasks.classes.class_figures import Decision

        classifier.model.require_attention()
        answers.print_and_plot("Classes", Decision.of, args.inputs, args)
    else:
        answers.print()


def _clips(args: argparse.Namespace) -> Iterator[Sequence[Source]]:
    from nmt.tasks.inputs import CLIPS, files_at

    if not args.inputs:
        raise NmtError(f"{args.model} classifies speech. Name a clip, or a folder of them.")
    return iter([files_at(args.inputs, CLIPS)])


def _lines(args: argparse.Namespace) -> Iterator[Sequence[Source]]:
    from nmt.cli.streams import input_chunks
    from nmt.tasks.inputs import CLIPS

    for path in args.inputs:
        # Path.exists would raise for a long text that was typed in a file's place.
        exists = str(path) == "-" or os.path.exists(path)  # noqa: PTH110
        if path.suffix.lower() in CLIPS.suffixes or not exists:
            raise NmtError(
                f"{path} is no file of text, and {args.model} classifies text. "
                "Name a file with one text on each line, or pipe the text in."
            )
    return (
        chunk for path in args.inputs or [None] for chunk in input_chunks(path, args.encoding, CHUNK_LINES)
    )


def _details(result: "Classification") -> dict[str, Any]:
    return {
        "probabilities": {label: round(value, 6) for label, value in result.probabilities.items()},
        "weights": [
            {"start": round(start, 4), "end": round(end, 4), "weight": float(f"{weight:.5g}")}
            for (start, end), weight in zip(result.spans, result.weights, strict=True)
        ],
    }
