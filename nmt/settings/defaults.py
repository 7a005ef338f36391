"""The defaults that follow the corpus, the budget and the device. `resolve_settings` fills them all in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt.settings.config_file import checked, nested, overlay
from nmt.settings.definition import Settings

# A setting's value at each of these numbers of pairs. Between them it follows the logarithm of the size.
SIZES = (3_000, 25_000, 60_000, 250_000, 2_000_000)
DROPOUT = (0.3, 0.15, 0.15, 0.05, 0.0)
VOCAB_SIZE = (2_000, 4_000, 4_000, 8_000, 16_000)
MOST_WHOLE_WORDS = (16_000, 16_000, 16_000, 32_000, 32_000)
GUIDANCE = (0.1, 0.1, 0.1, 0.3, 0.3)  # more costs a small corpus BLEU
WIDTH = (256, 256, 256, 256, 512)
CPU_BATCH_PIECES = (1_200, 1_200, 1_200, 2_400, 2_400)  # learns as much from a piece, in less time
GPU_BATCH_PIECES = (1_200, 2_400, 4_000, 8_000, 8_000)  # not measured; a small corpus needs its updates

# A new model with a lexicon sees a small corpus many times over, and must not learn it by heart.
SMALL_SIZES = (14_000, 28_000)  # up to the first it gets the first of each two values, and then they blend
SMALL_SAMPLING, SMALL_RATE, SMALL_WEIGHT_DECAY = (0.1, 0.0), (0.005, 0.003), (0.2, 0.05)
SMALL_DROPOUT, SMALL_WORD_DROPOUT = 0.15, 0.1

# Unigram pieces are more often stems and endings. With few words to compare, they are mere letters.
UNIGRAM_PAIRS, UNIGRAM_WORDS = 20_000, 10_000
SMALL_ALPHABET = 200  # characters; a larger one, such as Japanese, gets room of its own

# A long run on a large corpus gets a second layer, which pays far sooner than width does.
LONG_RUN_PAIRS, LONG_RUN_PIECES = 250_000, 20_000_000
PIECES_SHOWN, AFFORDED_WIDTH = (100_000_000, 800_000_000), (256, 512)  # of the targets, in the whole budget
PIECES_A_SECOND = {"cpu": 10_000, "cuda": 100_000, "mps": 20_000}  # not measured, so that processes agree
PIECES_A_SENTENCE = 30

FINE_TUNING_RATE, CORRECTING_RATE = 0.001, 0.0005
VARIATION = 0.15


class TextCounts(NamedTuple):
    """What a new tokenizer's defaults follow. Words and characters are counted once each."""

    words: int
    characters: int
    own_pairs: int  # without those of a related language
    own_words: int


