"""The flags of every command that links words."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.base.links import METHODS

if TYPE_CHECKING:
    from nmt.alignment.gold import GoldFile


def add_alignment_options(parser: argparse.ArgumentParser) -> None:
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


def gold_from(args: argparse.Namespace) -> "GoldFile | None":
    from nmt.alignment.gold import GoldFile
    from nmt.base.encodings import own_encoding

    return GoldFile(args.gold, args.gold_base, own_encoding(args.gold, args.encoding)) if args.gold else None
