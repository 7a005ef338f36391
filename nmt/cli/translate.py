"""`nmt translate`: one line out for each line in, or a whole file with only its text changed."""

import argparse
import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.base.encodings import STANDARD_INPUT
from nmt.base.errors import NmtError
from nmt.base.lines import input_chunks
from nmt.base.messages import progress, say, warn
from nmt.base.translation import Flag, Translation, checked_confidence, doubt_about
from nmt.cli import shared_flags
from nmt.cli.guard import guard_outputs, spare_inputs
from nmt.cli.loaders import search_options_from, translator_from
from nmt.documents.known_formats import (
    CATALOGUES,
    FORMATS,
    LINES,
    MARKUP,
    format_called,
    format_of,
    format_to_read,
)
from nmt.documents.overwriting import Output

if TYPE_CHECKING:
    from nmt.translation.translator import Found, Translator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=shared_flags.MODELS_HELP)
    path: dict[str, Any] = {"type": Path, "default": "-", "metavar": "FILE"}
    parser.add_argument("file", nargs="?", help="or a folder; default: standard input", **path)
    parser.add_argument("-o", "--output", help="or a folder; default: standard output", **path)
    parser.add_argument(
        "--format",
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: by the ending of FILE, and otherwise lines)",
    )
    parser.add_argument(
        "--retranslate",
        action="store_true",
        help="also redo nmt's own entries, and those whose source has changed",
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and list a catalogue's missing and stale entries"
    )
    shared_flags.add_overwrite(parser)
    shared_flags.add_languages(parser)
    shared_flags.add_encoding(parser)
    parser.add_argument(
        "--n-best", type=int, metavar="N", help="the N best translations of each line, separated by tabs"
    )
    parser.add_argument(
        "--json", action="store_true", help="an object for each line, with confidence, links and attention"
    )
    parser.add_argument("--strict", action="store_true", help="exit with status 1 if anything has a warning")
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=0,
        metavar="X",
        help="below X, from 0 to 1, leave a catalogue's entry empty, and other text as it was",
    )
    shared_flags.add_text(parser)
    shared_flags.add_decoding(parser)


def run(args: argparse.Namespace) -> None:
    checked_confidence(args.min_confidence)
    if args.file.is_dir():
        return _translate_files(args)
    format_name = format_called(args.format) if args.format else format_to_read(args.file)
    if format_name == "docx" and str(args.output) == "-" and sys.stdout.isatty():
        raise NmtError("A Word file cannot be shown in a terminal. Name a file with -o.")
    return _translate_lines(args) if format_name == LINES else _translate_files(args)


def _translate_files(args: argparse.Namespace) -> None:
    if args.json or args.n_best is not None:
        raise NmtError(
            f"{'--json' if args.json else '--n-best'} is for lines, and has no place in a document. "
            "Leave it out, or add --format lines."
        )
    from nmt.translation.file_jobs import plan_for

    plan = plan_for(
        args.file, args.output, args.format, args.overwrite, args.retranslate, args.encoding, args.check
    )
    for job in plan.jobs:
        # A catalogue that is filled in loses nothing, and so may well be part of its own memory.
        fills_in = job.format_name in CATALOGUES and (job.is_in_place or not args.overwrite)
        spare_inputs(args, {"-o": job.output.path}, [], [] if fills_in else args.memory)
    translator = translator_from(args, args.model)
    report = translator.translate_planned(plan, search_options_from(args), args.min_confidence)
    more = f", {report.gone:,} gone from the source" * bool(report.gone)
    more += f", {report.withheld:,} below --min-confidence" * bool(args.min_confidence)
    summary = (
        f"Units: {report.translated:,} translated, {report.kept:,} kept, {report.flagged:,} flagged{more}."
    )
    if args.check:
        sys.stdout.writelines(f"{line}\n" for line in report.outdated)
        summary = f"Missing or stale: {len(report.outdated):,}."
    elif plan.is_folder:
        copied = f"{len(report.copied):,} copied, " * bool(report.copied)
        summary = (
            f"Files: {len(report.written):,} written, {copied}{len(report.failures):,} failed, "
            f"{len(report.left_out):,} left out.\n{summary}"
        )
    say(summary)
    if report.failures:
        sys.exit(2)
    if report.outdated or (args.strict and report.flagged):
        sys.exit(1)


