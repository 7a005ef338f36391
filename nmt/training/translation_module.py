"""The loss and the validation of a network that writes text, from a sentence or from an image."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from nmt.backends.decoding import Decoding
from nmt.backends.plain.loading import weights_of
from nmt.base.errors import NmtError
from nmt.base.pieces import END
from nmt.base.results import Inspection
from nmt.corpora.prepared import Rows
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.model.network import Network, network_for
from nmt.model.penalties import NO_PENALTIES, Penalties
from nmt.search.search_options import SearchOptions
from nmt.store.folder import StoredModel, Weights
from nmt.text.options import TextOptions
from nmt.training.data_module import WritingData
from nmt.training.epochs import Batch
from nmt.training.module import TaskModule
from nmt.training.process_group import gathered
from nmt.translation.pipeline import Pipeline
from nmt.translation.translator import Translator

if TYPE_CHECKING:
    from nmt.backends.cpu.backward.self_check import CheckedLoss

WORKER_PIECES = 256  # a thread with less of the batch than this spends its time in Python
SAMPLE = 256  # pieces that a batch scores besides its own
LAST_SHARE, LAST_SAMPLE = 0.15, 2048  # the end of the budget undoes most of a small sample's bias
EXAMPLES, CANDIDATES = 3, 200
EXAMPLE_PIECES = 14  # enough to show a change of word order, and few enough to read in a strip


class TranslationModule(TaskModule):
    """Logs `loss`, `valid_loss` and `valid_bleu`, and stops the Trainer when the budget is spent."""

    data: WritingData
    network: Network

    def new_network(self) -> Network:
        return network_for(self.data.settings, len(self.data.prepared.tokenizer))

    def training_loss(self, batch: Batch) -> Tensor:
        consistency = self.options.consistency if self.dropout_share == 1 else 0.0
        guidance = self.data.settings.alignment.guidance or 0.0
        penalties = Penalties(
            self.options.label_smoothing, self.options.coverage_penalty, consistency, guidance
        )
        sample = SAMPLE if self.budget.progress < 1 - LAST_SHARE else LAST_SAMPLE
        return self.summed_loss(batch.source, batch.target, penalties, batch.links, sample, batch.own)

    def summed_loss(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties = NO_PENALTIES,
        links: Tensor | None = None,
        sample: int = 0,
        own: Tensor | None = None,
    ) -> Tensor:
        """Only the tuned path can estimate it from a `sample` of the output layer."""
        if self._tuned_loss:
            return self._tuned_loss(source, target, penalties, links, sample, own)
        return self.network.loss(source, target, penalties, links, own)

    @cached_property
    def _tuned_loss(self) -> "CheckedLoss | None":
        if not self.uses_kernels:
            return None
        from nmt.backends.cpu.backward.self_check import CheckedLoss

        workers = max(1, min(self.threads, self.options.batch_pieces // WORKER_PIECES))
        return CheckedLoss(self.network, workers, self.threads // workers)

    def torch_threads_on(self, device: str) -> int:
        # The kernels bring their own threads, and torch's would spin beside them.
        return 1 if device == "cpu" and self.options.kernels else self.threads

    def validate(self, rows: Rows) -> tuple[float, dict[int, str]]:
        prepared = self.data.prepared
        mark, loss = self.data.facts.end_mark, 0.0
        for _, source, target in self.batches_of(rows):
            marked = source if mark == END else source.masked_fill(source == END, mark)
            loss += float(self.summed_loss(marked, target))
        lines = prepared.valid.given.select(rows).side("source")
        texts = self._translated(lines, SearchOptions(self.options.validation_beam))
        return loss, dict(zip(rows.tolist(), texts, strict=True))

    def _translated(self, lines: Sequence[str], search: SearchOptions) -> list[str]:
        text = TextOptions(self.data.settings.data.split)
        return [best.text for [best] in Pipeline(self.decoding()).translate(lines, text, search)]

    def on_test_epoch_start(self) -> None:
        self._tested: list[tuple[str, str]] = []  # each translation, and its reference

    def test_step(self, pairs: Sequence[tuple[str, str]], batch_idx: int) -> None:
        translations = self.predict_step([source for source, _ in pairs], batch_idx)
        self._tested += zip(translations, (reference for _, reference in pairs), strict=True)

    def on_test_epoch_end(self) -> None:
        outputs, references = zip(*chain(*gathered(self.trainer, self._tested)), strict=True)
        scorer = TranslationScorer(str(self.data.settings.data.target_lang), None, references)
        scores = {
            "test_bleu": scorer.bleu(outputs, references),
            "test_chrf": scorer.chrf(outputs, references),
        }
        self.log_dict(scores, sync_dist=True)

    def predict_step(self, lines: Sequence[str], batch_idx: int, dataloader_idx: int = 0) -> list[str]:
        """The translations of a batch of lines, with the default beam."""
        if isinstance(lines, str):
            raise NmtError(
                "Trainer.predict takes batches of lines. Give it DataLoader(lines, batch_size=256)."
            )
        with torch.autocast(self.device.type, enabled=False):
            return self._translated(lines, SearchOptions())

    def examples(self) -> list[Inspection]:
        valid = self.data.prepared.valid
        if "source" not in valid.texts.text_sides or not self.data.settings.has_attention:
            return []
        translator, found = Translator(self.decoding()), []
        for source, target in self._example_pairs:
            with suppress(NmtError):  # too long to draw
                found.append(translator.inspect(source, target))
        return found

    @cached_property
    def _example_pairs(self) -> list[tuple[str, str]]:
        valid = self.data.prepared.valid
        rows = valid.given_rows[:CANDIDATES]
        lengths = [valid.encoded.lengths["source"][valid.rows_from(row)].sum() for row in rows[:, None]]
        nearest = np.argsort(np.abs(np.array(lengths) - EXAMPLE_PIECES), kind="stable")[:EXAMPLES]
        return list(valid.given.select(rows[np.sort(nearest)]).pairs())

    def as_model(self, weights: Weights) -> StoredModel:
        """It has no word model, because there may be no folder yet."""
        data, alone = self.data, self.data.settings.alignment.model_copy(update={"hmm": False})
        settings = data.settings.model_copy(update={"alignment": alone})
        return StoredModel(Path(), settings, data.facts, data.prepared.tokenizer, weights, None)

    def decoding(self, model: StoredModel | None = None) -> Decoding:
        """The given model or the present weights, as `nmt translate` would run them."""
        model = model or self.as_model(weights_of(self.network))
        is_tuned = self._tuned_loss and self._tuned_loss.is_tuned
        return Decoding(model, self.device.type, self.threads, "auto" if is_tuned else "float32")
