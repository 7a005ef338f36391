"""The flags that say how lines are cut, what is kept from the model, and what it is given to follow."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.text.options import CLASSES, TextOptions

if TYPE_CHECKING:
    from nmt.store.folder import StoredModel
    from nmt.text.glossary import Glossary


def add_text_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("text")
    group.add_argument(
        "--glossary", type=Path, metavar="FILE", help="terms and their translations, TSV or CSV"
    )
    group.add_argument("--glossary-encoding", metavar="NAME", help="the glossary's encoding (default: UTF-8)")
    group.add_argument(
        "--memory",
        action="append",
        default=[],
        metavar="CORPUS",
        help="translations to reuse and to follow; may be repeated, and a later one wins",
    )
    group.add_argument("--inflect", action="store_true", help="let the model change the ending of a term")
    group.add_argument("--no-split", action="store_true", help="take each line for one sentence")
    group.add_argument(
        "--protect",
        action="append",
        default=[],
        metavar="REGEX",
        help="also copy what matches; may be repeated",
    )
    group.add_argument(
        "--unprotect",
        action="append",
        default=[],
        metavar="CLASS",
        help=f"leave a class to the model; may be repeated: {', '.join(CLASSES)}",
    )


def text_options_from(args: argparse.Namespace, model: "StoredModel") -> TextOptions:
    glossary = None if args.glossary is None else glossary_from(args, model.source_lang, model.target_lang)
    classes = [name.strip() for names in args.unprotect for name in names.split(",")]
    return TextOptions(not args.no_split, glossary, args.protect, classes, args.inflect)


def glossary_from(args: argparse.Namespace, source_lang: str, target_lang: str) -> "Glossary":
    from nmt.formats.encodings import own_encoding
    from nmt.formats.glossary_file import read_glossary

    encoding = own_encoding(args.glossary, args.encoding) or args.glossary_encoding
    return read_glossary(args.glossary, source_lang, target_lang, encoding)
