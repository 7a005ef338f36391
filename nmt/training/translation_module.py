"""The loss and the validation of a network that writes text, from a sentence or from an image."""

from collections.abc import Callable

from torch import Tensor

from nmt.data.prepare import Rows
from nmt.decoding.batches import Decoding, Precision
from nmt.model.network import NO_PENALTIES, Network, Penalties, network_for
from nmt.search.beam import SearchOptions
from nmt.training.epochs import Batch
from nmt.training.module import TaskModule
from nmt.training.translation_data import TranslationData

SHARD_PIECES = 256  # a thread with less of the batch than this spends its time in Python


class TranslationModule(TaskModule):
    """Logs `loss`, `valid_loss` and `valid_bleu`, and stops the Trainer when the budget is spent."""

    data: TranslationData
    network: Network
    _tuned_loss: Callable[[Tensor, Tensor, Penalties], Tensor] | None = None

    def new_network(self) -> Network:
        return network_for(self.data.full_settings, len(self.data.prepared.tokenizer))

    def training_loss(self, batch: Batch) -> Tensor:
        consistency = self.options.consistency if self.dropout_share == 1 else 0.0
        penalties = Penalties(self.options.label_smoothing, self.options.coverage_penalty, consistency)
        return self.summed_loss(batch.source, batch.target, penalties)

    def summed_loss(self, source: Tensor, target: Tensor, penalties: Penalties = NO_PENALTIES) -> Tensor:
        if not self.uses_kernels:
            return self.network.loss(source, target, penalties)
        if self._tuned_loss is None:
            from nmt.training.tuned.shards import ShardedLoss

            shards = max(1, min(self.threads, self.options.batch_pieces // SHARD_PIECES))
            self._tuned_loss = ShardedLoss(self.network, shards, self.threads // shards)
        return self._tuned_loss(source, target, penalties)

    def torch_threads_on(self, device: str) -> int:
        # The kernels bring their own threads, and torch's would spin beside them.
        return 1 if device == "cpu" and self.options.kernels else self.threads

    def on_validation_epoch_start(self) -> None:
        super().on_validation_epoch_start()
        banned, facts = self.data.prepared.tokenizer.unwritable, self.data.facts
        precision: Precision = "auto" if self.uses_kernels else "float32"
        self._decoding = Decoding(
            [self.network], banned, facts, self.data.settings.search, self.threads, precision
        )

    def validate(self, rows: Rows) -> tuple[float, dict[int, str]]:
        prepared = self.data.prepared
        loss = sum(float(self.summed_loss(source, target)) for _, source, target in self.batches_of(rows))
        sources = prepared.valid.encoded.pieces("source", rows)
        found = self._decoding.search(sources, SearchOptions(self.options.validation_beam))
        texts = [prepared.tokenizer.decode(best.pieces) for [best] in found]
        return loss, dict(zip(rows.tolist(), texts, strict=True))

    def on_validation_epoch_end(self) -> None:
        del self._decoding
        super().on_validation_epoch_end()
