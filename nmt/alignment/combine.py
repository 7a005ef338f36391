"""The network's evidence as factors for the word HMM's emissions.

The HMM knows rare words and word order. The network knows the context, which tells apart two
occurrences of one word. S and T count the HMM's units.
"""

from collections.abc import Sequence

import numpy as np

from nmt.alignment.posterior import Evidence
from nmt.text.by_word import pool_weights, word_shares
from nmt.values.arrays import Floats, Indices

FLOOR = 0.03  # added to the network's posterior, so that it can doubt a link but not forbid it
NULL_EVIDENCE = 0.2  # stands for the posterior of the null, which the network lacks


def network_factors(
    forward: Sequence[Evidence | None],
    backward: Sequence[Evidence | None] | None,  # from a network that translates the other way
    number: int,
    source_units: Indices,  # [S, 2]
    target_units: Indices,  # [T, 2]
) -> Floats:
    """[S, T] for the pair of that number, on a scale where the null has 1."""
    if (one_way := forward[number]) is None:
        return np.ones((len(source_units), len(target_units)), np.float32)
    evidence = _between_units(one_way, source_units, target_units).T
    if backward and (other_way := backward[number]):
        evidence = (evidence + _between_units(other_way, target_units, source_units)) / 2
    return (evidence + FLOOR) / NULL_EVIDENCE


def _between_units(evidence: Evidence, source_units: Indices, target_units: Indices) -> Floats:
    """[T, S]"""
    target_shares = word_shares(evidence.target.spans, target_units.tolist())
    source_shares = word_shares(evidence.source.spans, source_units.tolist())
    return pool_weights(evidence.weights, target_shares, source_shares)
