"""exp, log, the sigmoid, tanh and layer normalisation, to about float32's precision."""

import math

import numpy as np

from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.backends.cpu.kernels.vectors import (
    LANES,
    Vector,
    at_least,
    at_most,
    bits_as_number,
    filled,
    lane_sum,
    load,
    load_or,
    low_bits_as_exponent,
    store,
)
from nmt.base.arrays import Floats

# Far past where the sigmoid is 0 or 1 in float32, and far from the tiny numbers that slow a processor.
LARGEST_EXPONENT = 50.0
LOG_2 = math.log(2)
# Adding this rounds a float32 to a whole number, and leaves that number in its lowest bits.
ROUNDER = 1.5 * 2**23
EXPONENT_BIAS = 127
EPSILON = 1e-5  # of `nn.LayerNorm`


@inlined
def exp(x: Vector) -> Vector:
    """e^x = 2^n e^r, where n is whole and r is small enough for a short Taylor series."""
    x = at_most(at_least(x, -LARGEST_EXPONENT), LARGEST_EXPONENT)
    rounded = x * (1 / LOG_2) + (ROUNDER + EXPONENT_BIAS)
    r = x - (rounded - (ROUNDER + EXPONENT_BIAS)) * LOG_2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * low_bits_as_exponent(rounded)


@inlined
def rough_exp(x: Vector) -> Vector:
    """For x <= 0, in half the instructions, and within 2 parts in 10,000."""
    power = at_least(x, -LARGEST_EXPONENT) * (1 / LOG_2)
    rounded = power + (ROUNDER + EXPONENT_BIAS)
    r = power - (rounded - (ROUNDER + EXPONENT_BIAS))
    return (1 + r * (0.693283 + r * (0.242211 + r * 0.055009))) * low_bits_as_exponent(rounded)


@inlined
def log(x: Vector) -> Vector:
    """A float's bits are nearly its logarithm, and a short series gives the rest. For x from 1 to e^50."""
    guess = (bits_as_number(x) * 2.0**-23 - EXPONENT_BIAS) * LOG_2
    r = x * exp(-1 * guess) - 1
    return guess + r * (1 - r * (1 / 2 - r * (1 / 3 - r * (1 / 4))))


@inlined
def sigmoid(x: Vector) -> Vector:
    return 1 / (1 + exp(-1 * x))


@inlined
def tanh(x: Vector) -> Vector:
    return 1 - 2 / (1 + exp(2 * x))


@kernel
def normalize_rows(rows: Floats, gain: Floats, shift: Floats, after_tanh: bool) -> None:
    """With the readout's tanh in the same pass. Twin: `nn.LayerNorm`."""
    size = rows.shape[1]
    for index in range(len(rows)):
        row, total, squares = rows[index], filled(0), filled(0)
        for i in range(0, size, LANES):
            if after_tanh:
                store(row, i, tanh(load(row, i)))
            total += load(row, i)
        mean = lane_sum(total) / size
        for i in range(0, size, LANES):
            deviation = load_or(row, i, mean) - mean
            squares += deviation * deviation
        inverse = 1 / np.sqrt(lane_sum(squares) / size + EPSILON)
        for i in range(0, size, LANES):
            store(row, i, (load(row, i) - mean) * inverse * load(gain, i) + load(shift, i))
