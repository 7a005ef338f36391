"""`nmt translate`: one line out for each line in, or a whole file with only its text changed."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.base.errors import NmtError
from nmt.base.messages import progress, say, warn
from nmt.cli.corpus_options import add_encoding_option
from nmt.cli.decoding_options import (
    MODELS_HELP,
    add_decoding_options,
    add_direction_options,
    add_text_options,
    search_options_from,
    translator_from,
)
from nmt.cli.guard import guard_outputs
from nmt.documents.known_formats import BILINGUAL, FORMATS, LINES, format_called, format_of

if TYPE_CHECKING:
    from nmt.base.translation import Translation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODELS_HELP)
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="or a folder; default: standard input"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="or a folder; default: standard output"
    )
    parser.add_argument(
        "--format",
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: by the ending, if -o has the same one, and otherwise lines)",
    )
    parser.add_argument(
        "--retranslate", action="store_true", help="also replace fuzzy translations in PO and XLIFF"
    )
    add_direction_options(parser)
    add_encoding_option(parser)
    parser.add_argument(
        "--n-best", type=int, metavar="N", help="the N best translations of each line, separated by tabs"
    )
    parser.add_argument(
        "--json", action="store_true", help="an object for each line, with confidence, links and attention"
    )
    parser.add_argument("--strict", action="store_true", help="exit with status 1 if anything has a warning")
    add_text_options(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    if _is_read_by_format(args):
        _translate_files(args)
    else:
        _translate_lines(args)


def _is_read_by_format(args: argparse.Namespace) -> bool:
    if args.file and args.file.is_dir():
        return True
    if args.format:
        return format_called(args.format) != LINES
    known = format_of(args.file)
    if known and known != format_of(args.output):
        warn(
            f"{args.file} is translated line by line, markup and all. To change only its text, "
            f"add --format {known}, or give -o the same ending."
        )
    return known is not None and known == format_of(args.output)


def _translate_files(args: argparse.Namespace) -> None:
    if args.json or args.n_best is not None:
        raise NmtError(
            f"{'--json' if args.json else '--n-best'} is for lines, and has no place in a document. "
            "Leave it out, or add --format lines."
        )
    from nmt.translation.file_jobs import plan_for

    source, output = args.file or Path("-"), args.output or Path("-")
    for job in plan_for(source, output, args.format).jobs:
        fills_in = job.format_name in BILINGUAL and job.source.resolve() == job.output.resolve()
        guard_outputs(argparse.Namespace(**vars(args) | {"output": job.output}), spares_memory=fills_in)
    report = translator_from(args, args.model).translate_file(
        source,
        output,
        format=args.format,
        retranslate=args.retranslate,
        encoding=args.encoding,
        beam=args.beam,
        length_penalty=args.length_penalty,
    )
    summary = f"Units: {report.translated:,} translated, {report.kept:,} kept, {report.flagged:,} flagged."
    if source.is_dir():
        summary = (
            f"Files: {len(report.written):,} written, {len(report.failures):,} failed, "
            f"{len(report.left_out):,} left out.\n{summary}"
        )
    say(summary)
    if report.failures:
        sys.exit(2)
    if args.strict and report.flagged:
        sys.exit(1)


def _translate_lines(args: argparse.Namespace) -> None:
    guard_outputs(args)  # the output may replace the text that it translates
    if args.retranslate:
        raise NmtError("--retranslate is for PO and XLIFF files. Give -o the file's ending, or add --format.")
    translator = translator_from(args, args.model)
    options = search_options_from(args, 1 if args.n_best is None else args.n_best)

    from nmt.base.files import text_output
    from nmt.cli.streams import input_chunks
    from nmt.translation.translator import CHUNK_LINES

    # A bar would be drawn through the text that a person types or reads.
    on_screen = (args.output is None and sys.stdout.isatty()) or (args.file is None and sys.stdin.isatty())
    has_links, number, flagged = args.json and translator.model.has_attention, 0, 0
    with (
        text_output(args.output) as output,
        progress("Translating", "lines", hidden=on_screen) as advance,
    ):
        for results in translator.stream(input_chunks(args.file, args.encoding, CHUNK_LINES), options):
            if has_links:
                translator.link([best for best, *_ in results])
            if args.json:
                translator.judge([one for found in results for one in found])
            for found in results:
                number, flagged = number + 1, flagged + bool(found[0].warnings)
                for warning in found[0].warnings:
                    warn(f"Line {number}: {warning.message}.")
                if args.json:
                    print(_json_line(found, has_links, args.n_best is not None), file=output)
                elif args.n_best is None:
                    print(found[0].text, file=output)
                else:
                    print("\t".join(one.text.replace("\t", " ") for one in found), file=output)
            output.flush()
            advance(len(results))
            del results  # or two chunks' attention would be held at once
    if args.strict and flagged:
        warn(f"--strict: {flagged:,} of {number:,} lines have a warning.")
        sys.exit(1)


def _json_line(found: "list[Translation]", has_links: bool, with_n_best: bool) -> str:
    result = {"source": found[0].source, **_fields(found[0]), "source_pieces": found[0].source_pieces}
    if has_links:
        alignment = found[0].alignment.to_dict()
        result |= {key: alignment[key] for key in ("source_words", "target_words", "links")}
    if with_n_best:
        result["n_best"] = [_fields(translation) for translation in found]
    return json.dumps(result, ensure_ascii=False)


def _fields(translation: "Translation") -> dict[str, Any]:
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
