"""`nmt classify`: one line out for each clip, or for each line of text."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.base.errors import NmtError
from nmt.base.messages import progress
from nmt.cli.answers import PLOT_HELP, Answer, FigureNames, print_answers
from nmt.cli.corpus_options import add_encoding_option
from nmt.cli.decoding_options import add_device_options, add_network_option, classifier_from
from nmt.cli.guard import add_overwrite_option, guard_outputs

if TYPE_CHECKING:
    from nmt.base.results import Classification
    from nmt.tasks.classes.classifier import Outcome

Numbered = tuple[int, str | Path, "Classification"]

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
    parser.add_argument("--plot", type=Path, metavar="DIR", help=PLOT_HELP)
    parser.add_argument(
        "--json", action="store_true", help="an object for each input, with the probabilities and the weights"
    )
    add_encoding_option(parser)
    add_overwrite_option(parser)
    add_network_option(parser)
    add_device_options(parser)


def run(args: argparse.Namespace) -> None:
    guard_outputs(args, *args.inputs)
    classifier = classifier_from(args, args.model)
    if args.plot:
        classifier.model.require_attention()

    chunks = _clips(args) if classifier.hears_audio else _lines(args)
    outcomes = (pair for chunk in chunks for pair in zip(chunk, classifier.outcomes(chunk), strict=True))
    on_screen = sys.stdout.isatty() or (not args.inputs and sys.stdin.isatty())
    print_answers(
        (_answer(number, *pair, args.json) for number, pair in enumerate(outcomes, start=1)),
        progress("Classifying", "inputs", hidden=on_screen),
        partial(_plot, names=FigureNames(args.plot, args.inputs, args.overwrite)) if args.plot else None,
    )


def _clips(args: argparse.Namespace) -> Iterator[Sequence[str | Path]]:
    from nmt.tasks.classes.audio import audio_files

    if not args.inputs:
        raise NmtError(f"{args.model} classifies speech. Name a clip, or a folder of them.")
    return iter([[file for path in args.inputs for file in audio_files(path)]])


def _lines(args: argparse.Namespace) -> Iterator[Sequence[str | Path]]:
    from nmt.cli.streams import input_chunks
    from nmt.corpora.readers.media import AUDIO_SUFFIXES

    for path in args.inputs:
        # Path.exists would raise for a long text that was typed in a file's place.
        exists = str(path) == "-" or os.path.exists(path)  # noqa: PTH110
        if path.suffix.lower() in AUDIO_SUFFIXES or not exists:
            raise NmtError(
                f"{path} is no file of text, and {args.model} classifies text. "
                "Name a file with one text on each line, or pipe the text in."
            )
    return (
        chunk for path in args.inputs or [None] for chunk in input_chunks(path, args.encoding, CHUNK_LINES)
    )


def _answer(number: int, source: str | Path, result: "Outcome", as_json: bool) -> Answer[Numbered]:
    named = {"path" if isinstance(source, Path) else "text": str(source)}
    if isinstance(result, NmtError):
        failure = str(result) if isinstance(source, Path) else f"Line {number}: {result}"
        return Answer(named | {"label": "", "error": str(result)} if as_json else "", None, failure)
    shown = (number, source, result) if result.label else None
    return Answer(named | _fields(result) if as_json else result.label, shown)


def _fields(result: "Classification") -> dict[str, Any]:
    return {
        "label": result.label,
        "probabilities": {label: round(value, 6) for label, value in result.probabilities.items()},
        "weights": [
            {"start": round(start, 4), "end": round(end, 4), "weight": float(f"{weight:.5g}")}
            for (start, end), weight in zip(result.spans, result.weights, strict=True)
        ],
    }


def _plot(results: Iterator[Numbered], left_out: list[str], names: FigureNames) -> None:
    from nmt.corpora.readers.media import media_at
    from nmt.plots.figures import save_figure
    from nmt.tasks.classes.audio import read_clip
    from nmt.tasks.classes.class_figures import (
        Decision,
        draw_clip,
        draw_words,
        save_class_report,
        spectrogram_of,
    )

    def decision(number: int, source: str | Path, result: "Classification") -> Decision:
        if isinstance(source, str):
            if not names.only_report:
                save_figure(draw_words(source, result), names.next_for(f"{number:04}"))
            return Decision(number, source, result)
        spectrogram = spectrogram_of(read_clip(media_at(source)))
        if not names.only_report:
            save_figure(draw_clip(spectrogram, result), names.next_for(source.stem))
        return Decision(number, source.name, result, spectrogram)

    save_class_report((decision(*one) for one in results), names.report, left_out, names.overwrite)
    names.announce()
