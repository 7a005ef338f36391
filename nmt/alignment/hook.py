"""What `nmt train` does for word links, before it trains the network."""

import logging
import time
from itertools import chain
from pathlib import Path

from nmt.config import Settings
from nmt.data.corpus import Corpus, read_pairs

BUDGET_SHARE = 0.3  # no round of the HMM starts after this much of a budget in minutes

logger = logging.getLogger(__name__)


def add_word_hmm(settings: Settings, folder: Path, seconds: float | None = None) -> None:
    """Train the word HMM, if the settings ask for one. `seconds` is what is left of the budget."""
    if not settings.alignment.hmm:
        return
    # Not at the top: most runs want no HMM.
    from nmt.alignment.hmm import HMM_FILE, save_hmm
    from nmt.alignment.hmm_training import train_hmm

    if (folder / HMM_FILE).exists():  # a resumed run
        return
    logger.info("Training the word HMM")
    started, data = time.monotonic(), settings.data
    corpora = [Corpus(corpus.location, corpus.columns, corpus.encoding) for corpus in data.train]
    pairs = chain.from_iterable(
        read_pairs(corpus, str(data.source_lang), str(data.target_lang)) for corpus in corpora
    )
    deadline = None if seconds is None else started + BUDGET_SHARE * seconds
    alignment = settings.alignment
    save_hmm(
        train_hmm(pairs, alignment.rounds, alignment.sample_size, settings.training.seed, deadline), folder
    )
    logger.info(f"The word HMM took {time.monotonic() - started:.0f} s")
