import numpy as np
import pytest
import torch

from nmt.backends.cpu.backward.linear import multiply
from nmt.training.devices import torch_threads

SHAPES = [(1, 1, 1), (3, 7, 5), (8, 32, 32), (33, 65, 17), (131, 40, 100)]


def factor(random, shape, transposed):
    """Eighths up to 8, which bfloat16 holds exactly."""
    values = (random.integers(-64, 65, shape[::-1] if transposed else shape) / 8).astype(np.float32)
    return values.T if transposed else values


@pytest.mark.parametrize(("bfloat16", "threads"), [(False, 1), (False, 4), (True, 1)])
@pytest.mark.parametrize("transposed", [(False, False), (False, True), (True, False), (True, True)])
def test_a_product_is_added_to_the_outputs(bfloat16, threads, transposed):
    random = np.random.default_rng(0)
    for rows, depth, columns in SHAPES:
        left = factor(random, (rows, depth), transposed[0])
        right = factor(random, (depth, columns), transposed[1])
        with torch_threads(threads):
            outputs = multiply(left, right, bfloat16, np.ones((rows, columns), np.float32))
        np.testing.assert_array_equal(outputs, left @ right + 1)


def test_bfloat16_rounds_to_the_nearest():
    values = np.random.default_rng(0).normal(size=(9, 37)).astype(np.float32)
    rounded = multiply(values, np.eye(37, dtype=np.float32), bfloat16=True)
    np.testing.assert_array_equal(rounded, torch.from_numpy(values).bfloat16().float().numpy())
