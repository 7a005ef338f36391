"""Compiling the word HMM's loops with Numba, once for each machine. Unlike kernels, they may allocate."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from nmt.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# A compiled function holds copies of those that it calls, so a change to any of these files outdates it.
_FILES = ["compiled", "forward_backward", "hmm_training", "jumps", "lexicon", "pair_table"]
_SOURCE = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _FILES)
_CACHE = cache_folder() / "alignment" / hashlib.sha256(_SOURCE).hexdigest()[:16]
_OPTIONS = {"error_model": "numpy", "fastmath": True, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result. Other Python threads run meanwhile."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = usual


def inlined(function: Function) -> Function:
    """A small part of compiled functions, which is not worth a call."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
