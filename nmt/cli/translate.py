"""`nmt translate`: one line out for each line in."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.cli.decoding_options import add_decoding_options, search_options_from, translator_from

if TYPE_CHECKING:
    from nmt.tasks.translator import Translation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: standard input")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--encoding", metavar="NAME", help="the input's encoding (default: UTF-8)")
    parser.add_argument(
        "--n-best", type=int, metavar="N", help="the N best translations of each line, separated by tabs"
    )
    parser.add_argument(
        "--json", action="store_true", help="an object for each line, with score, pieces and attention"
    )
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    translator = translator_from(args)
    options = search_options_from(args, 1 if args.n_best is None else args.n_best)

    from nmt.cli.streams import input_chunks, output_stream
    from nmt.progress import progress_bar
    from nmt.tasks.translator import CHUNK_LINES

    # A bar would be drawn through the text that a person types or reads.
    on_screen = (args.output is None and sys.stdout.isatty()) or (args.file is None and sys.stdin.isatty())
    with (
        output_stream(args.output, args.file) as output,
        progress_bar("Translating", "lines", hidden=on_screen) as bar,
    ):
        for lines in input_chunks(args.file, args.encoding, CHUNK_LINES):
            for line, found in zip(lines, translator.search(lines, options), strict=True):
                if args.json:
                    print(_json_line(line, found, args.n_best is not None), file=output)
                else:
                    print("\t".join(translation.text for translation in found), file=output)
            output.flush()
            bar.update(len(lines))


def _json_line(source: str, found: "list[Translation]", with_n_best: bool) -> str:
    result = {"source": source, **_fields(found[0]), "source_pieces": found[0].source_pieces}
    if with_n_best:
        result["n_best"] = [_fields(translation) for translation in found]
    return json.dumps(result, ensure_ascii=False)


def _fields(translation: "Translation") -> dict[str, Any]:
    return {
        "text": translation.text,
        "score": round(translation.score, 4),
        "pieces": translation.pieces,
        "attention": translation.attention.astype(float).round(4).tolist(),
    }
