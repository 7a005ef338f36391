"""The old pairs that are shown between a few new ones, so that a fine-tuned model does not forget them."""

import numpy as np
from numpy.typing import NDArray

from nmt.data.corpus_cache import Texts

MOST_PAIRS = 25_000
OLD_FOR_EACH_NEW = 3


def rehearsed_rows(old: Texts, new: Texts, held_out_share: float) -> NDArray[np.int64]:
    """A fair sample by the largest hashes, since the smallest may have been held out for validation.

    An old pair with a new pair's source is what is being corrected, and is left out.
    """
    hashes = old.hashes("source")
    count = min(MOST_PAIRS, int((1 - held_out_share) * len(hashes)))
    rows = np.argsort(hashes, kind="stable")[::-1][:count]
    return rows[~np.isin(hashes[rows], new.hashes("source"))]


def rehearsal_weights(count: int, new_weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Below 1 as a rule, so that each epoch draws other old pairs."""
    return np.full(count, OLD_FOR_EACH_NEW * new_weights.sum() / max(count, 1), np.float32)
