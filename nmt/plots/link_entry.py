"""A sentence pair as a word model shows it: its links, over the probability of every link."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nmt.alignment.methods import Method
from nmt.errors import NmtError
from nmt.formats.gold import GoldFile
from nmt.plots.entry import Entry
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.system.workers import chunks_of
from nmt.values.arrays import Floats
from nmt.values.links import GoldLinks, WordAlignment

if TYPE_CHECKING:
    from nmt.alignment.word_model.hmm import WordHmm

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
