"""One sentence pair of a report or an export, and the two measures that bring bad translations first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nmt.alignment.gold import GoldFile
from nmt.base.arrays import Floats
from nmt.base.errors import NmtError
from nmt.base.links import GoldLinks, Method, WordAlignment
from nmt.base.results import Inspection
from nmt.base.workers import chunks_of
from nmt.plots.weights import weights_of
from nmt.settings.definition import LONGEST_SENTENCE

if TYPE_CHECKING:
    from nmt.alignment.word_model.hmm import WordHmm

# A source word that all target words together give less attention than this counts as uncovered.
LEAST_COVERAGE = 0.2


@dataclass(frozen=True)
class Entry:
    """`alignment` and `gold` count the words of the inspection's texts, which `tokenized` defines."""

    inspection: Inspection
    alignment: WordAlignment | None = None
    gold: GoldLinks | None = None
    tokenized: bool = False
    number: int = 1  # of the line or the pair in the user's file
    judged: float | None = None  # the confidence of a translation that the model made

    @property
    def confidence(self) -> float:
        """For a given target, the geometric mean of its pieces' probabilities, whatever its length."""
        if self.judged is not None:
            return self.judged
        probabilities = self.inspection.probabilities.clip(min=np.finfo(np.float32).tiny)
        return float(np.exp(np.log(probabilities).mean()))

    @cached_property
    def uncovered_words(self) -> list[int]:
        """The source words with no link or, where there is no alignment, with hardly any attention."""
        if self.alignment is None:
            return [word for word, received in self._attention_received.items() if received < LEAST_COVERAGE]
        return sorted(self._attention_received.keys() - {link.source for link in self.alignment.links})

    @property
    def uncovered_share(self) -> float:
        return len(self.uncovered_words) / max(len(self._attention_received), 1)

    @cached_property
    def _attention_received(self) -> dict[int, float]:
        """By each source word that the model read, from all target words together."""
        weights = weights_of(self.inspection, "words", self.tokenized)
        received, unseen = weights.attention[:-1].sum(axis=0), weights.source.unseen
        columns = weights.source.positions_of_word
        return {word: received[column] for word, [column] in columns.items() if column not in unseen}


# A sentence pair as a word model shows it: its links, over the probability of every link.

CHUNK = 256
LINK_NOTE = "Links of a word model, which has no attention."


@dataclass(frozen=True)
class LinkEntry:
    alignment: WordAlignment
    probabilities: Floats  # [target words, source words], the mean of both directions
    gold: GoldLinks | None
    number: int  # of the pair in the user's file


AnyEntry = Entry | LinkEntry


def link_entries(
    hmm: "WordHmm", pairs: Iterable[tuple[str, str]], tokenized: bool, method: Method, gold: GoldFile | None
) -> Iterator[LinkEntry | NmtError | None]:
    """One for each pair: its entry, the reason why it has none, or None if it is blank."""
    from nmt.alignment.symmetrize import choose_all_links  # these import Numba
    from nmt.alignment.word_model.bulk_links import link_pairs

    number = 0
    for chunk in chunks_of(pairs, CHUNK):
        linked = link_pairs(hmm, chunk, tokenized=tokenized)
        found = zip(
            linked.source.as_lists(), linked.target.as_lists(), choose_all_links(linked, method), strict=True
        )
        for n, (source_words, target_words, links) in enumerate(found):
            number += 1
            reference = gold.links(number - 1, len(source_words), len(target_words)) if gold else None
            if linked.cells[n] < linked.cells[n + 1]:
                forward, backward = linked.matrices(n)
                alignment = WordAlignment(*chunk[n], source_words, target_words, links)
                yield LinkEntry(alignment, ((forward + backward) / 2).clip(max=1).T, reference, number)
            elif linked.too_long[n]:
                yield NmtError(f"A side has over {LONGEST_SENTENCE} words. Split it into sentences.")
            else:
                yield NmtError("A side has no words.") if source_words or target_words else None
    if gold:
        gold.check_used_up(number)
