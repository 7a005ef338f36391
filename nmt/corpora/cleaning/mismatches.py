"""Pairs whose sides do not translate each other.

Each pair is judged by a word model that has not seen it. So are *decoys*, which join one pair's source to
another's target, and show what a misaligned pair of this corpus looks like. No threshold is set by hand.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.pair_evidence import CutTexts, evidence_for
from nmt.base.messages import warn

FEWEST_PAIRS, MOST_LEARNT = 100, 100_000
MOST_FOLDS, FOLD_PAIRS = 8, 40_000  # a small corpus can afford more models, which each miss less of it
HMM_ROUNDS, FITS, NEWTON_STEPS = 3, 3, 12
DECOYS = 20_000
MOST_CHARACTERS = 5000  # of a side; they hold all the words that the word model weighs
LEAST_DOUBT = 0.4  # a pair goes if it is at least this probably misaligned
MOST_MISALIGNED = 0.7  # of a corpus; past that, the word model has more likely learnt nothing


def misaligned_pairs(sources: Sequence[str], targets: Sequence[str], threads: int = 1) -> NDArray[np.bool_]:
    numbers: dict[tuple[str, str], int] = {}  # a pair that is repeated must not vouch for itself
    rows = [numbers.setdefault(pair, len(numbers)) for pair in zip(sources, targets, strict=True)]
    if len(numbers) < FEWEST_PAIRS:
        warn(f"Misaligned pairs are not looked for, since that takes {FEWEST_PAIRS} pairs to learn from.")
        return np.zeros(len(rows), bool)
    differ = np.array([source != target for source, target in numbers])
    return (_like_decoys(*_measures(list(numbers), threads)) & differ)[rows]


def _measures(pairs: list[tuple[str, str]], threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the pairs and of decoys, each [3, count]: the evidence, the units, and the misfit of the lengths."""
    random, count = np.random.default_rng(0), min(MOST_FOLDS, 2 + FOLD_PAIRS // len(pairs))
    folds = random.permutation(len(pairs)) % count
    log_lengths = np.log([[len(source), len(target)] for source, target in pairs])
    usual_ratio = np.median(np.diff(log_lengths))
    pairs = [(source[:MOST_CHARACTERS], target[:MOST_CHARACTERS]) for source, target in pairs]
    real, decoys = np.empty((3, len(pairs))), []
    for fold in range(count):
        others, rows = (pairs[row] for row in np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
        hmm = train_hmm(others, threads=threads, rounds=HMM_ROUNDS, max_pairs=MOST_LEARNT)
        source = CutTexts([pairs[row][0] for row in rows], hmm.lexicon.source)
        target = CutTexts([pairs[row][1] for row in rows], hmm.lexicon.target)
        mixed = random.integers(len(rows), size=(2, min(DECOYS // count, 10 * len(rows))))
        s, t = joined = np.hstack([np.tile(np.arange(len(rows)), (2, 1)), mixed[:, mixed[0] != mixed[1]]])
        measures = np.array(
            [
                evidence_for(hmm, source, target, joined, threads),
                source.lengths[s] + target.lengths[t],
                np.abs(log_lengths[rows[t], 1] - log_lengths[rows[s], 0] - usual_ratio),
            ]
        )
        real[:, rows] = measures[:, : len(rows)]
        decoys.append(measures[:, len(rows) :])
    return real, np.hstack(decoys)


def _like_decoys(real: np.ndarray, decoys: np.ndarray) -> NDArray[np.bool_]:
    """Weigh the measures to tell pairs from decoys, and then again without the pairs that failed."""
    dropped = np.zeros(real.shape[1], bool)
    for _ in range(FITS):
        weights = _separating_weights(real[:, ~dropped], decoys)
        scores, decoy_scores = weights @ real, np.sort(weights @ decoys)
        # The share of decoys that score lower. For misaligned pairs, it is spread evenly from 0 to 1.
        ranks = np.searchsorted(decoy_scores, scores) / len(decoy_scores)
        share = 2 * (ranks < 0.5).mean()  # Storey (2002): hardly any sound pair scores so low
        if share > MOST_MISALIGNED:
            warn("The pairs match too little better than chance to tell which are misaligned, so those stay.")
            return np.zeros_like(dropped)
        order = np.argsort(scores)
        gains = share * len(ranks) * np.r_[0, ranks[order]] - LEAST_DOUBT * np.arange(len(ranks) + 1)
        dropped = np.argsort(order) < gains.argmax()
    return dropped


def _separating_weights(real: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with a slight pull towards zero."""
    measures = np.hstack([real, decoys])
    spread = measures.std(axis=1, keepdims=True) + 1e-9
    inputs = np.vstack(
        [(measures - measures.mean(axis=1, keepdims=True)) / spread, np.ones(measures.shape[1])]
    )
    is_real, weights = np.arange(measures.shape[1]) < real.shape[1], np.zeros(len(inputs))
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(weights @ inputs / 2)) / 2
        curvature = (inputs * chances * (1 - chances)) @ inputs.T + np.eye(len(inputs))
        weights += np.linalg.solve(curvature, inputs @ (is_real - chances) - weights)
    return weights[:-1] / spread[:, 0]
