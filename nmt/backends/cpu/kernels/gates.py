"""The gates of a GRU and of an LSTM, after their two matrix products. Twin: `nmt.model.cell`.

`from_input` and `from_state` are those products, [R, G], in torch's order of gates. A GRU's state is a
third as wide as they are, and an LSTM's, with h and c, is half as wide. Backward passes work the gates out
again, which is quicker than fetching them from memory. `d_x` is the loss's gradient with respect to x.
"""

from nmt.backends.cpu.kernels.activations import sigmoid, tanh
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.vectors import LANES, Vector, load, store
from nmt.base.arrays import Floats


@kernel
def update(from_input: Floats, from_state: Floats, previous: Floats, states: Floats) -> None:
    width = previous.shape[1]
    for row in range(len(previous)):
        x, h, old, new = from_input[row], from_state[row], previous[row], states[row]
        if len(x) == 3 * width:
            for i in range(0, width, LANES):
                _, keep, candidate = _gru_gates(x, h, width, i)
                store(new, i, candidate + keep * (load(old, i) - candidate))
        else:
            size = width // 2
            for i in range(0, size, LANES):
                write, keep, candidate, show = _lstm_gates(x, h, size, i)
                cell = keep * load(old, size + i) + write * candidate
                store(new[:size], i, show * tanh(cell))
                store(new[size:], i, cell)


@kernel
def update_backward(
    from_input: Floats,
    from_state: Floats,
    previous: Floats,
    d_states: Floats,
    d_from_input: Floats,
    d_from_state: Floats,
    d_previous: Floats,
) -> None:
    """Write the two products' gradients, and add to `d_previous` what does not go through a product."""
    width = previous.shape[1]
    for row in range(len(previous)):
        x, h, old, d_new = from_input[row], from_state[row], previous[row], d_states[row]
        d_x, d_h, d_old = d_from_input[row], d_from_state[row], d_previous[row]
        if len(x) == 3 * width:
            for i in range(0, width, LANES):
                reset, keep, candidate = _gru_gates(x, h, width, i)
                d_state = load(d_new, i)
                d_candidate = d_state * (1 - keep) * (1 - candidate * candidate)
                d_reset = d_candidate * load(h, 2 * width + i) * reset * (1 - reset)
                d_keep = d_state * (load(old, i) - candidate) * keep * (1 - keep)
                _store_gate(d_x, d_h, width, 0, i, d_reset, d_reset)
                _store_gate(d_x, d_h, width, 1, i, d_keep, d_keep)
                _store_gate(d_x, d_h, width, 2, i, d_candidate, d_candidate * reset)
                store(d_old, i, load(d_old, i) + d_state * keep)
        else:
            size = width // 2
            for i in range(0, size, LANES):
                write, keep, candidate, show = _lstm_gates(x, h, size, i)
                old_cell, d_output = load(old, size + i), load(d_new, i)
                squashed = tanh(keep * old_cell + write * candidate)
                d_cell = load(d_new, size + i) + d_output * show * (1 - squashed * squashed)
                d_write = d_cell * candidate * write * (1 - write)
                d_keep = d_cell * old_cell * keep * (1 - keep)
                d_candidate = d_cell * write * (1 - candidate * candidate)
                d_show = d_output * squashed * show * (1 - show)
                _store_gate(d_x, d_h, size, 0, i, d_write, d_write)
                _store_gate(d_x, d_h, size, 1, i, d_keep, d_keep)
                _store_gate(d_x, d_h, size, 2, i, d_candidate, d_candidate)
                _store_gate(d_x, d_h, size, 3, i, d_show, d_show)
                store(d_old, size + i, load(d_old, size + i) + d_cell * keep)


@inlined
def _gru_gates(x: Floats, h: Floats, size: int, i: int) -> tuple[Vector, Vector, Vector]:
    reset = sigmoid(load(x, i) + load(h, i))
    keep = sigmoid(load(x, size + i) + load(h, size + i))
    return reset, keep, tanh(load(x, 2 * size + i) + reset * load(h, 2 * size + i))


@inlined
def _lstm_gates(x: Floats, h: Floats, size: int, i: int) -> tuple[Vector, Vector, Vector, Vector]:
    write = sigmoid(load(x, i) + load(h, i))
    keep = sigmoid(load(x, size + i) + load(h, size + i))
    candidate = tanh(load(x, 2 * size + i) + load(h, 2 * size + i))
    return write, keep, candidate, sigmoid(load(x, 3 * size + i) + load(h, 3 * size + i))


@inlined
def _store_gate(d_x: Floats, d_h: Floats, size: int, gate: int, i: int, to_x: Vector, to_h: Vector) -> None:
    # Each row is cut at the gate's end, so that a last vector does not spill into the next gate.
    store(d_x[: (gate + 1) * size], gate * size + i, to_x)
    store(d_h[: (gate + 1) * size], gate * size + i, to_h)
