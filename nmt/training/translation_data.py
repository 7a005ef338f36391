"""A parallel corpus as Lightning sees it."""

from functools import cached_property

from nmt.data.prepare import PreparedData, Rows, prepare
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.settings.definition import Settings
from nmt.store.folder import CorpusFacts
from nmt.system.hardware import CORES
from nmt.tokenizing.tokenizer import Tokenizer
from nmt.training.summary import summarize
from nmt.training.writing_data import WritingData


class TranslationData(WritingData):
    """Trains the tokenizer, and gives each process its own batches, so it needs no distributed sampler."""

    flags = "-s", "-t", "--train"

    def __init__(
        self, settings: Settings, tokenizer: Tokenizer | None = None, earlier_facts: CorpusFacts | None = None
    ) -> None:
        super().__init__(settings, tokenizer, earlier_facts)
        TranslationScorer(
            str(settings.data.target_lang)
        )  # a missing tokeniser is refused before the long work

    @cached_property
    def prepared(self) -> PreparedData:
        return prepare(self.settings, self.tokenizer, CORES)

    def score(self, rows: Rows, outputs: list[str]) -> float:
        references = self.prepared.valid.texts.select(rows).side("target")
        return TranslationScorer(str(self.settings.data.target_lang), None, references).bleu(
            outputs, references
        )

    def summary(self) -> str:
        return summarize(
            self.prepared, str(self.settings.data.source_lang), str(self.settings.data.target_lang)
        )
