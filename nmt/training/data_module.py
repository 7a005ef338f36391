"""The corpus as Lightning sees it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import pytorch_lightning as pl

from nmt.config import Settings
from nmt.data.defaults import default_dropout
from nmt.data.epochs import Batch, Epochs
from nmt.data.prepare import PreparedData, Rows, prepare
from nmt.data.summary import summarize
from nmt.data.tokenizer import Tokenizer
from nmt.hardware import CORES
from nmt.scoring.translation import TranslationScorer
from nmt.store import CorpusFacts

VALIDATION_CHUNK = 2048  # pairs; the search makes its own batches from these


class TranslationData(pl.LightningDataModule):
    """Trains the tokenizer, and gives each process its own batches, so it needs no distributed sampler."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer: Tokenizer | None = None  # one that is set before `prepared` is used is kept
        self.earlier_facts: CorpusFacts | None = None  # of the weights that the run starts from
        self.prepare_data_per_node = False
        self.scorer = TranslationScorer(str(settings.data.target_lang))

    @cached_property
    def prepared(self) -> PreparedData:
        return prepare(self.settings, self.tokenizer, CORES)

    @property
    def validation_rows(self) -> Rows:
        return self.prepared.valid.rows

    def bleu(self, rows: Rows, outputs: list[str]) -> float:
        """Of the outputs for the given validation rows, which are in order."""
        return self.scorer.bleu(outputs, self.prepared.valid.texts.select(rows).side("target"))

    def summary(self) -> str:
        return summarize(
            self.prepared, str(self.settings.data.source_lang), str(self.settings.data.target_lang)
        )

    def prepare_data(self) -> None:
        self.tokenizer = self.prepared.tokenizer

    def setup(self, stage: str) -> None:
        if self.trainer:
            model = self.tokenizer.model if self.tokenizer else b""
            self.tokenizer = Tokenizer(self.trainer.strategy.broadcast(model))

    @cached_property
    def full_settings(self) -> Settings:
        """With the dropout that suits the corpus, unless one was set."""
        model = self.settings.model
        dropout = default_dropout(len(self.prepared.train)) if model.dropout is None else model.dropout
        word_dropout = dropout / 2 if model.word_dropout is None else model.word_dropout
        model = model.model_copy(update={"dropout": dropout, "word_dropout": word_dropout})
        return self.settings.model_copy(update={"model": model})

    @cached_property
    def facts(self) -> CorpusFacts:
        train = self.prepared.train
        sources, targets = train.lengths("source"), train.lengths("target")
        long_source = int(np.quantile(sources, 0.999, method="higher"))
        ratio = round(float(targets.sum() / sources.sum()), 3)
        return CorpusFacts(len(train), long_source, ratio, f"{self._unwritten():x}")

    def _unwritten(self) -> int:
        if self.settings.tokenizer.sampling:  # it writes pieces that the cache does not hold
            return 0
        pieces = set(range(len(self.prepared.tokenizer))) - self.prepared.train.encoded.target_pieces()
        bits = sum(1 << piece for piece in pieces)
        return bits & int(self.earlier_facts.unwritten, 16) if self.earlier_facts else bits

    @cached_property
    def epochs(self) -> Epochs:
        if not (trainer := self.trainer):
            return Epochs(self.prepared, self.settings)
        shares = trainer.global_rank, trainer.world_size, trainer.accumulate_grad_batches
        return Epochs(self.prepared, self.settings, *shares)

    def train_dataloader(self) -> "_Endless":
        # Lightning's work between epochs would weigh on a small corpus, so a run without a limit has one.
        endless = self.trainer is not None and self.trainer.max_epochs == -1
        return _Endless(self) if endless else _OneEpoch(self)

    def val_dataloader(self) -> "_Chunks":
        rank, processes = (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        rows = self.validation_rows
        chunks = np.array_split(rows, -(-len(rows) // (VALIDATION_CHUNK * processes)))
        return _Chunks([chunk[rank::processes] for chunk in chunks])


class _Endless:
    def __init__(self, data: TranslationData) -> None:
        self.data = data

    def __iter__(self) -> Iterator[Batch]:
        # A generator, so that it asks for the step after a checkpoint has been restored.
        yield from self.data.epochs.batches(self.data.trainer.global_step if self.data.trainer else 0)


class _OneEpoch(_Endless):
    def __len__(self) -> int:
        return self.data.epochs.steps_per_epoch * len(self.data.epochs.mine)

    def __iter__(self) -> Iterator[Batch]:
        return islice(super().__iter__(), len(self))


class _Chunks:
    """Rows of the validation corpus. Lightning would take a plain list for several loaders."""

    def __init__(self, chunks: list[np.ndarray]) -> None:
        self.chunks = chunks

    def __len__(self) -> int:
        return len(self.chunks)

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self.chunks)
