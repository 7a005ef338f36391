"""Compiling kernels with Numba, once for each machine."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from nmt.cache import cache_folder

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_FEATURES = (numba.config.CPU_FEATURES or get_host_cpu_features()).split(",")
# Numba notices a change to a kernel's own file, but not to the files of the kernels that it calls.
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_CACHE = cache_folder() / "kernels" / _VERSION.hexdigest()[:16]
# Kernels allocate nothing, so they can do without reference counts, which make slices slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def processor_has(feature: str) -> bool:
    return f"+{feature}" in _FEATURES


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use and keep the result. Other Python threads run while a kernel does."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of other kernels, which Python cannot call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
