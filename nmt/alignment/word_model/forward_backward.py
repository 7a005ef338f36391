"""The probability of each link under a hidden Markov model (Vogel, Ney and Tillmann 1996).

The target words are written from left to right. Each comes either from a source word, reached by a
jump from the last source word used, or from no word (the *null*), which leaves the position as it was.
The walk starts before the first source word and ends with a jump past the last.

In this folder's HMM, T and S count words. A jump's *origin* is 0 for the start and `i + 1` for source
word `i`. Its *destination* is `i` for source word `i` and S for the end.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.ops.compiler import allocating, inlined_allocating

Floats = NDArray[np.float64]

REACH = 8  # jumps of this many words or more, in one direction, share one weight
JUMPS = 2 * REACH + 1  # from -REACH to REACH
NEGLIGIBLE = 1e-3  # an origin less probable than this is left out of the jump counts


class Posterior(NamedTuple):
    links: Floats  # [T, S]; what a row lacks of 1 belongs to the null
    departures: Floats  # [S + 1, JUMPS]: the jumps taken from each origin
    arrivals: Floats  # [T, JUMPS]: the jumps taken to write each target word
    expected_arrivals: Floats  # [T, JUMPS]: the same, had only the origin chosen them


@inlined_allocating
def _jump(origin: int, destination: int) -> int:
    return min(max(destination - origin + 1, -REACH), REACH) + REACH


@allocating
def transition_matrix(departure_weights: Floats) -> Floats:
    """[S + 1 origins, JUMPS] -> [S + 1 origins, S + 1 destinations], each row summing to 1."""
    size = len(departure_weights)
    transitions = np.empty((size, size))
    for origin in range(size):
        far_behind, far_ahead = origin - REACH, size - origin - REACH + 1
        total = 0.0
        for destination in range(size):
            jump = _jump(origin, destination)
            sharing = far_behind if jump == 0 else far_ahead if jump == JUMPS - 1 else 1
            transitions[origin, destination] = departure_weights[origin, jump] / sharing
            total += transitions[origin, destination]
        for destination in range(size):
            transitions[origin, destination] /= total
    return transitions


@allocating
def forward_backward(
    emissions: Floats,  # [T, S]: how probable each target word is from each source word
    null: Floats,  # [T]: and from none
    departure_weights: Floats,  # [S + 1, JUMPS]: the jumps that each origin favours
    arrival_weights: Floats,  # [T, JUMPS]: a factor for the jumps that each target word favours
) -> Posterior:
    """Sum over every walk. All the inputs are positive."""
    targets, sources = emissions.shape
    transitions = transition_matrix(departure_weights)

    # Forward. Each step is scaled to sum to 1, or a long sentence would underflow.
    standing = np.zeros((targets + 1, sources + 1))  # where the walk is before each target word
    standing[0, 0] = 1
    links = np.zeros((targets, sources))
    scales = np.empty(targets)
    for t in range(targets):
        for origin in range(sources + 1):
            for s in range(sources):
                step = transitions[origin, s] * arrival_weights[t, _jump(origin, s)]
                links[t, s] += standing[t, origin] * step
        total = null[t]
        for s in range(sources):
            links[t, s] *= emissions[t, s]
            total += links[t, s]
        scales[t] = 1 / total
        for origin in range(sources + 1):
            standing[t + 1, origin] = standing[t, origin] * null[t] * scales[t]
        for s in range(sources):
            links[t, s] *= scales[t]
            standing[t + 1, s + 1] += links[t, s]

    departures = np.zeros((sources + 1, JUMPS))
    arrivals = np.zeros((targets, JUMPS))
    expected_arrivals = np.zeros((targets, JUMPS))

    # Backward. `rest` weighs all that follows, from each origin.
    total = 0.0
    for origin in range(sources + 1):
        total += standing[targets, origin] * transitions[origin, sources]
    rest = np.empty(sources + 1)
    for origin in range(sources + 1):
        rest[origin] = transitions[origin, sources] / total
        departures[origin, _jump(origin, sources)] += standing[targets, origin] * rest[origin]
    landing = np.empty(sources)
    for t in range(targets - 1, -1, -1):
        for s in range(sources):
            links[t, s] *= rest[s + 1]
            landing[s] = emissions[t, s] * rest[s + 1] * scales[t]
        for origin in range(sources + 1):
            jumping = 0.0
            for s in range(sources):
                jumping += transitions[origin, s] * arrival_weights[t, _jump(origin, s)] * landing[s]
            rest[origin] = jumping + rest[origin] * null[t] * scales[t]
            if standing[t, origin] * jumping > NEGLIGIBLE:
                for s in range(sources):
                    jump = _jump(origin, s)
                    offered = standing[t, origin] * transitions[origin, s]
                    taken = offered * arrival_weights[t, jump] * landing[s]
                    departures[origin, jump] += taken
                    arrivals[t, jump] += taken
                    expected_arrivals[t, jump] += offered * jumping
    return Posterior(links, departures, arrivals, expected_arrivals)
