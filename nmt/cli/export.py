"""`nmt export`: write a model to share."""

import argparse
from pathlib import Path

from nmt.base.messages import say, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    from nmt.store.model_card import what_it_reveals
    from nmt.store.sharing import export_model

    warn(what_it_reveals(export_model(args.model, args.out)))
    say(f"Wrote {args.out}. Add a licence to its README.md before you publish it with hf upload.")
