"""`nmt evaluate`: translate a test set, and print BLEU and chrF."""

import argparse
import json
import logging
import unicodedata
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from nmt.cli.corpus_options import add_corpus_options, corpus_from
from nmt.cli.decoding_options import (
    add_decoding_options,
    add_network_option,
    search_options_from,
    translator_from,
)
from nmt.cli.start_up import quick_start
from nmt.cli.text_options import add_text_options
from nmt.errors import NmtError

TASKS_OF_FLAG = {
    **dict.fromkeys(("tokenize", "glossary", "no_split", "protect", "unprotect"), ("translate",)),
    "network": ("caption", "classify"),
    "plot": ("classify",),
}

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument("--test", required=True, metavar="CORPUS", help="sources and their references")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="also save the outputs")
    parser.add_argument(
        "--tokenize", metavar="NAME", help="sacreBLEU's tokeniser (default: the target language's)"
    )
    parser.add_argument("--json", action="store_true", help="print the scores as one object")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a classifier's confusion matrix")
    add_corpus_options(parser)
    add_network_option(parser)
    add_text_options(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    with quick_start():
        from nmt.store import load_folder

    task = load_folder(args.model).settings.task
    for flag, tasks in TASKS_OF_FLAG.items():
        if getattr(args, flag) and task not in tasks:
            raise NmtError(
                f"--{flag.replace('_', '-')} is not for {args.model}, a model for nmt {task}. Leave it out."
            )
    if task == "caption":
        from nmt.cli.evaluate_captions import evaluate_captions

        evaluate_captions(args)
    elif task == "classify":
        from nmt.cli.evaluate_classes import evaluate_classes

        evaluate_classes(args)
    else:
        _evaluate_translations(args)


def _evaluate_translations(args: argparse.Namespace) -> None:
    translator = translator_from(args)
    options = search_options_from(args)

    from nmt.cli.streams import output_stream
    from nmt.data.corpus import corpus_files, read_pairs
    from nmt.progress import progress_bar
    from nmt.scoring.translation import TranslationScorer
    from nmt.tasks.translator import CHUNK_LINES

    scorer = TranslationScorer(translator.target_lang, args.tokenize)
    corpus, languages = corpus_from(args.test, args), (translator.source_lang, translator.target_lang)
    pairs = list(read_pairs(corpus, *languages))
    translations: list[str] = []
    flagged = 0
    saving = output_stream(args.output, *corpus_files(corpus, *languages)) if args.output else nullcontext()
    with saving as output, progress_bar("Translating", "lines", len(pairs)) as bar:
        for start in range(0, len(pairs), CHUNK_LINES):
            sources = [pair.source for pair in pairs[start : start + CHUNK_LINES]]
            for best, *_ in translator.search(sources, options):
                # A corpus's cell may hold a line break, which would shift the saved lines.
                translations.append(best.text.replace("\n", " "))
                flagged += bool(best.warnings)
            bar.update(len(sources))
        if output:
            output.writelines(f"{text}\n" for text in translations)

    # The model writes composed accents, so a reference saved with decomposed ones must match them.
    scores = scorer.report(translations, [unicodedata.normalize("NFC", pair.target) for pair in pairs])
    way = {
        "beam": args.beam,
        "split": not args.no_split,
        "glossary": args.glossary and str(args.glossary),
        "protect": args.protect,
        "unprotect": args.unprotect,
        "lines": len(pairs),
        "flagged": flagged,
    }
    if args.json:
        results = {score.name: {"score": score.value, "signature": score.signature} for score in scores}
        print(json.dumps(results | {"translation": way}))
    else:
        logger.warning(_described(way))
        for score in scores:
            print(f"{score.name}|{score.signature} = {score.value:.2f} {score.details}".rstrip())


def _described(way: dict[str, Any]) -> str:
    choices = [f"beam {way['beam']}", f"sentence splitting {'on' if way['split'] else 'off'}"]
    choices += [f"glossary {way['glossary']}"] if way["glossary"] else []
    choices += [f"--{flag} {value}" for flag in ("protect", "unprotect") for value in way[flag]]
    return (
        f"Translated with {', '.join(choices)}. {way['flagged']:,} of {way['lines']:,} lines have a warning."
    )
