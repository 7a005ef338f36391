"""The word model of a training corpus, which is learnt before the network."""

import time
from collections.abc import Iterator
from pathlib import Path

from nmt.alignment.word_model.hmm_file import WordModel, save_word_file
from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.training_text import NoUsablePairs
from nmt.data.corpus_cache import SIDES, cached
from nmt.data.prepared import Subset
from nmt.errors import NmtError
from nmt.settings.definition import Settings
from nmt.system.messages import say

BUDGET_SHARE = 0.035  # of a budget in minutes; linking the corpus takes about a third as long again


def word_model_file(corpus: Subset, settings: Settings, threads: int) -> Path:
    """In the cache, so that all processes get the same one."""
    alignment, minutes = settings.alignment, settings.training.minutes
    seconds = None if minutes is None else BUDGET_SHARE * 60 * minutes

    def write(path: Path) -> None:
        started = time.monotonic()
        try:
            hmm = train_hmm(
                _pairs(corpus),
                threads=threads,
                seconds=seconds,
                rounds=alignment.rounds,
                max_pairs=alignment.sample_size,
            )
        except NoUsablePairs as error:
            raise NmtError(f"{error} Or set alignment.hmm=false.") from error
        save_word_file(WordModel(hmm), path)
        say(f"The word model took {time.monotonic() - started:.0f} s")

    key = corpus.texts.digest, len(corpus), alignment.rounds, alignment.sample_size, seconds
    return cached("words.safetensors", key, write)


def _pairs(corpus: Subset) -> Iterator[tuple[str, str]]:
    for block in corpus.texts.select(corpus.rows).table.to_batches():
        yield from zip(*(block[side].to_pylist() for side in SIDES), strict=True)
