"""The flags of every command that reads a corpus."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nmt.formats.corpus import Corpus


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=_two_columns,
        metavar="SOURCE,TARGET",
        help="the two columns of a table, by name or by number from 1 (default: found by language code)",
    )
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        action="append",
        metavar="[FILE=]NAME",
        help="the text's encoding, or that of one file; may be repeated (default: UTF-8)",
    )


def corpus_from(location: str, args: argparse.Namespace) -> "Corpus":
    from nmt.formats.corpus import Corpus

    return Corpus(str(location), args.columns, args.encoding)


def _two_columns(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise argparse.ArgumentTypeError(f"give two different columns, such as src,ref or 2,3, not {text!r}")
    return names[0], names[1]
