"""Batched beam search.

Each sentence has K slots. A hypothesis that ends keeps its slot, so the beam narrows, and a sentence is
done when every slot has ended or can no longer win. Only live slots have a row in the model's state.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from nmt.errors import NmtError
from nmt.search.history import History, Hypothesis
from nmt.values.pieces import END, START
from nmt.values.stepper import Candidates, Distribution, Stepper

WIDEST_BEAM = 1000
# Asking a GPU which slots are alive makes it wait, so there every slot runs and the question is rare.
GPU_STEPS_BETWEEN_CHECKS = 8
DEAD = -torch.inf


@dataclass(frozen=True)
class SearchOptions:
    beam: int = 5
    n_best: int = 1
    length_penalty: float | None = None  # in the place of the model's own

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= WIDEST_BEAM:
            raise NmtError(f"The beam cannot be {self.beam}. Give --beam from 1 to {WIDEST_BEAM}.")
        if not 1 <= self.n_best <= self.beam:
            raise NmtError(f"Give --n-best from 1 to the beam's {self.beam}, or widen --beam.")
        if not 0 <= (self.length_penalty or 0) <= 5:
            raise NmtError(f"The length penalty cannot be {self.length_penalty}. Give one from 0 to 5.")


@torch.inference_mode()
def beam_search(
    model: Stepper, inputs: Tensor, limits: Sequence[int], options: SearchOptions
) -> list[list[Hypothesis]]:
    """The best hypotheses for each input, best first. `limits` are the most pieces, END included.

    A hypothesis scores log-probability / length ** penalty.
    """
    penalty = float(1 if options.length_penalty is None else options.length_penalty)
    count, beam, device = len(limits), options.beam, inputs.device
    on_cpu = device.type == "cpu"
    limit = torch.tensor(limits, device=device)
    largest_divisor = limit[:, None] ** penalty
    rank = torch.arange(beam, device=device)
    every_slot = torch.arange(count * beam, device=device)
    first_slot = every_slot[::beam, None]

    room = torch.full((count, 1), beam, device=device)  # slots that have not ended
    best_ended = torch.full((count, options.n_best), DEAD, device=device)
    row_of_slot = torch.zeros_like(every_slot)
    history = History(beam)

    # One entry for each row of the model's state.
    state = model.start(inputs)
    slots = first_slot.flatten()
    totals = torch.zeros(count, device=device)
    previous = torch.full((count,), START, device=device)

    for length in range(1, max(limits) + 1):
        state, distribution, attention = model.step(state, previous)
        scores, pieces = _openings(distribution, beam) if length == 1 else distribution.top(beam)
        if length in limits:
            scores, pieces = _end_where(limit[slots // beam] == length, distribution, scores, pieces)

        # Each sentence keeps as many of its rows' continuations as it has room for.
        width = scores.shape[1]
        grid = torch.full((count * beam, width), DEAD, device=device)
        grid[slots] = totals[:, None] + scores
        kept, choice = grid.view(count, -1).topk(beam)
        kept.masked_fill_(rank >= room, DEAD)
        row_of_slot[slots] = every_slot[: len(slots)]
        parent_slot = first_slot + choice // width
        parent_row = row_of_slot[parent_slot].clamp_(max=len(slots) - 1)  # a dead slot's entry is stale
        piece = pieces[parent_row, choice % width]

        ends = (piece == END) & (kept > DEAD)
        ended = torch.where(ends, kept / length**penalty, DEAD)
        history.record(piece, parent_slot, parent_row, attention, ended)
        if not on_cpu or ends.any():
            room -= ends.sum(dim=1, keepdim=True)
            best_ended = torch.cat([best_ended, ended], dim=1).topk(options.n_best).values

        # A total only falls, so a hypothesis can at best keep it up to the length limit.
        alive = ~ends & (kept / largest_divisor > best_ended[:, -1:])
        if on_cpu:
            slots = alive.flatten().nonzero().flatten()
            if not len(slots):
                break
        else:
            slots = every_slot
            if length % GPU_STEPS_BETWEEN_CHECKS == 0 and not alive.any():
                break
            kept = torch.where(alive, kept, DEAD)
        totals, previous = _at(kept, slots), _at(piece, slots)
        state = model.reorder(state, _at(parent_row, slots))

    return history.best(options.n_best)


def _at(values: Tensor, slots: Tensor) -> Tensor:
    return values.view(-1).index_select(0, slots)  # half the time of indexing with brackets


def _openings(distribution: Distribution, beam: int) -> Candidates:
    """Any first piece but END: an empty translation is often probable, and never right."""
    scores, pieces = distribution.top(beam + 1)
    return Candidates(scores.masked_fill(pieces == END, DEAD), pieces)


def _end_where(at_limit: Tensor, distribution: Distribution, scores: Tensor, pieces: Tensor) -> Candidates:
    """Leave END as the only way on for the rows `at_limit`, [R]."""
    only_end = torch.full_like(scores, DEAD)
    only_end[:, :1] = distribution.of(torch.full_like(pieces[:, :1], END))
    at_limit = at_limit[:, None]
    return Candidates(torch.where(at_limit, only_end, scores), pieces.masked_fill(at_limit, END))
