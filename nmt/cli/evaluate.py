"""`nmt evaluate`: its flags, and the choice of scores by the model's task."""

import argparse
from importlib import import_module
from pathlib import Path

from nmt.cli.corpus_options import add_corpus_options
from nmt.cli.decoding_options import add_decoding_options, add_network_option
from nmt.cli.start_up import quick_start
from nmt.cli.text_options import add_text_options
from nmt.errors import NmtError

TRANSLATION_FLAGS = "source_lang", "target_lang", "tokenize", "confidence", "by_length"
TASKS_OF_FLAG: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*TRANSLATION_FLAGS, "glossary", "no_split", "protect", "unprotect"), ("translate",)),
    "network": ("caption", "classify"),
    "plot": ("translate", "classify"),
}
EVALUATIONS = {"translate": "translations", "caption": "captions", "classify": "classes"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "systems",
        nargs="+",
        metavar="MODEL",
        help="the --out folder of nmt train; or several models, ensembles (a,b) or files of translations",
    )
    parser.add_argument("--test", required=True, metavar="CORPUS", help="inputs and their references")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="also save the outputs")
    parser.add_argument("--json", action="store_true", help="print the scores as one object")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw BLEU by length, or a classifier's confusion matrix"
    )
    add_corpus_options(parser)
    add_network_option(parser)
    group = parser.add_argument_group("scoring translations")
    group.add_argument("-s", "--source-lang", metavar="CODE", help="default: the model's")
    group.add_argument("-t", "--target-lang", metavar="CODE", help="default: the model's")
    group.add_argument("--tokenize", metavar="NAME", help="sacreBLEU's tokeniser (default: the language's)")
    group.add_argument("--confidence", action="store_true", help="give a 95%% interval for one system too")
    group.add_argument("--by-length", action="store_true", help="add a table of BLEU by source length")
    add_text_options(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    args.model, task = args.systems[0], "translate"
    if len(args.systems) == 1 and Path(args.model).is_dir():
        with quick_start():
            from nmt.store.folder import load_folder

        task = load_folder(args.model).settings.task
    for flag, tasks in TASKS_OF_FLAG.items():
        if getattr(args, flag) and task not in tasks:
            raise NmtError(
                f"--{flag.replace('_', '-')} is not for scoring {EVALUATIONS[task]}. Leave it out."
            )
    name = f"evaluate_{EVALUATIONS[task]}"
    getattr(import_module(f"nmt.cli.{name}"), name)(args)
