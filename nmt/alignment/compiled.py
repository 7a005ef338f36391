"""How the word HMM's loops are compiled. Unlike kernels, they may allocate."""

from pathlib import Path

import numba

from nmt.compiling import caching_compiler

_FILES = ["compiled", "forward_backward", "hmm_training", "jumps", "lexicon", "pair_table"]
_OPTIONS = {"error_model": "numpy", "fastmath": True, "no_cfunc_wrapper": True}

compiled = caching_compiler((Path(__file__).with_name(f"{name}.py") for name in _FILES), _OPTIONS)
inlined = numba.njit(inline="always", **_OPTIONS)  # a small part, which is not worth a call
