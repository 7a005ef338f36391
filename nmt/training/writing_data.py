"""What the corpora of translation and captioning share: their targets are text."""

from functools import cached_property

import numpy as np

from nmt.data.prepare import PreparedData
from nmt.store.folder import CorpusFacts
from nmt.training.data_module import TaskData


class WritingData(TaskData):
    metric, unit = "bleu", "pieces"

    @cached_property
    def prepared(self) -> PreparedData:
        raise NotImplementedError

    @cached_property
    def facts(self) -> CorpusFacts:
        train = self.prepared.train
        sources, targets = train.lengths("source"), train.lengths("target")
        long_source = int(np.quantile(sources, 0.999, method="higher"))
        ratio = round(float(targets.sum() / sources.sum()), 3)
        return CorpusFacts(len(train.given_rows), long_source, ratio).with_unwritten(self._unwritten())

    def _unwritten(self) -> set[int]:
        if self.settings.tokenizer.sampling:  # it writes pieces that the cache does not hold
            return set()
        earlier = (
            self.inherited.facts.unwritten_pieces
            if self.inherited.facts
            else range(len(self.prepared.tokenizer))
        )
        return (
            set(earlier) - set(self.prepared.tokenizer.special) - self.prepared.train.encoded.target_pieces()
        )