def resolve_settings(
    given: Settings, pairs: int, counts: TextCounts | None, device: str = "cpu", is_fine_tuning: bool = False
) -> Settings:
    """Whatever was not set gets what suits a corpus of so many `pairs`. `counts` are for a new tokenizer."""
    own = given.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    found: dict[str, Any] = {}

    # Regularisation.
    dropout = _at(pairs, SIZES, DROPOUT)
    word_dropout = dropout / 2
    if is_fine_tuning and given.data.is_correcting:
        dropout = word_dropout = 0.0
        found["training.learning_rate"] = CORRECTING_RATE
    elif is_fine_tuning:
        found["training.learning_rate"] = FINE_TUNING_RATE
    elif given.has_lexicon:
        dropout = _at(pairs, SMALL_SIZES, (SMALL_DROPOUT, dropout))
        word_dropout = _at(pairs, SMALL_SIZES, (SMALL_WORD_DROPOUT, word_dropout), digits=3)
        found["tokenizer.sampling"] = _at(pairs, SMALL_SIZES, SMALL_SAMPLING)
        found["training.learning_rate"] = _at(pairs, SMALL_SIZES, SMALL_RATE, digits=4)
        found["training.weight_decay"] = _at(pairs, SMALL_SIZES, SMALL_WEIGHT_DECAY)
    found["model.dropout"] = dropout
    found["model.word_dropout"] = word_dropout if given.model.dropout is None else given.model.dropout / 2

    # The tokenizer.
    if counts:
        found["tokenizer.vocab_size"] = _vocab_size(given, pairs, counts)
        if given.has_lexicon and counts.own_pairs < UNIGRAM_PAIRS and counts.own_words >= UNIGRAM_WORDS:
            found["tokenizer.algorithm"] = "unigram"
    if given.task != "translate":
        return checked(overlay(nested(found), own))

    found["model.coverage"] = given.model.decoder == "conditional"

    # The word model, and what needs its links.
    found["alignment.hmm"] = True
    found["model.lexicon"] = given.leans_on_word_model
    found["model.phrases"] = given.leans_on_word_model and given.has_lexicon
    found["alignment.guidance"] = _at(pairs, SIZES, GUIDANCE) if given.leans_on_word_model else 0
    found["training.variation"] = VARIATION
    if given.alignment.hmm is False:
        own = overlay(own, {"alignment": {"guidance": 0}, "training": {"variation": 0}})

    # The sizes of a batch and of the network.
    batch_pieces = given.training.batch_pieces
    if "batch_pieces" not in own.get("training", {}):
        by_size = CPU_BATCH_PIECES if device == "cpu" else GPU_BATCH_PIECES
        batch_pieces = int(_at(pairs, SIZES, by_size, digits=-2))
    shown = _pieces_shown(given, pairs, batch_pieces, device)
    is_long = pairs >= LONG_RUN_PAIRS and shown >= LONG_RUN_PIECES
    has_steps_to_spare = is_long and given.training.minutes and device == "cpu"
    found["training.batch_pieces"] = 2 * batch_pieces if has_steps_to_spare else batch_pieces
    if not any(name.endswith("_size") for name in own.get("model", {})):
        if is_long and given.model.decoder == "conditional":
            found["model.encoder_layers"] = found["model.decoder_layers"] = 2
        width = 64 * round(min(_at(pairs, SIZES, WIDTH), _at(shown, PIECES_SHOWN, AFFORDED_WIDTH)) / 64)
        found["model.embedding_size"] = found["model.decoder_size"] = width
        found["model.encoder_size"] = found["model.attention_size"] = width // 2
    return checked(overlay(nested(found), own))


def default_steps(steps_per_epoch: int) -> int:
    """For a run with no budget, whose Trainer has none either. A small corpus needs many epochs."""
    return max(int(round(250 * steps_per_epoch**0.5, -1)), 2 * steps_per_epoch)


def _vocab_size(given: Settings, pairs: int, counts: TextCounts) -> int:
    """A lexicon learns a piece from one sighting, so it does best where most words are whole pieces.

    The words of a related language would crowd out the small one's own, unless there is room for both.
    """
    size = _at(pairs, SIZES, VOCAB_SIZE) + max(0, counts.characters - SMALL_ALPHABET)
    if given.has_lexicon:
        most = _at(pairs, SIZES, MOST_WHOLE_WORDS) * (2 if given.data.related else 1)
        size = max(size, min(counts.words // 2, most))
    return int(round(size, -2))


def _pieces_shown(given: Settings, pairs: int, batch_pieces: int, device: str) -> float:
    budget = given.training
    if budget.minutes:
        return 60 * budget.minutes * PIECES_A_SECOND[device]
    if budget.steps:
        return budget.steps * batch_pieces * budget.accumulate
    return 2 * pairs * PIECES_A_SENTENCE  # two epochs


def _at(size: float, sizes: Sequence[int], values: Sequence[float], digits: int = 2) -> float:
    """Between two of the sizes, it follows the logarithm. Beyond the ends, it stays."""
    return round(float(np.interp(np.log(size), np.log(sizes), values)), digits)
