"""The loss and the validation of a network that writes text, from a sentence or from an image."""

from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torch import Tensor

from nmt.backends.decoding import Decoding
from nmt.backends.plain.loading import weights_of
from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.base.pieces import END
from nmt.base.results import Inspection
from nmt.corpora.prepared import Rows
from nmt.model.network import Network, network_for
from nmt.model.penalties import NO_PENALTIES, Penalties
from nmt.search.search_options import SearchOptions
from nmt.store.directions import in_direction
from nmt.store.folder import StoredModel, Weights
from nmt.text.options import TextOptions
from nmt.training.back_translation import BackTranslator
from nmt.training.data_module import WritingData
from nmt.training.epochs import Batch
from nmt.training.module import TaskModule
from nmt.translation.pipeline import Pipeline
from nmt.translation.translator import Translator

if TYPE_CHECKING:
    from nmt.backends.cpu.backward.self_check import CheckedLoss

SHARD_PIECES = 256  # a thread with less of the batch than this spends its time in Python
SAMPLE = 256  # pieces that a batch scores besides its own
LAST_SHARE, LAST_SAMPLE = 0.15, 2048  # the end of the budget undoes most of a small sample's bias
EXAMPLES = 2


class TranslationModule(TaskModule):
    """Logs `loss`, `valid_loss` and `valid_bleu`, and stops the Trainer when the budget is spent."""

    data: WritingData
    network: Network

    @cached_property
    def _back_translator(self) -> BackTranslator:
        return BackTranslator(partial(self._decoding, direction=self.data.settings.data.direction.reverse))

    def new_network(self) -> Network:
        return network_for(self.data.settings, len(self.data.prepared.tokenizer))

    def training_loss(self, batch: Batch) -> Tensor:
        if batch.is_monolingual:
            batch = self._back_translator.completed(batch, self.network, self.budget.step)
        consistency = self.options.consistency if self.dropout_share == 1 else 0.0
        guidance = self.data.settings.alignment.guidance or 0.0
        penalties = Penalties(
            self.options.label_smoothing, self.options.coverage_penalty, consistency, guidance
        )
        sample = SAMPLE if self.budget.progress < 1 - LAST_SHARE else LAST_SAMPLE
        return self.summed_loss(batch.source, batch.target, penalties, batch.links, sample)

    def summed_loss(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties = NO_PENALTIES,
        links: Tensor | None = None,
        sample: int = 0,
    ) -> Tensor:
        """Only the tuned path can estimate it from a `sample` of the output layer."""
        if self._tuned_loss:
            return self._tuned_loss(source, target, penalties, links, sample)
        return self.network.loss(source, target, penalties, links)

    @cached_property
    def _tuned_loss(self) -> "CheckedLoss | None":
        if not self.uses_kernels:
            return None
        from nmt.backends.cpu.backward.self_check import CheckedLoss

        shards = max(1, min(self.threads, self.options.batch_pieces // SHARD_PIECES))
        return CheckedLoss(self.network, shards, self.threads // shards)

    def torch_threads_on(self, device: str) -> int:
        # The kernels bring their own threads, and torch's would spin beside them.
        return 1 if device == "cpu" and self.options.kernels else self.threads

    def validate(self, rows: Rows) -> tuple[float, dict[int, str]]:
        prepared = self.data.prepared
        mark, loss = self.data.facts.end_mark, 0.0
        for _, source, target in self.batches_of(rows):
            marked = source if mark == END else source.masked_fill(source == END, mark)
            loss += float(self.summed_loss(marked, target))
        search = SearchOptions(self.options.validation_beam)
        if prepared.tokenizer.conventions:  # the same way as `nmt translate` takes
            lines = prepared.valid.given.select(rows).side("source")
            text = TextOptions(self.data.settings.data.split)
            texts = [best.text for [best] in Pipeline(self._decoding()).translate(lines, text, search)]
        else:
            found = self._decoding().search(prepared.valid.encoded.pieces("source", rows), search)
            texts = [prepared.tokenizer.decode(best.pieces) for [best] in found]
        return loss, dict(zip(rows.tolist(), texts, strict=True))

    def examples(self) -> list[Inspection]:
        valid = self.data.prepared.valid
        if "source" not in valid.texts.text_sides or not self.data.settings.has_attention:
            return []
        translator, found = Translator(self._decoding()), []
        for source, target in valid.given.select(valid.given_rows[:EXAMPLES]).pairs():
            with suppress(NmtError):  # too long to draw
                found.append(translator.inspect(source, target))
        return found

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        if self.data.prepared.mono:
            checkpoint["nmt"]["back_translator"] = self._back_translator.state_dict()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if state := checkpoint["nmt"].get("back_translator"):
            self._back_translator.load_state_dict(state)

    def _decoding(self, weights: Weights | None = None, direction: Direction | None = None) -> Decoding:
        """The given weights or the present ones, as `nmt translate` would run them."""
        data = self.data
        alone = data.settings.alignment.model_copy(update={"hmm": False})  # there may be no folder yet
        settings = data.settings.model_copy(update={"alignment": alone})
        model = StoredModel(
            Path(), settings, data.facts, data.prepared.tokenizer, weights or weights_of(self.network), None
        )
        model = in_direction(model, direction) if direction else model
        is_tuned = self._tuned_loss and self._tuned_loss.is_tuned
        return Decoding(model, self.device.type, self.threads, "auto" if is_tuned else "float32")
