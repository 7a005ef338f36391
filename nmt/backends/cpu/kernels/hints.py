"""A binary search that first looks where it last found the value. Most words come again and again.

A hint is checked before it is used, so all arrays and all threads share one table of them.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from nmt.base.arrays import Indices, place_of

BITS = 15
HINTS = np.zeros(2**BITS, np.int64)
SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def _hinted(rising: Indices, values: int, hints: Any) -> int:
    slot = np.uint64(values ^ len(rising)) * SPREAD >> np.uint64(64 - BITS)
    place = hints[slot]
    if not (place < len(rising) and values <= rising[place] and (place == 0 or rising[place - 1] < values)):
        place = hints[slot] = np.searchsorted(rising, values)
    return place


overload(place_of, jit_options={"_nrt": False}, strict=False)(lambda rising, values, hints: _hinted)
