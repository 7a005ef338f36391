"""`nmt caption`: one line out for each image in."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.base.errors import NmtError
from nmt.base.messages import progress
from nmt.cli.answers import PLOT_HELP, Answer, FigureNames, print_answers
from nmt.cli.decoding_options import (
    add_decoding_options,
    add_network_option,
    captioner_from,
    search_options_from,
)
from nmt.cli.guard import add_overwrite_option, guard_outputs

if TYPE_CHECKING:
    from nmt.base.results import Caption

Numbered = tuple[int, "Caption"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train configs/caption.yaml")
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="a picture, or a folder of them"
    )
    parser.add_argument("--plot", type=Path, metavar="DIR", help=PLOT_HELP)
    parser.add_argument("--json", action="store_true", help="an object for each image, with the attention")
    add_overwrite_option(parser)
    add_network_option(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    from nmt.tasks.captions.images import image_files

    files = [file for path in args.images for file in image_files(path)]
    guard_outputs(args, *files)
    captioner, options = captioner_from(args, args.model), search_options_from(args)
    if args.plot:
        captioner.model.require_attention()

    results = enumerate(captioner.search(files, options))
    print_answers(
        (_answer(index, files[index], result, args.json) for index, result in results),
        progress("Captioning", "images", len(files), hidden=sys.stdout.isatty()),
        partial(_plot, files=files, names=FigureNames(args.plot, files, args.overwrite))
        if args.plot
        else None,
    )


def _answer(index: int, file: Path, result: "Caption | NmtError", as_json: bool) -> Answer[Numbered]:
    if isinstance(result, NmtError):
        return Answer(
            {"image": str(file), "text": "", "error": str(result)} if as_json else "", None, str(result)
        )
    if not as_json:
        return Answer(result.text, (index, result))
    fields = {
        "image": str(file),
        "text": result.text,
        "score": round(result.score, 4),
        "words": result.words,
        "attention": result.attention.astype(float).round(4).tolist(),
    }
    return Answer(fields, (index, result))


def _plot(
    captions: Iterator[Numbered], left_out: list[str], files: Sequence[Path], names: FigureNames
) -> None:
    from nmt.corpora.readers.media import media_at
    from nmt.tasks.captions.caption_figures import PHOTO_SIDE, Photo, save_overlays, save_photo_report
    from nmt.tasks.captions.images import read_image

    def photos() -> Iterator[Photo]:
        for index, caption in captions:
            image = read_image(media_at(files[index]), PHOTO_SIDE)
            if not names.only_report:
                save_overlays(image, caption, names.next_for(files[index].stem))
            yield Photo(index + 1, files[index].name, image, caption)

    save_photo_report(photos(), names.report, left_out, names.overwrite)
    names.announce()
