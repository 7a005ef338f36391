"""Training the word HMM of `nmt align` into the model folder, before the network."""

import time
from itertools import chain
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.corpus import Corpus, read_pairs
from nmt.settings.definition import Settings
from nmt.system.messages import say

BUDGET_SHARE = 0.05  # of a budget in minutes


def add_word_hmm(settings: Settings, folder: Path, resumed: bool, threads: int) -> None:
    """Only a resumed run keeps an HMM that is there: a failed start may have left one of another corpus."""
    # Not at the top, so that a run with no HMM starts sooner.
    from nmt.alignment.word_model.hmm_file import HMM_FILE, save_hmm
    from nmt.alignment.word_model.hmm_training import train_hmm
    from nmt.alignment.word_model.training_text import NoUsablePairs

    if resumed and (folder / HMM_FILE).exists():
        return
    say("Training the word HMM")
    started, data, alignment = time.monotonic(), settings.data, settings.alignment
    corpora = [Corpus(corpus.location, corpus.columns, corpus.encoding) for corpus in data.train]
    pairs = chain.from_iterable(
        read_pairs(corpus, str(data.source_lang), str(data.target_lang), may_be_empty=True)
        for corpus in corpora
    )
    minutes = settings.training.minutes
    try:
        hmm = train_hmm(
            pairs,
            threads=threads,
            seed=settings.training.seed,
            seconds=None if minutes is None else BUDGET_SHARE * 60 * minutes,
            rounds=alignment.rounds,
            max_pairs=alignment.sample_size,
        )
    except NoUsablePairs as error:
        raise NmtError(f"{error} Or set alignment.hmm=false.") from error
    save_hmm(hmm, folder)
    say(f"The word HMM took {time.monotonic() - started:.0f} s")
