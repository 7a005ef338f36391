"""Compiling loops with Numba, once for each machine."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numba

from nmt.cache import cache_folder

Function = Callable[..., Any]


def caching_compiler(sources: Iterable[Path], options: dict[str, Any]) -> Callable[[Function], Function]:
    """A decorator that compiles on first use and keeps the result in the user's cache.

    Numba notices a change to a function's own file, but not to the other `sources` of what it calls.
    """
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    folder = cache_folder() / "kernels" / version[:16]

    def compile_function(function: Function) -> Function:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit(nogil=True, cache=True, **options)(function)  # other threads run meanwhile
        finally:
            numba.config.CACHE_DIR = usual

    return compile_function
