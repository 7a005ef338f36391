"""The products of other processors than this one, compiled by telling Numba what to assume."""

import os
import platform
import subprocess
import sys

import pytest

from nmt.backends.cpu.kernels.tiles import HAS_AVX2

CHECK = """
import numpy as np
from nmt.backends.cpu.kernels.softmax import log_softmax_in_place
from nmt.backends.cpu.kernels.tiles import HAS_INT8, HAS_VNNI
from nmt.backends.cpu.kernels.vectors import LANES
from nmt.backends.cpu.frozen_linear import Layers

inputs, weight = (np.random.default_rng(n).standard_normal((n, 37), np.float32) for n in (13, 45))
wanted, scores = inputs @ weight.T, Layers.of([(weight, None)], int8=False)(inputs)
np.testing.assert_allclose(scores, wanted, atol=1e-4)
np.testing.assert_allclose(Layers.of([(weight, None)], int8=True)(inputs), wanted, atol=0.5)
log_softmax_in_place(scores)
np.testing.assert_allclose(scores, wanted - np.logaddexp.reduce(wanted, axis=1, keepdims=True), atol=1e-4)
print(LANES, HAS_INT8, HAS_VNNI)
"""
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}


@pytest.mark.skipif(platform.machine() != "x86_64" or not HAS_AVX2, reason="this processor cannot run them")
@pytest.mark.parametrize(
    ("target", "expected"), [(AVX2, "8 True False"), ({"NUMBA_CPU_NAME": "generic"}, "8 False False")]
)
def test_other_processors_give_the_same_results(target, expected):
    result = subprocess.run(
        [sys.executable, "-c", CHECK], env=os.environ | target, capture_output=True, text=True
    )
    assert result.stdout.strip() == expected, result.stderr
