"""Print the error rates of docs/alignment.md: attention, each part of `nmt align`, and other aligners.

    python benchmarks/compare_aligners.py MODEL REVERSE --pairs CORPUS --gold FILE [--other NAME ONE OTHER]

The words are what stands between spaces. Another aligner's two files hold 0-based links, source first.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from nmt.alignment.combine import FLOOR, NULL_EVIDENCE, link_probabilities
from nmt.alignment.methods import METHODS, Method
from nmt.alignment.posterior import Evidence, NetworkReader
from nmt.alignment.symmetrize import choose_links, grow_diag_final_and
from nmt.alignment.word_model.hmm import WordHmm, load_hmm
from nmt.decoding.batches import Decoding
from nmt.evaluation.link_scores import AlignmentScore
from nmt.formats.corpus import Corpus, read_pairs
from nmt.formats.gold import GoldFile
from nmt.model.loading import plain_network
from nmt.store.folder import StoredModel, load_model
from nmt.text.by_word import pool_weights, word_shares
from nmt.text.words import word_spans
from nmt.values.links import GoldLinks, WordPair
from nmt.values.pieces import Pieces

Links = list[set[WordPair]]  # for each pair
Pairs = Sequence[tuple[str, str]]


def attention(model: StoredModel, pairs: Pairs) -> list[Evidence]:
    evidence, network = [], plain_network(model)
    for pair in pairs:
        source, target = map(model.tokenizer.pieces_of, pair)
        weights = network(torch.tensor([source.ids]), torch.tensor([target.ids])).weights
        evidence.append(Evidence(source, target, weights[0].numpy()))
    return evidence


def posterior(model: StoredModel, pairs: Pairs) -> list[Evidence]:
    return [evidence for evidence in NetworkReader(Decoding(model)).read(pairs) if evidence]


def no_opinion(evidence: Evidence) -> Evidence:
    """Evidence that weighs every link like the null, and so leaves the HMM alone."""
    source, target = (
        Pieces(side.text, [], [], word_spans(side.text)) for side in (evidence.source, evidence.target)
    )
    shape = len(target.spans), len(source.spans)
    return Evidence(source, target, np.full(shape, NULL_EVIDENCE - FLOOR, np.float32))


def heaviest(evidence: Evidence) -> set[WordPair]:
    """Each target word goes to the source word with the most weight."""
    source, target = (word_shares(side.spans, word_spans(side.text, True)) for side in evidence[:2])
    best = pool_weights(evidence.weights, target, source).argmax(axis=1).tolist()
    return {(source_word, target_word) for target_word, source_word in enumerate(best)}


def walked(
    hmm: WordHmm | None, forward: Sequence[Evidence], backward: Sequence[Evidence] | None, method: Method
) -> Links:
    links = []
    for n, evidence in enumerate(forward):
        words = word_spans(evidence.source.text, True), word_spans(evidence.target.text, True)
        probabilities = link_probabilities(hmm, evidence, backward[n] if backward else None, *words)
        links.append({link[:2] for link in choose_links(*probabilities, method)})
    return links


def symmetrized(name: str, forward: Links, backward: Links) -> dict[str, Links]:
    both = list(zip(forward, backward, strict=True))
    return {
        f"{name}, one direction": forward,
        f"{name}, intersection": [one & other for one, other in both],
        f"{name}, grow-diag-final-and": [grow_diag_final_and(one, other) for one, other in both],
    }


def our_links(model: StoredModel, reverse: StoredModel, pairs: Pairs) -> dict[str, Links]:
    rows: dict[str, Links] = {}
    readers: list[Callable[[StoredModel, Pairs], list[Evidence]]] = [attention, posterior]
    for read in readers:
        forward, backward = read(model, pairs), read(reverse, [(target, source) for source, target in pairs])
        turned = [{(source, target) for target, source in heaviest(evidence)} for evidence in backward]
        rows |= symmetrized(read.__name__, [heaviest(evidence) for evidence in forward], turned)
    rows["nmt align with no HMM, one model"] = walked(None, forward, None, "mean")
    rows["nmt align with no HMM, --reverse"] = walked(None, forward, backward, "mean")
    if model.settings.alignment.hmm:
        hmm = load_hmm(model.folder)
        rows["the HMM alone"] = walked(hmm, [no_opinion(evidence) for evidence in forward], None, "mean")
        rows["nmt align, one model"] = walked(hmm, forward, None, "mean")
        for method in METHODS:
            rows[f"nmt align --reverse --method {method}"] = walked(hmm, forward, backward, method)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("reverse")
    parser.add_argument("--pairs", required=True)
    parser.add_argument("--gold", required=True, type=Path, help="1-based")
    parser.add_argument(
        "--other", nargs=3, action="append", default=[], metavar=("NAME", "FORWARD", "REVERSE")
    )
    args = parser.parse_args()

    model, reverse = load_model(args.model), load_model(args.reverse)
    pairs = list(read_pairs(Corpus(args.pairs), model.source_lang, model.target_lang))

    def read_links(path: Path, base: int) -> list[GoldLinks]:
        file = GoldFile(path, base)
        file.check_used_up(len(pairs))
        return [file.links(n, *(len(text.split()) for text in pair)) for n, pair in enumerate(pairs)]

    gold, rows = read_links(args.gold, 1), our_links(model, reverse, pairs)
    for name, *paths in args.other:
        forward, backward = ([set(links.sure) for links in read_links(Path(path), 0)] for path in paths)
        rows |= symmetrized(name, forward, backward)

    print("| Links | Precision | Recall | Error rate |\n|---|---|---|---|")
    for name, links in rows.items():
        score = AlignmentScore()
        for predicted, reference in zip(links, gold, strict=True):
            score.add(predicted, reference)
        print(f"| {name} | {score.precision:.1f} | {score.recall:.1f} | {score.error_rate:.1f} |")


if __name__ == "__main__":
    main()
