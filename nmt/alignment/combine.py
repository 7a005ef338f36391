"""The probability of each link: the word HMM's walk, guided by the network's evidence.

The HMM knows rare words and word order. The network knows the context, which tells apart two
occurrences of one word. Its posterior is a factor of the HMM's emissions. A model that has no HMM takes
the same walk, with the network's posterior alone for emissions and with jumps that were not learnt.

T and S count the HMM's units, and TW and SW count words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.alignment.posterior import Evidence
from nmt.alignment.word_model.forward_backward import JUMPS, Floats, forward_backward
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.jumps import plain_departures, walk
from nmt.alignment.word_model.lexicon import emissions_of
from nmt.alignment.word_model.units import unit_spans
from nmt.text.by_word import pool_weights, word_shares
from nmt.values.pieces import Span

FLOOR = 0.03  # added to the network's posterior, so that it can doubt a link but not forbid it
NULL_EVIDENCE = 0.2  # stands for the posterior of the null, which the network lacks
NULL_ALONE = 0.01  # the null's emission where there is no HMM


class LinkProbabilities(NamedTuple):
    """What a row lacks of 1 is the probability that its word has no link."""

    forward: Floats  # [TW, SW]
    backward: Floats  # [SW, TW]


def link_probabilities(
    hmm: WordHmm | None,
    forward: Evidence,
    backward: Evidence | None,
    source_words: Sequence[Span],
    target_words: Sequence[Span],
) -> LinkProbabilities:
    """`backward` is from a network that translates the other way. Each side has at least one word."""
    source_text, target_text = forward.source.text, forward.target.text
    source_units = unit_spans(source_text, hmm.lexicon.source.vocabulary.compounds if hmm else {})
    target_units = unit_spans(target_text, hmm.lexicon.target.vocabulary.compounds if hmm else {})
    if not source_units or not target_units:  # tokens made of invisible characters
        nothing = np.zeros((len(target_words), len(source_words)))
        return LinkProbabilities(nothing, nothing.T)

    evidence = _between_units(forward, source_units, target_units)
    if backward is not None:
        evidence = (evidence + _between_units(backward, target_units, source_units).T) / 2
    factors = evidence + FLOOR
    if hmm is None:
        by_unit = LinkProbabilities(_plain_walk(factors), _plain_walk(factors.T))
    else:
        source = [source_text[start:end] for start, end in source_units]
        target = [target_text[start:end] for start, end in target_units]
        by_unit = _learnt_walks(hmm, source, target, factors)

    source_overlap, target_overlap = (
        _overlap(source_units, source_words),
        _overlap(target_units, target_words),
    )
    return LinkProbabilities(
        _between_words(by_unit.forward, target_overlap, source_overlap),
        _between_words(by_unit.backward, source_overlap, target_overlap),
    )


def _between_units(evidence: Evidence, source_units: list[Span], target_units: list[Span]) -> Floats:
    target_shares = word_shares(evidence.target.spans, target_units)
    source_shares = word_shares(evidence.source.spans, source_units)
    return pool_weights(evidence.weights, target_shares, source_shares).astype(np.float64)


def _learnt_walks(hmm: WordHmm, source: list[str], target: list[str], factors: Floats) -> LinkProbabilities:
    new_stems: dict[str, int] = {}
    source_words = hmm.lexicon.source.describe(source, new_stems)
    target_words = hmm.lexicon.target.describe(target, new_stems)
    source_null = NULL_EVIDENCE * source_words["null"].astype(np.float64)
    target_null = NULL_EVIDENCE * target_words["null"].astype(np.float64)
    forward, backward = emissions_of(hmm.lexicon.tables, source_words, target_words)
    forward *= factors
    backward *= factors.T
    return LinkProbabilities(
        walk(hmm.forward, forward, target_null, source_words, target_words).links,
        walk(hmm.backward, backward, source_null, target_words, source_words).links,
    )


def _plain_walk(emissions: Floats) -> Floats:
    targets, sources = emissions.shape
    null, arrivals = np.full(targets, NULL_ALONE), np.ones((targets, JUMPS))
    return forward_backward(
        np.ascontiguousarray(emissions), null, plain_departures(sources + 1), arrivals
    ).links


def _overlap(units: Sequence[Span], words: Sequence[Span]) -> Floats:
    """[words, units]: how many characters they share."""
    lengths = np.array([end - start for start, end in units], np.float64)
    return word_shares(units, words) * lengths


def _between_words(links: Floats, row_overlap: Floats, column_overlap: Floats) -> Floats:
    """[T, S] -> [TW, SW]. Each word of a compound has all its links. A word's long units count most."""
    rows = row_overlap / row_overlap.sum(axis=1, keepdims=True).clip(min=1)
    return rows @ links @ (column_overlap > 0).T
