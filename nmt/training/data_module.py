"""What the corpora of all tasks do for Lightning: give each process its batches, and its validation rows."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pytorch_lightning as pl

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.base.messages import say
from nmt.base.pieces import LANGUAGE_ENDS
from nmt.corpora.augmentation import PieceSplitter
from nmt.corpora.defaults import default_dropout
from nmt.corpora.prepared import Prepared, PreparedData, Rows
from nmt.settings.definition import Settings
from nmt.store.directions import by_direction, together
from nmt.store.folder import CorpusFacts, ModelFolder
from nmt.text.tokenizer import Tokenizer
from nmt.training.budget import Budget
from nmt.training.epochs import Batch, Epochs

Metric = Literal["bleu", "chrf", "recall"]
FLAGS = {"-s": ("source_lang", "en"), "-t": ("target_lang", "de"), "--train": ("train", "data/train")}
VALIDATION_CHUNK = 2048  # pairs; the search makes its own batches from these


class Inherited(NamedTuple):
    """What a run takes over from its checkpoint, or from another model."""

    tokenizer: Tokenizer | None = None
    facts: CorpusFacts | None = None  # about what its first weights were trained on
    word_model: Path | None = None
    donor: ModelFolder | None = None  # a model of other languages, whose weights are carried over


NOTHING = Inherited()


class TaskData(pl.LightningDataModule):
    metrics: tuple[Metric, ...]
    unit: str  # what the targets are counted in
    flags: tuple[str, ...] = ("--train",)  # that must be given

    def __init__(self, settings: Settings, inherited: Inherited = NOTHING) -> None:
        super().__init__()
        self.settings, self.inherited, self.tokenizer = settings, inherited, inherited.tokenizer
        self.budget = Budget(settings.training)  # a module puts its own here
        self.prepare_data_per_node = False
        if missing := [flag for flag in self.flags if not getattr(settings.data, FLAGS[flag][0])]:
            raise NmtError(
                f"Training needs {' and '.join(missing)}, as in: "
                f"{' '.join(f'{flag} {FLAGS[flag][1]}' for flag in missing)}. "
                f"In a config file, that is {' and '.join(f'data.{FLAGS[flag][0]}' for flag in missing)}."
            )

    @cached_property
    def prepared(self) -> Prepared:
        raise NotImplementedError

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        """Each of `metrics`, of the outputs for the given validation rows, which are in order."""
        raise NotImplementedError

    def summary(self) -> str:
        raise NotImplementedError

    def check_corpora(self) -> None:
        """Warn of what would spoil the run."""

    @property
    def score_of_guessing(self) -> float:
        return 0.0

    @property
    def validation_rows(self) -> Rows:
        return self.prepared.valid.given_rows

    def say(self, message: str) -> None:
        if not self.trainer or self.trainer.is_global_zero:
            say(message)

    def prepare_data(self) -> None:
        self.tokenizer = self.prepared.tokenizer

    def setup(self, stage: str) -> None:
        if self.trainer:
            self.tokenizer = self.trainer.strategy.broadcast(self.tokenizer)

    @cached_property
    def full_settings(self) -> Settings:
        """With what suits the corpus, in the place of whatever was not set."""
        return self._with_dropout(self.settings)

    def _with_dropout(self, settings: Settings) -> Settings:
        model = settings.model
        dropout = default_dropout(self.prepared.size) if model.dropout is None else model.dropout
        word_dropout = dropout / 2 if model.word_dropout is None else model.word_dropout
        model = model.model_copy(update={"dropout": dropout, "word_dropout": word_dropout})
        return settings.model_copy(update={"model": model})

    @cached_property
    def facts(self) -> CorpusFacts:
        return CorpusFacts(len(self.prepared.train))

    @cached_property
    def epochs(self) -> Epochs:
        return Epochs(self.prepared, self.full_settings, *self.shares)

    @property
    def shares(self) -> tuple[int, int, int]:
        """This process's rank, the number of processes, and the batches that each adds to an update."""
        trainer = self.trainer
        return (
            (trainer.global_rank, trainer.world_size, trainer.accumulate_grad_batches)
            if trainer
            else (0, 1, 1)
        )

    def first_weights(self) -> dict[str, np.ndarray]:
        """Those of a new network that depend on the corpus, and are not drawn at random."""
        return {}

    def save_beside_model(self, folder: Path) -> None:
        """Whatever else of the corpus the model folder holds."""

    def train_dataloader(self) -> "_Endless":
        # Lightning's work between epochs would weigh on a small corpus, so a run without a limit has one.
        endless = self.trainer is not None and self.trainer.max_epochs == -1
        return _Endless(self) if endless else _OneEpoch(self)

    def val_dataloader(self) -> "_Chunks":
        rank, processes, _ = self.shares
        rows = self.validation_rows
        chunks = np.array_split(rows, -(-len(rows) // (VALIDATION_CHUNK * processes)))
        return _Chunks([chunk[rank::processes] for chunk in chunks])


class _Endless:
    def __init__(self, data: TaskData) -> None:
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


# What the corpora of translation and captioning share: their targets are text.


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
