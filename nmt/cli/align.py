"""`nmt align`: link the words of sentence pairs, or score those links against reference ones."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from nmt.cli.alignment_options import add_alignment_options, gold_from
from nmt.cli.corpus_options import add_corpus_options, corpus_from
from nmt.cli.decoding_options import add_device_options
from nmt.cli.start_up import quick_start
from nmt.system.messages import report_skipped

if TYPE_CHECKING:
    from nmt.formats.gold import GoldFile
    from nmt.values.links import WordAlignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the --out folder of nmt train")
    parser.add_argument(
        "--pairs",
        required=True,
        metavar="CORPUS",
        help="a prefix, one file with both sides (such as source ||| target), or hf:NAME:SPLIT",
    )
    add_alignment_options(parser)
    parser.add_argument("--json", action="store_true", help="add the words, their offsets and confidences")
    add_corpus_options(parser)
    add_device_options(parser)


def run(args: argparse.Namespace) -> None:
    with quick_start():
        from nmt.alignment.aligner import Aligner
        from nmt.formats.corpus import read_pairs

    gold = gold_from(args)
    aligner = Aligner.load(args.model, args.reverse, device=args.device, threads=args.threads)
    skipped: Counter[str] = Counter()
    pairs = read_pairs(corpus_from(args.pairs, args), aligner.source_lang, aligner.target_lang, skipped)
    alignments = aligner.align_all(pairs, tokenized=args.tokenized, method=args.method)
    if gold:
        _print_score(alignments, gold, args.json)
    else:
        for alignment in alignments:
            print(json.dumps(alignment.to_dict(), ensure_ascii=False) if args.json else alignment.pharaoh())
    report_skipped(skipped)


def _print_score(alignments: Iterable["WordAlignment"], gold: "GoldFile", as_json: bool) -> None:
    from nmt.evaluation.link_scores import AlignmentScore

    score = AlignmentScore()
    for index, alignment in enumerate(alignments):
        reference = gold.links(index, len(alignment.source_spans), len(alignment.target_spans))
        score.add(alignment.word_pairs, reference)
    gold.check_used_up(score.pairs)
    measures = {"precision": score.precision, "recall": score.recall, "error_rate": score.error_rate}
    if as_json:
        print(
            json.dumps({name: round(value, 2) for name, value in measures.items()} | {"pairs": score.pairs})
        )
    else:
        for name, value in measures.items():
            print(f"{name.replace('_', ' ')}\t{value:.2f}")
