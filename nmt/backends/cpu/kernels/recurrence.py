"""A GRU or LSTM over whole sentences, forward and backward. Twins: `nn.GRU` and `nn.LSTM`.

Only the product with the previous state has to wait for the previous step. The product with the input is
made beforehand, and each weight's gradient afterwards, as one large product over all steps.
"""

import numpy as np

from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.gates import update, update_backward
from nmt.backends.cpu.kernels.products import Panels, add_product
from nmt.base.arrays import Floats, Indices


def spans_of(lengths: Indices) -> Indices:
    """[B, 2], where each sentence starts and ends when they lie end to end."""
    spans = np.empty((len(lengths), 2), np.int64)
    spans[:, 1] = lengths.cumsum()
    spans[:, 0] = spans[:, 1] - lengths
    return spans


class Packing:
    """Sentences without their padding, in one of two orders.

    *By sentence*, they lie end to end. *By step*, all first pieces come first, then all second pieces, with
    the longest sentence leading. So a step's rows are one block, and those that go on are at its start.
    """

    def __init__(self, lengths: Indices) -> None:
        self.count, self.spans = len(lengths), spans_of(lengths)
        self.longest_first = np.argsort(-lengths, kind="stable")

        step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[self.longest_first])
        self.starts = np.searchsorted(step, np.arange(lengths.max() + 1))  # [T + 1], where each step begins
        # [N], for each row by step:
        self.sentence = self.longest_first[rank]
        self.rightward = self.spans[self.sentence, 0] + step  # its row by sentence
        self.leftward = self.spans[self.sentence, 1] - 1 - step  # the same, reading each sentence backwards
        # The row of the state before it, among the B first states followed by the N later ones.
        self.previous = np.where(step == 0, rank, self.count + self.starts[step - 1] + rank)


@inlined
def rows_of_step(starts: Indices, step: int) -> tuple[slice, slice, slice]:
    """The step's rows among the N, and its states before and after among the B + N."""
    count, first, last = starts[1], starts[step], starts[step + 1]
    before = count + starts[step - 1] if step else 0
    return slice(first, last), slice(before, before + last - first), slice(count + first, count + last)


@kernel
def run_steps(
    starts: Indices, panels: Panels, from_input: Floats, from_state: Floats, states: Floats
) -> None:
    for step in range(len(starts) - 1):
        now, before, after = rows_of_step(starts, step)
        add_product(states[before], panels, from_state[now])
        update(from_input[now], from_state[now], states[before], states[after])


@kernel
def run_steps_backward(
    starts: Indices,
    panels: Panels,
    from_input: Floats,
    from_state: Floats,
    states: Floats,
    d_from_input: Floats,
    d_from_state: Floats,
    d_states: Floats,
) -> None:
    for step in range(len(starts) - 2, -1, -1):
        now, before, after = rows_of_step(starts, step)
        x, h = from_input[now], from_state[now]
        d_x, d_h = d_from_input[now], d_from_state[now]
        update_backward(x, h, states[before], d_states[after], d_x, d_h, d_states[before])
        add_product(d_h, panels, d_states[before])


def room_for_states(first_states: Floats, rows: int) -> Floats:
    """[B + N, ...], for the first states and then all later ones."""
    states = np.empty((len(first_states) + rows, first_states.shape[1]), np.float32)
    states[: len(first_states)] = first_states
    return states
