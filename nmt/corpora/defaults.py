"""The settings that follow the corpus's size and the budget."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from nmt.text.tokenizer import RESERVED_PIECES

# A setting's value at each of these numbers of pairs. Between them it follows the logarithm of the size.
SIZES = (3_000, 25_000, 60_000, 250_000, 2_000_000)
DROPOUT = (0.3, 0.15, 0.15, 0.05, 0.0)
VOCAB_SIZE = (2_000, 4_000, 4_000, 8_000, 16_000)
GUIDANCE = (0.1, 0.1, 0.1, 0.3, 0.3)  # more costs a small corpus BLEU
WIDTH = (256, 256, 256, 256, 512)
GPU_BATCH_PIECES = (1_200, 2_400, 4_000, 8_000, 8_000)  # not measured; a small corpus needs its updates
# A wider network pays only if the budget shows it this many target pieces.
PIECES_SHOWN, AFFORDED_WIDTH = (50_000_000, 800_000_000), (256, 512)
PIECES_A_SECOND = {"cpu": 10_000, "cuda": 100_000, "mps": 20_000}  # not measured, so that processes agree
MOST_WORDS, WORD = 16_000, re.compile(r"[^\s\d!-/:-@]+")
MANY_WORDS = 10_000
SMALL_ALPHABET = 200  # characters; a larger one, such as Japanese, gets room of its own

# A new model with a lexicon sees a corpus of fewer pairs many times over, and must not learn it by heart.
SMALL_CORPUS = 20_000
FOR_SMALL_CORPUS = {
    "tokenizer": {"sampling": 0.1},
    "training": {"learning_rate": 0.005, "weight_decay": 0.2},
}
SMALL_CORPUS_DROPOUTS = {"dropout": 0.15, "word_dropout": 0.1}


def default_dropout(pairs: int) -> float:
    return round(_at_size(pairs, DROPOUT), 2)


def default_guidance(pairs: int) -> float:
    return round(_at_size(pairs, GUIDANCE), 2)


def default_gpu_batch(pairs: int) -> int:
    return int(round(_at_size(pairs, GPU_BATCH_PIECES), -2))


def default_vocab_size(
    pairs: int, sample: Sequence[str], has_lexicon: bool, has_relative: bool = False
) -> int:
    """A lexicon learns a piece from one sighting, so it does best where most words are whole pieces.

    The words of a related language would crowd out the small one's own, unless there is room for both.
    """
    alphabet = sum(count > 1 for count in Counter("".join(sample)).values())
    size = _at_size(pairs, VOCAB_SIZE) + max(0, alphabet - SMALL_ALPHABET)
    if has_lexicon:
        size = max(size, min(_distinct_words(sample) // 2, MOST_WORDS * (2 if has_relative else 1)))
    return max(int(round(size, -2)), 2 * RESERVED_PIECES)


def algorithm_for_small_corpus(lines: Sequence[str]) -> str:
    """Unigram pieces are more often stems and endings. With few words to compare, they are mere letters."""
    return "unigram" if _distinct_words(lines) >= MANY_WORDS else "bpe"


def default_width(pairs: int, pieces_shown: float) -> int:
    afforded = np.interp(np.log(pieces_shown), np.log(PIECES_SHOWN), AFFORDED_WIDTH)
    return 64 * round(min(_at_size(pairs, WIDTH), float(afforded)) / 64)


def default_steps(steps_per_epoch: int) -> int:
    """A small corpus needs many epochs, and a large one few."""
    return max(int(round(250 * steps_per_epoch**0.5, -1)), 2 * steps_per_epoch)


def _distinct_words(lines: Sequence[str]) -> int:
    return len({word for line in lines for word in WORD.findall(line)})


def _at_size(pairs: int, values: Sequence[float]) -> float:
    return float(np.interp(np.log(pairs), np.log(SIZES), values))
