"""One sentence pair of a figure, a report or an export, as a network or a word model shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.links import GoldLinks, WordAlignment
from nmt.base.results import Inspection
from nmt.base.translation import Flag, Match
from nmt.plots.weights import LabelledWeights, weights_by_sentence, weights_of

# A source word that all target words together give less attention than this counts as uncovered.
LEAST_COVERAGE = 0.2


@dataclass(frozen=True)
class AttentionEntry:
    """`alignment` and `gold` count the words of the inspection's texts, which `tokenized` defines."""

    inspection: Inspection
    alignment: WordAlignment | None = None
    gold: GoldLinks | None = None
    tokenized: bool = False
    number: int = 1  # of the line or the pair in the user's file
    own_confidence: float | None = None  # of a translation that the model made
    warnings: Sequence[Flag] = ()
    match: Match | None = None  # of a translation memory

    @property
    def confidence(self) -> float:
        """For a given target, the geometric mean of its pieces' probabilities, whatever its length."""
        if self.own_confidence is not None:
            return self.own_confidence
        probabilities = self.inspection.probabilities.clip(min=np.finfo(np.float32).tiny)
        return float(np.exp(np.log(probabilities).mean()))

    @property
    def note(self) -> str:
        """Guided attention was taught to follow word links, so it is no evidence of what attention finds."""
        if self.inspection.guided:
            return "Attention guided by word links in training."
        return "Attention learnt alone, without word links."

    def sentences(self) -> list[tuple[LabelledWeights, LabelledWeights]]:
        """Each by word and by piece."""
        by_word = weights_by_sentence(self.inspection, "words", self.tokenized)
        return list(zip(by_word, weights_by_sentence(self.inspection, "pieces", self.tokenized), strict=True))

    @property
    def links_cross_sentences(self) -> bool:
        """Such a link, found or gold, would be in no sentence's drawing."""
        if not self.inspection.sentences:
            return False
        links = [link[:2] for link in self.alignment.links] if self.alignment else []
        links += self.gold.sure if self.gold else []
        sentences = weights_by_sentence(self.inspection, "words", self.tokenized)
        drawn = weights_of(self.inspection, "words", self.tokenized).cells
        return any(drawn(link) and not any(one.cells(link) for one in sentences) for link in links)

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


@dataclass(frozen=True)
class LinkEntry:
    alignment: WordAlignment
    probabilities: Floats  # [target words, source words], the mean of both directions
    gold: GoldLinks | None
    number: int  # of the pair in the user's file
    note = "Links of a word model, which has no attention."


AnyEntry = AttentionEntry | LinkEntry
