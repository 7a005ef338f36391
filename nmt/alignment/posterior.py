"""The network's evidence for links: its attention, corrected by the piece that was really written.

Attention is chosen before the piece is known. Bayes' rule brings that piece in:

    p(j | y_t)  is proportional to  a_tj * p(y_t | the context is h_j alone)

That becomes a factor for the word HMM's emissions. The HMM knows rare words and word order. The network
knows the context, which tells apart two occurrences of one word.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nmt.backends.decoding import Decoding
from nmt.backends.teacher_forcing import ForcedStep, forced_steps
from nmt.base.arrays import Floats, Indices, Input
from nmt.base.pieces import Pieces
from nmt.search.stepper import NetworkStepper
from nmt.text.words import pool_weights, word_shares

CANDIDATES = 4  # source pieces tried for each target piece; each costs a decoder step
CANDIDATES_WITH_HMM = 3  # beside an HMM, the fourth gains nothing
MIN_WEIGHT = 0.02  # a source piece with less attention is not tried
FLOOR = 0.03  # added to the network's posterior, so that it can doubt a link but not forbid it
NULL_EVIDENCE = 0.2  # stands for the posterior of the null, which the network lacks


class PiecePosterior(NamedTuple):
    source: Pieces
    target: Pieces
    weights: Floats  # [T, S], each row sums to 1


class NetworkReader:
    """One direction's network, run over given translations."""

    def __init__(self, decoding: Decoding) -> None:
        decoding.model.require_attention()
        self._decoding, self._tokenizer = decoding, decoding.model.tokenizer
        self._candidates = CANDIDATES_WITH_HMM if decoding.model.settings.alignment.hmm else CANDIDATES

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[PiecePosterior | None]:
        """None for a pair with too many pieces."""
        sources, targets = ([self._tokenizer.pieces_of(pair[side]) for pair in pairs] for side in (0, 1))
        work = partial(posteriors, self._decoding.linking, candidates=self._candidates)
        found = self._decoding.over_pairs(work, [one.ids for one in sources], [one.ids for one in targets])
        return [
            None if weights is None else PiecePosterior(source, target, weights)
            for source, target, weights in zip(sources, targets, found, strict=True)
        ]


def posteriors(
    model: NetworkStepper, sources: Sequence[Input], targets: Sequence[Input], candidates: int = CANDIDATES
) -> list[Floats]:
    """[T, S] for each pair of one batch."""
    weights = np.zeros((len(targets), max(map(len, targets)), max(map(len, sources))), np.float32)
    for place, forced in enumerate(forced_steps(model, sources, targets)):
        weights[forced.pairs, place] = _reweighed(model, forced, candidates)
    return [
        own[: len(target), : len(source)]
        for own, source, target in zip(weights, sources, targets, strict=True)
    ]


def _reweighed(model: NetworkStepper, forced: ForcedStep, candidates: int) -> Floats:
    """[R, S]"""
    attention = forced.step.attention
    places = np.argsort(-attention, axis=1)[:, :candidates]
    highest = np.take_along_axis(attention, places, axis=1)
    tried = highest >= np.minimum(highest[:, :1], MIN_WEIGHT)
    joint = np.log(highest, where=tried, out=np.full_like(highest, -np.inf))

    # Take the step again with a memory of one state, which then gets all the attention.
    rows, ranks = np.nonzero(tried & tried[:, 1:].any(axis=1, keepdims=True))  # a lone candidate has won
    if len(rows):
        alone = model.step(model.narrow(forced.before, rows, places[rows, ranks]), forced.previous[rows])
        joint[rows, ranks] += alone.distribution.of(forced.written[rows, None])[:, 0]

    shares, posterior = np.exp(joint - joint.max(axis=1, keepdims=True)), np.zeros_like(attention)
    np.put_along_axis(posterior, places, shares / shares.sum(axis=1, keepdims=True), axis=1)
    return posterior


def network_factors(
    forward: Sequence[PiecePosterior | None],
    backward: Sequence[PiecePosterior | None] | None,  # from a network that translates the other way
    number: int,
    source_units: Indices,  # [S, 2]
    target_units: Indices,  # [T, 2]
) -> Floats:
    """[S, T] units of the pair of that number, on a scale where the null has 1."""
    if (one_way := forward[number]) is None:
        return np.ones((len(source_units), len(target_units)), np.float32)
    evidence = _between_units(one_way, source_units, target_units).T
    if backward and (other_way := backward[number]):
        evidence = (evidence + _between_units(other_way, target_units, source_units)) / 2
    return (evidence + FLOOR) / NULL_EVIDENCE


def _between_units(evidence: PiecePosterior, source_units: Indices, target_units: Indices) -> Floats:
    """[T, S]"""
    target_shares = word_shares(evidence.target.spans, target_units.tolist())
    source_shares = word_shares(evidence.source.spans, source_units.tolist())
    return pool_weights(evidence.weights, target_shares, source_shares)
