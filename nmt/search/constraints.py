"""Steering the search towards given text at given places, with the user's own beam.

A hypothesis starts in debt for each constraint. While it attends to the constraint's source pieces, it
is repaid a part for looking there, and the rest for writing the wanted pieces. One that does both is
left with its true log-probability, so the words around a term that the model knows agree with it.

Nothing is forced: a model that is fed pieces it finds absurd loses its way, and then writes its own word
too. It writes its own word instead, and `nmt.text.slots` replaces that.

R counts hypotheses, C constraints, and k candidates.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nmt.values.pieces import START
from nmt.values.stepper import Candidates, Distribution, Step, Stepper

LOOKING = 2.0  # nats, for a whole piece's attention
WRITING = 5.0  # nats
ATTENDING = 0.2  # the attention from which the wanted pieces may begin
EXTRA_CANDIDATES = 10  # a piece further down would not make it into the beam
NOTHING = -1

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


class Constraint(NamedTuple):
    source: range  # pieces
    pieces: Sequence[int]  # what to write for them


class ConstrainedState(NamedTuple):
    inner: Any
    sentences: Integers  # [R]
    looked: Floats  # [R, C], the attention so far, up to 1
    written: Integers  # [R, C], how many of the wanted pieces
    offered: Integers  # [R, C], the piece that would add to `written`


class ConstrainedStepper:
    def __init__(self, model: Stepper, constraints: Sequence[Sequence[Constraint]]) -> None:
        """`constraints` are for each input of the one batch that this will search."""
        self.model, self.constraints = model, constraints
        shape = len(constraints), max(1, *map(len, constraints))
        longest = max((len(one.pieces) for own in constraints for one in own), default=0)
        self.wanted = np.full((*shape, longest + 1), NOTHING)
        for sentence, own in enumerate(constraints):
            for index, (_, pieces) in enumerate(own):
                self.wanted[sentence, index, : len(pieces)] = pieces
        self.lengths = (self.wanted != NOTHING).sum(axis=2)  # [B, C]
        self.for_piece = (WRITING / self.lengths.clip(min=1)).astype(np.float32)
        self.debt = np.array([LOOKING * len(own) for own in constraints]) + WRITING * self.lengths.astype(
            bool
        ).sum(1)
        self.columns = np.arange(shape[1])

    def start(self, inputs: Tensor) -> ConstrainedState:
        self.regions = np.zeros((*self.lengths.shape, inputs.shape[1]), np.float32)  # [B, C, S]
        for sentence, own in enumerate(self.constraints):
            for index, (source, _) in enumerate(own):
                self.regions[sentence, index, source.start : source.stop] = 1
        nothing = np.zeros_like(self.lengths)
        sentences = np.arange(len(inputs))
        return ConstrainedState(
            self.model.start(inputs), sentences, nothing.astype(np.float32), nothing, nothing + NOTHING
        )

    def step(self, state: ConstrainedState, previous: Tensor) -> Step:
        inner, distribution, attention = self.model.step(state.inner, previous)
        sentences, last = state.sentences, previous.cpu().numpy()[:, None]
        for_piece, is_done = self.for_piece[sentences], state.written == self.lengths[sentences]

        # A term that was begun and not finished is owed again.
        broke_off = (last != state.offered) & ~is_done
        written = np.where(broke_off, 0, state.written + ~is_done)
        share = (self.regions[sentences] @ attention.cpu().numpy()[:, :, None])[:, :, 0]
        looked = np.minimum(state.looked + share, 1)
        change = (LOOKING * (looked - state.looked) - broke_off * state.written * for_piece).sum(axis=1)
        if last[0, 0] == START:
            change -= self.debt[sentences]

        offered = self.wanted[sentences[:, None], self.columns, written]
        offered[(written == 0) & (share < ATTENDING)] = NOTHING
        steered = _Steered(distribution, change.astype(np.float32), offered, for_piece)
        return Step(ConstrainedState(inner, sentences, looked, written, offered), steered, attention)

    def reorder(self, state: ConstrainedState, rows: Tensor) -> ConstrainedState:
        chosen = rows.cpu().numpy()
        return ConstrainedState(self.model.reorder(state.inner, rows), *(part[chosen] for part in state[1:]))


class _Steered(NamedTuple):
    plain: Distribution
    change: Floats  # [R], for any piece
    offered: Integers  # [R, C]
    rewards: Floats  # [R, C]

    def top(self, k: int) -> Candidates:
        scores, pieces = self.plain.top(k + EXTRA_CANDIDATES)
        scores, order = self._repaid(scores, pieces).topk(min(k, scores.shape[1]))
        return Candidates(scores, pieces.gather(1, order))

    def of(self, pieces: Tensor) -> Tensor:
        return self._repaid(self.plain.of(pieces), pieces)

    def all(self) -> Tensor:
        scores = self.plain.all()
        return self._repaid(scores, torch.arange(scores.shape[1]).expand_as(scores))

    def _repaid(self, scores: Tensor, pieces: Tensor) -> Tensor:
        is_offered = pieces.cpu().numpy()[:, :, None] == self.offered[:, None, :]  # [R, k, C]
        repaid = (is_offered * self.rewards[:, None, :]).sum(axis=2) + self.change[:, None]
        return scores + torch.from_numpy(repaid).to(scores.device)
