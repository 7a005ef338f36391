"""A parallel corpus as Lightning sees it."""

from functools import cached_property

import numpy as np

from nmt.data.prepare import PreparedData, Rows, prepare
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.settings.definition import Settings
from nmt.store.folder import CorpusFacts
from nmt.system.hardware import CORES
from nmt.training.data_module import TaskData
from nmt.training.summary import summarize


class TranslationData(TaskData):
    """Trains the tokenizer, and gives each process its own batches, so it needs no distributed sampler."""

    metric, unit = "bleu", "pieces"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.scorer = TranslationScorer(str(settings.data.target_lang))

    @cached_property
    def prepared(self) -> PreparedData:
        return prepare(self.settings, self.tokenizer, CORES)

    def score(self, rows: Rows, outputs: list[str]) -> float:
        return self.scorer.bleu(outputs, self.prepared.valid.texts.select(rows).side("target"))

    def summary(self) -> str:
        return summarize(
            self.prepared, str(self.settings.data.source_lang), str(self.settings.data.target_lang)
        )

    @cached_property
    def facts(self) -> CorpusFacts:
        train = self.prepared.train
        sources, targets = train.lengths("source"), train.lengths("target")
        long_source = int(np.quantile(sources, 0.999, method="higher"))
        ratio = round(float(targets.sum() / sources.sum()), 3)
        return CorpusFacts(len(train), long_source, ratio).with_unwritten(self._unwritten())

    def _unwritten(self) -> set[int]:
        if self.settings.tokenizer.sampling:  # it writes pieces that the cache does not hold
            return set()
        earlier = (
            self.earlier_facts.unwritten_pieces if self.earlier_facts else range(len(self.prepared.tokenizer))
        )
        return set(earlier) - self.prepared.train.encoded.target_pieces()
