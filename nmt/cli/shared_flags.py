"""The flags that several commands have. loaders.py opens what they name."""

import argparse
from argparse import ArgumentParser
from argparse import _ActionsContainer as ParserOrGroup
from contextlib import suppress
from pathlib import Path

from nmt.base.links import METHODS
from nmt.text.options import CLASSES

MODELS_HELP = "the --out folder of nmt train or hf:NAME, or several joined by commas to work together"
CORPUS_HELP = "a prefix, a bilingual file or a folder of them, or hf:NAME:SPLIT"


def add_languages(parser: ParserOrGroup, default: str = "the model's") -> None:
    for short, side in ("-s", "source"), ("-t", "target"):
        meaning = f"the {side} language (default: {default})"
        parser.add_argument(short, f"--{side}-lang", metavar="CODE", help=meaning)


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace an output even if it is a person's work"
    )


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        action="append",
        metavar="[FILE=]NAME",
        help="the text's encoding, or that of one file; may be repeated (default: UTF-8)",
    )


def add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=_two_columns,
        metavar="SOURCE,TARGET",
        help="the two columns of a table, by name or by number from 1 (default: found by language code)",
    )
    add_encoding(parser)


def _two_columns(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise argparse.ArgumentTypeError(f"give two different columns, such as src,ref or 2,3, not {text!r}")
    return names[0], names[1]


def add_text(parser: ArgumentParser) -> None:
    """How lines are cut, what is kept from the model, and what it is given to follow."""
    group = parser.add_argument_group("text")
    group.add_argument(
        "--glossary", type=Path, metavar="FILE", help="terms and their translations, TSV or CSV"
    )
    group.add_argument("--glossary-encoding", metavar="NAME", help="the glossary's encoding (default: UTF-8)")
    group.add_argument("--inflect", action="store_true", help="let the model change the ending of a term")
    group.add_argument("--no-split", action="store_true", help="take each line for one sentence")
    for flag, metavar, meaning in [
        ("--memory", "CORPUS", "translations to reuse and to follow, of which a later one wins"),
        ("--protect", "REGEX", "also copy what matches"),
        ("--unprotect", "CLASS", f"leave a class to the model: {', '.join(CLASSES)}"),
    ]:
        group.add_argument(
            flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated"
        )


def add_decoding(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("decoding")
    group.add_argument("--beam", type=int, default=5, metavar="K", help="1 is greedy (default: 5)")
    group.add_argument(
        "--length-penalty",
        type=float,
        metavar="A",
        help="a text scores log-probability / length^A; higher gives longer ones (default: the model's)",
    )
    add_device(group)
    add_threads(group)
    group.add_argument(
        "--precision",
        choices=["auto", "float32"],
        default="auto",
        help="auto uses tuned int8 kernels on a CPU; float32 is plain PyTorch (default: auto)",
    )


def add_look(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the look of a figure")
    group.add_argument("--size", type=_inches, metavar="W[xH]", help="in inches, such as 3.3 or 6x2.5")
    group.add_argument("--cmap", metavar="NAME", help="a Matplotlib colour map, such as Greys")
    group.add_argument("--style", metavar="NAME", help="a Matplotlib style, or a .mplstyle file")
    group.add_argument("--no-footnote", action="store_true", help="leave out the grey notes")
    group.add_argument(
        "--label", action="append", metavar="TEXT", help="one for each model, in order (default: its folder)"
    )


def _inches(text: str) -> list[float]:
    with suppress(ValueError):
        sides = [float(side) for side in text.lower().split("x", 1)]
        if all(1 <= side <= 50 for side in sides):
            return sides
    raise argparse.ArgumentTypeError(f"give inches from 1 to 50, such as 3.3 or 6x2.5, not {text!r}")


def add_device(parser: ParserOrGroup) -> None:
    parser.add_argument("--device", choices=["cpu", "cuda", "mps"], help="default: cuda if present, or cpu")


def add_threads(parser: ParserOrGroup) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one for each core)")


def add_network(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--network", metavar="ID", help="where the model's pretrained network is, if it has moved"
    )


def add_alignment(parser: ArgumentParser) -> None:
    add_languages(parser, "the model's; source ||| target needs none")
    parser.add_argument("--reverse", metavar="MODEL", help="a model of the other direction, for better links")
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="mean",
        help="how the two directions are combined (default: mean)",
    )
    parser.add_argument("--tokenized", action="store_true", help="take the words as the spaces give them")
    parser.add_argument(
        "--gold", type=Path, metavar="FILE", help="reference links for each pair: 3-4 is sure, 3p4 possible"
    )
    parser.add_argument(
        "--gold-base",
        type=int,
        choices=(0, 1),
        default=1,
        help="the first word's number in --gold (default: 1)",
    )
