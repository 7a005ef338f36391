"""exp, log, the sigmoid and tanh of a vector, to about float32's precision."""

import math

from nmt.ops.compiler import inlined
from nmt.ops.vectors import Vector, at_least, at_most, bits_as_number, low_bits_as_exponent

# Far past where the sigmoid is 0 or 1 in float32, and far from the tiny numbers that slow a processor.
LARGEST_EXPONENT = 50.0
LOG_2 = math.log(2)
# Adding this rounds a float32 to a whole number, and leaves that number in its lowest bits.
ROUNDER = 1.5 * 2**23
EXPONENT_BIAS = 127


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
