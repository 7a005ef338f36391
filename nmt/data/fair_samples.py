"""The pairs that a corpus keeps back for validation, and the old ones that fine-tuning shows again.

Both are chosen by their sources' hashes, which makes them fair samples, and keeps the two apart.
"""

import numpy as np
from numpy.typing import NDArray

from nmt.data.corpus_cache import Texts
from nmt.values.arrays import Indices

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000
MOST_REHEARSED = 25_000
OLD_FOR_EACH_NEW = 3


def held_out_rows(hashes: NDArray[np.uint64]) -> Indices:
    """One row for each of the smallest hashes. There is none if all the sources are the same."""
    sources, first_rows = np.unique(hashes, return_index=True)
    count = max(1, min(MOST_HELD_OUT, round(HELD_OUT_SHARE * len(sources))))
    return first_rows[: count if len(sources) > 1 else 0]


def rehearsed_rows(old: Texts, new: Texts) -> Indices:
    """Those with the largest hashes. One with a new pair's source is being corrected, and is left out."""
    hashes = old.hashes("source")
    count = min(MOST_REHEARSED, int((1 - HELD_OUT_SHARE) * len(hashes)))
    rows = np.argsort(hashes, kind="stable")[::-1][:count]
    return rows[~np.isin(hashes[rows], new.hashes("source"))]
