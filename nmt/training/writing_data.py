"""What the corpora of translation and captioning share: their targets are text."""

from functools import cached_property

import numpy as np

from nmt.data.prepared import PreparedData
from nmt.data.sampling import PieceSplitter
from nmt.errors import NmtError
from nmt.store.facing import by_direction, together
from nmt.store.folder import CorpusFacts
from nmt.training.data_module import Metric, TaskData
from nmt.values.language_pair import Direction
from nmt.values.pieces import LANGUAGE_ENDS


class WritingData(TaskData):
    metrics: tuple[Metric, ...] = ("bleu",)
    unit = "pieces"

    @cached_property
    def prepared(self) -> PreparedData:
        raise NotImplementedError

    @cached_property
    def facts(self) -> CorpusFacts:
        return together({direction: self._facts_of(direction) for direction in self.prepared.directions})

    @cached_property
    def _earlier_facts(self) -> dict[Direction, CorpusFacts]:
        facts = self.inherited.facts
        return by_direction(facts, self.settings.data.direction) if facts else {}

    @cached_property
    def end_marks(self) -> dict[str, int]:
        """For each target language. One that the weights know keeps its mark."""
        known = {direction.target: facts.end_mark for direction, facts in self._earlier_facts.items()}
        languages = dict.fromkeys(direction.target for direction in self.prepared.directions)
        if len(languages) > len(LANGUAGE_ENDS):
            raise NmtError(f"A model writes at most {len(LANGUAGE_ENDS)} languages. Train several models.")
        return known or dict(zip(languages, LANGUAGE_ENDS, strict=False))

    def _facts_of(self, direction: Direction) -> CorpusFacts:
        pairs = self.prepared.pairs_in(direction) or self.prepared.where(
            lambda one: one.direction == direction
        )
        sources, targets = pairs.lengths("source"), pairs.lengths("target")
        long_source = int(np.quantile(sources, 0.999, method="higher"))
        ratio = round(float(targets.sum() / sources.sum()), 3)
        facts = CorpusFacts(
            len(pairs.given_rows), long_source, ratio, end_mark=self.end_marks[direction.target]
        )
        return facts.with_unwritten(self._unwritten(direction))

    def _unwritten(self, direction: Direction) -> set[int]:
        prepared, tokenizer = self.prepared, self.prepared.tokenizer
        subsets = [prepared.where(lambda one: one.direction.target == direction.target)]
        subsets += [prepared.mono] if prepared.mono and direction == prepared.directions[0] else []
        written = set[int]().union(*(one.encoded.target_pieces(one.rows) for one in subsets))
        if self.full_settings.tokenizer.sampling:
            written |= PieceSplitter(tokenizer, 1).parts_of(written)
        earlier = self._earlier_facts.get(direction)
        return (
            set(earlier.unwritten_pieces if earlier else range(len(tokenizer)))
            - set(tokenizer.special)
            - written
        )
