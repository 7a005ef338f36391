"""The loss and the validation of a classifier."""

import torch
from torch import Tensor
from torch.nn import functional

from nmt.backends.cpu.support import GATES
from nmt.corpora.prepared import Rows
from nmt.tasks.classes.classifier_networks import ClassifierNetwork, classifier_for
from nmt.tasks.classes.labelled_data import LabelledData
from nmt.training.epochs import Batch
from nmt.training.module import TaskModule


class ClassifierModule(TaskModule):
    data: LabelledData
    network: ClassifierNetwork

    def new_network(self) -> ClassifierNetwork:
        return classifier_for(self.data.settings, len(self.data.prepared.tokenizer or ()))

    def on_fit_start(self) -> None:
        if self.uses_kernels and self.network.settings.encoder_cell in GATES:
            from nmt.backends.cpu.backward.packed_layers import read_layer  # a GPU run need not import Numba

            self.network.encoder.read_layer = read_layer

    def training_loss(self, batch: Batch) -> Tensor:
        return self._loss(self.network(batch.source).logits, batch.target, self.options.label_smoothing)

    def validate(self, rows: Rows) -> tuple[float, dict[int, str]]:
        loss, guesses = 0.0, {}
        for some, source, target in self.batches_of(rows):
            logits = self.network(source).logits
            loss += float(self._loss(logits, target))
            for row, best in zip(some.tolist(), logits.argmax(dim=1).tolist(), strict=True):
                guesses[row] = self.data.classes[best]
        return loss, guesses

    def _loss(self, logits: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
        labels, weights = target[:, 0], torch.from_numpy(self.data.class_weights).to(self.device)
        losses = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=label_smoothing)
        return (losses * weights[labels]).sum()
