"""Monolingual text gets its sources from the model's own reverse direction, batch by batch.

The sources improve as the model does (Hoang et al. 2018), and they end in a mark of their own, so that
the model can tell them from real ones (Caswell, Chelba and Grangier 2019).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nmt.backends.decoding import Decoding
from nmt.base.arrays import padded
from nmt.base.errors import NmtError
from nmt.base.messages import warn
from nmt.base.pieces import PAD, SYNTHETIC_END
from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.mixture import Component
from nmt.corpora.monolingual import has_letters_of, in_source_language, monolingual_texts
from nmt.corpora.prepare import cut, learnt_conventions, tokenized
from nmt.corpora.prepared import Prepared, PreparedData, Subset
from nmt.search.search_options import SearchOptions
from nmt.settings.definition import Settings, TextSettings
from nmt.store.directions import by_direction, in_direction
from nmt.text.reader import Reader
from nmt.training.epochs import Batch, Epochs
from nmt.training.translation_module import TranslationModule

REFRESH_STEPS = 100
NEW_SHARE = 0.4  # a running average translates better than the weights of a step at a high rate


def monolingual_lines(prepared: PreparedData, settings: Settings, threads: int, is_resumed: bool) -> Subset:
    """They are read as the reverse direction reads a source, though with words of their own."""
    data, conventions = settings.data, prepared.tokenizer.conventions
    files, own = list(map(monolingual_texts, data.mono)), prepared.pairs_in(data.direction)
    pairs = own.given.select(own.given_rows)

    def stray_lines(lines: Texts, file: TextSettings) -> np.ndarray:
        try:
            return in_source_language(lines, file.location, pairs, data.direction)
        except NmtError as error:
            if not is_resumed:
                raise
            warn(f"An earlier release began this run, and it goes on. A new one would be refused: {error}")
            return np.zeros(len(lines), bool)

    stray = np.concatenate(list(map(stray_lines, files, data.mono)))
    part = Subset.whole(Texts.joined(files))
    part = part.keeping(part.rows[~stray], "in the source language")
    reverse = by_direction(conventions, data.direction)[data.direction.reverse]
    words = learnt_conventions(part, settings.tokenizer)
    reader = Reader((data.direction.target,) * 2, replace(reverse, source=words.source, target=words.target))
    part = cut(part, reader, data.split, threads)

    references = Texts.of([(text, text) for text in prepared.valid.given.side("target")], Counter(), SIDES)
    unseen = cut(Subset.whole(references), reader, data.split, threads).texts
    leaks = np.isin(part.origins, part.origins[has_letters_of(part.texts, unseen)])
    leaks |= has_letters_of(part.given, references)[part.origins]
    kept = part.rows[~leaks[part.rows]]
    if not len(kept):
        raise NmtError(f"All of {data.mono[0].location} is in the validation set. Give --mono other text.")
    part = part.keeping(kept, "in the validation set")
    return tokenized(part, prepared.tokenizer, data.max_length, "monolingual line")


class MonolingualBatch(Batch):
    """Its `source` is in the target language too, and waits to be back-translated."""


class MonolingualEpochs(Epochs):
    def __init__(self, data: PreparedData, lines: Subset, settings: Settings, *shares: int) -> None:
        mixture = [Component(data.directions[0], lines.given, weight=1)]
        super().__init__(Prepared(lines, data.valid, mixture, data.tokenizer), settings, *shares)
        self.variations.pop("source", None)

    def batches(self, first_step: int = 0) -> Iterator[Batch]:
        return map(MonolingualBatch._make, super().batches(first_step))


class BackTranslator:
    def __init__(self) -> None:
        self._period, self._weights = -1, dict[str, Tensor]()
        self._decoding: Decoding | None = None

    def completed(self, batch: MonolingualBatch, module: TranslationModule) -> Batch:
        if self._period != (period := module.budget.step // REFRESH_STEPS):
            self._refresh(module.network)
            self._period, self._decoding = period, None
        if not self._decoding:
            model = module.as_model({name: one.numpy() for name, one in self._weights.items()})
            self._decoding = module.decoding(in_direction(model, model.directions[0].reverse))
        lines = [row[row != PAD].tolist() for row in batch.source.numpy()]
        found = self._decoding.search(lines, SearchOptions(beam=1))
        sources = padded([[*best.pieces[:-1], SYNTHETIC_END] for [best] in found])
        return Batch(torch.from_numpy(sources), batch.target, batch.mean_pieces)

    def _refresh(self, network: nn.Module) -> None:
        for name, weights in network.state_dict().items():
            new, old = weights.to("cpu", copy=True), self._weights.get(name)
            self._weights[name] = (
                old.lerp(new, NEW_SHARE) if old is not None and new.is_floating_point() else new
            )

    def state_dict(self) -> dict[str, Any]:
        return {"period": self._period, "weights": self._weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._period = state["period"]
        self._weights = {name: one.cpu() for name, one in state["weights"].items()}
