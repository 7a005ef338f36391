"""How kernels are compiled, and for which processor."""

from pathlib import Path

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from nmt.compiling import caching_compiler

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_FEATURES = (numba.config.CPU_FEATURES or get_host_cpu_features()).split(",")
# Kernels allocate nothing, so they can do without reference counts, which make slices slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

kernel = caching_compiler(Path(__file__).parent.glob("*.py"), _OPTIONS)
# A part of other kernels, which Python cannot call.
inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def processor_has(feature: str) -> bool:
    return f"+{feature}" in _FEATURES
