"""Steering the search towards the wording of similar sentences' translations, after Zhang et al. (2018).

A piece gains if it goes on with a run of such a translation's pieces, and more after a longer run.
The gain counts only as far as the model attends to source words that the similar sentence has too. So where
the two differ, the model is on its own, and no word links are needed.

R counts hypotheses, K a sentence's similar ones, and M the pieces of the longest of their translations.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.base.arrays import Floats, Indices
from nmt.base.pieces import START
from nmt.search.stepper import NO_PIECE, Candidates, Distribution, Step, Stepper, best_of

LONGEST_RUN = 3  # pieces, of which each gives the next one nat
EXTRA_CANDIDATES = 3


class Guide(NamedTuple):
    targets: Sequence[Sequence[int]]  # [K] lists of pieces
    trust: Floats  # [K, S], from 0 to 1, for each source piece


class GuidedState(NamedTuple):
    inner: Any
    sentences: Indices  # [R]
    latest: Indices  # [R, LONGEST_RUN], the pieces that were written, last first


class GuidedStepper:
    def __init__(self, model: Stepper, guides: Sequence[Guide]) -> None:
        """`guides` are for each input of the one batch that this will search."""
        self.model, self.guides = model, guides
        longest = max(len(target) for guide in guides for target in guide.targets)
        shape = len(guides), max(len(guide.targets) for guide in guides)
        self.targets = np.full((*shape, 1 + longest), NO_PIECE)  # [B, K, M]
        for sentence, guide in enumerate(guides):
            for index, target in enumerate(guide.targets):
                self.targets[sentence, index, : 1 + len(target)] = START, *target

    def start(self, inputs: np.ndarray) -> GuidedState:
        self.trust = np.zeros((*self.targets.shape[:2], inputs.shape[1]), np.float32)  # [B, K, S]
        for sentence, (_, trust) in enumerate(self.guides):
            self.trust[sentence, : trust.shape[0], : trust.shape[1]] = trust
        nothing = np.full((len(inputs), LONGEST_RUN), NO_PIECE)
        return GuidedState(self.model.start(inputs), np.arange(len(inputs)), nothing)

    def step(self, state: GuidedState, previous: Indices) -> Step:
        step = self.model.step(state.inner, previous)
        state = GuidedState(step.state, state.sentences, np.column_stack([previous, state.latest[:, :-1]]))
        trust = (self.trust[state.sentences] @ step.attention[:, :, None])[:, :, 0]
        return step._replace(state=state, distribution=_Guided(step.distribution, self.targets, state, trust))

    def reorder(self, state: GuidedState, rows: Indices) -> GuidedState:
        return GuidedState(self.model.reorder(state.inner, rows), state.sentences[rows], state.latest[rows])


class _Guided(NamedTuple):
    plain: Distribution
    targets: Indices  # [B, K, M]
    state: GuidedState
    trust: Floats  # [R, K]

    def top(self, k: int) -> Candidates:
        scores, pieces = self.plain.top(k + EXTRA_CANDIDATES)
        return best_of(self._guided(scores, pieces), pieces, k)

    def of(self, pieces: Indices) -> Floats:
        return self._guided(self.plain.of(pieces), pieces)

    def all(self) -> Floats:
        scores = self.plain.all()
        return self._guided(scores, np.tile(np.arange(scores.shape[1]), (len(scores), 1)))

    def _guided(self, scores: Floats, pieces: Indices) -> Floats:
        """Each piece pays for what it lacks of the highest gain, since the search needs totals that fall."""
        gains, (_, sentences, latest) = np.zeros(scores.shape, np.float32), self.state
        _find_gains(np.ascontiguousarray(pieces), self.targets, sentences, latest, self.trust, gains)
        return scores + gains - LONGEST_RUN * self.trust.max(axis=1, keepdims=True)


@kernel
def _find_gains(
    pieces: Indices,
    targets: Indices,
    sentences: Indices,
    latest: Indices,
    trust: Floats,
    gains: Floats,
) -> None:
    for row in range(len(pieces)):
        for match in range(targets.shape[1]):
            target = targets[sentences[row], match]
            for place in range(1, len(target)):
                if target[place] == NO_PIECE:
                    break
                run = 0
                while run < min(place, LONGEST_RUN) and latest[row, run] == target[place - run - 1]:
                    run += 1
                for column in range(pieces.shape[1] if run else 0):
                    if pieces[row, column] == target[place]:
                        gains[row, column] = max(gains[row, column], trust[row, match] * run)
