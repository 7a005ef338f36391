"""`nmt score`: one log-probability for each given pair."""

import argparse
import json
import math
import sys
from collections import Counter
from itertools import tee

from nmt.base.messages import progress, report_skipped, warn
from nmt.cli.corpus_options import add_corpus_options, corpus_from
from nmt.cli.decoding_options import MODELS_HELP, add_device_options, add_direction_options
from nmt.cli.start_up import quick_start


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODELS_HELP)
    parser.add_argument("--pairs", required=True, metavar="CORPUS", help="sentences with their translations")
    parser.add_argument("--per-piece", action="store_true", help="divide by the target's length in pieces")
    parser.add_argument("--json", action="store_true", help="an object for each pair, with its texts")
    add_direction_options(parser)
    add_corpus_options(parser)
    add_device_options(parser)


def run(args: argparse.Namespace) -> None:
    with quick_start():
        from nmt.corpora.readers.corpus import read_pairs
        from nmt.settings.definition import LONGEST_SENTENCE
        from nmt.translation.translator import Translator

    translator = Translator.load(
        args.model,
        source_lang=args.source_lang,
        target_lang=args.target_lang,
        device=args.device,
        threads=args.threads,
    )
    skipped: Counter[str] = Counter()
    corpus = corpus_from(args.pairs, args)
    pairs, ahead = tee(read_pairs(corpus, translator.source_lang, translator.target_lang, skipped))
    with progress("Scoring", "pairs", hidden=sys.stdout.isatty()) as advance:
        for number, (pair, score) in enumerate(zip(pairs, translator.score_all(ahead), strict=True), start=1):
            if too_long := math.isinf(score.log_probability):
                warn(f"Pair {number} has no score: a side has over {LONGEST_SENTENCE:,} pieces.")
            if args.json:
                total = None if too_long else round(score.log_probability, 4)
                fields = pair._asdict() | {"log_probability": total, "pieces": score.pieces}
                print(json.dumps(fields, ensure_ascii=False))
            else:
                print(f"{score.per_piece if args.per_piece else score.log_probability:.4f}")
            advance(1)
    report_skipped(skipped)