def _translate_lines(args: argparse.Namespace) -> None:
    guard_outputs(args)  # the output may replace the text that it translates
    destination = Output(args.output, args.overwrite)
    if args.retranslate or args.check:
        flag = "--check" if args.check else "--retranslate"
        raise NmtError(
            f"{flag} is for catalogues, such as PO and XLIFF. Give one by its name, or add --format."
        )
    translator = translator_from(args, args.model)
    options = search_options_from(args, 1 if args.n_best is None else args.n_best)

    # A bar would be drawn through the text that a person types or reads.
    is_typed = args.file == STANDARD_INPUT and sys.stdin.isatty()
    on_screen = is_typed or (str(args.output) == "-" and sys.stdout.isatty())
    chunks = input_chunks(args.file, args.encoding, translator.chunk_lines)
    if not (args.format or args.json) and format_of(args.output):
        chunks = _without_markup(chunks, args.output)
    least, number, flagged, withheld = args.min_confidence, 0, 0, 0
    digest = partial(_answers, least=least, as_json=args.json, with_n_best=args.n_best is not None)
    with destination.text() as output, progress("Translating", "lines", hidden=on_screen) as advance:
        for answers in translator.stream(chunks, options, digest):
            for line, warnings, is_withheld in answers:
                number, flagged, withheld = number + 1, flagged + bool(warnings), withheld + is_withheld
                for warning in warnings:
                    warn(f"Line {number}: {warning.message}.")
                output.write(f"{line}\n")
            output.flush()
            advance(len(answers))
    if least:
        say(f"Lines: {number - withheld:,} translated, {withheld:,} below --min-confidence.")
    if args.strict and flagged:
        warn(f"--strict: {flagged:,} of {number:,} lines have a warning.")
        sys.exit(1)


def _answers(
    translator: "Translator", results: "Found", least: float, as_json: bool, with_n_best: bool
) -> list[tuple[str, list[Flag], bool]]:
    """For each line: what to print, its warnings, and whether its translation is withheld."""
    has_links, answers = translator.model.has_attention, []
    described = iter(translator.describe(results, with_links=has_links) if as_json else ())
    for found in results:
        doubt = least and doubt_about(translator.confidence(found[0]), least)
        if as_json:
            best, *others = next(described)
            line = _json_line([best.or_source(least), *others], has_links, with_n_best)
        elif doubt:
            line = found[0].source
        else:
            line = "\t".join(one.text.replace("\t", " ") for one in found) if with_n_best else found[0].text
        answers.append((line, [doubt] if doubt else found[0].warnings, bool(doubt)))
    return answers


def _without_markup(chunks: Iterator[list[str]], output: Path) -> Iterator[list[str]]:
    """A document that comes through a pipe has no ending to tell its format by."""
    for lines in chunks:
        if any(map(MARKUP.match, lines)):
            raise NmtError(
                f"The input has markup, which would be translated too, and would spoil {output}. "
                f"Add --format {format_of(output)}, or --format lines."
            )
        yield lines


def _json_line(found: list[Translation], has_links: bool, with_n_best: bool) -> str:
    result = {"source": found[0].source, **_fields(found[0]), "source_pieces": found[0].source_pieces}
    if has_links:
        alignment = found[0].alignment.to_dict()
        result |= {key: alignment[key] for key in ("source_words", "target_words", "links")}
    if with_n_best:
        result["n_best"] = [_fields(translation) for translation in found]
    return json.dumps(result, ensure_ascii=False)


def _fields(translation: Translation) -> dict[str, Any]:
    sentences = [
        one._asdict() | {"attention": one.attention.astype(float).round(4).tolist()}
        for one in translation.sentences
    ]
    fields = {
        "text": translation.text,
        "score": round(translation.score, 4),
        "confidence": round(translation.confidence, 4),
        "match": translation.match and translation.match._asdict(),
        "warnings": [warning._asdict() for warning in translation.warnings],
        "pieces": translation.pieces,
    }
    if len(sentences) > 1:  # one matrix for a paragraph would be nearly all zeros
        return fields | {"attention": None, "sentences": sentences}
    return fields | {"attention": sentences[0]["attention"] if sentences else []}
