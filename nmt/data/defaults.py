"""The settings that follow the corpus's size."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nmt.tokenizing.tokenizer import RESERVED_PIECES

# A setting's value at each of these numbers of pairs. Between them it follows the logarithm of the size.
SIZES = (3_000, 25_000, 60_000, 250_000, 2_000_000)
DROPOUT = (0.3, 0.15, 0.15, 0.05, 0.0)
VOCAB_SIZE = (2_000, 4_000, 4_000, 8_000, 16_000)
SMALL_ALPHABET = 200  # characters; a larger one, such as Japanese, gets room of its own


def default_dropout(pairs: int) -> float:
    return round(_at_size(pairs, DROPOUT), 2)


def default_vocab_size(pairs: int, sample: Sequence[str]) -> int:
    alphabet = sum(count > 1 for count in Counter("".join(sample)).values())
    size = _at_size(pairs, VOCAB_SIZE) + max(0, alphabet - SMALL_ALPHABET)
    return max(int(round(size, -2)), 2 * RESERVED_PIECES)


def default_steps(steps_per_epoch: int) -> int:
    """A small corpus needs many epochs, and a large one few."""
    return max(int(round(250 * steps_per_epoch**0.5, -1)), 2 * steps_per_epoch)


def _at_size(pairs: int, values: Sequence[float]) -> float:
    return float(np.interp(np.log(pairs), np.log(SIZES), values))
