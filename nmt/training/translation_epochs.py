"""The batches of a translation model: varied by their word links, marked, and mixed with monolingual text."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np
import torch

from nmt.data.linked_pair import guidance_mask
from nmt.data.prepared import Prepared, PreparedData, Rows
from nmt.data.variety import Variety
from nmt.data.word_list import WordList
from nmt.settings.definition import Settings
from nmt.training.epochs import Batch, Epochs
from nmt.training.piece_links import PieceLinks
from nmt.values.arrays import padded
from nmt.values.pieces import END

MOST_MONOLINGUAL = 2 / 3  # of the updates
WARMUPS_BEFORE_MONOLINGUAL = 3  # until then, a back-translation would be nonsense


class TranslationEpochs(Epochs):
    def __init__(
        self,
        data: PreparedData,
        settings: Settings,
        end_marks: dict[str, int],
        links: PieceLinks | None,
        *shares: int,
    ) -> None:
        """`links` guide the attention, and say how a pair can be varied."""
        super().__init__(data, settings, *shares)
        share, sampling = settings.training.variation or 0, settings.tokenizer.sampling
        self.links, self.vary = links, Variety(data.tokenizer, share, sampling, settings.has_attention)
        self.portion_numbers = data.portion_numbers
        self.end_marks = np.array([end_marks[portion.direction.target] for portion in data.portions])
        word_lists = {direction: WordList(data, direction) for direction in data.directions}
        self.word_lists = [word_lists[portion.direction] for portion in data.portions]

        self.mono, self.first_mono_step = None, WARMUPS_BEFORE_MONOLINGUAL * settings.training.warmup_steps
        if data.mono:
            ones = np.ones(len(data.mono), np.float32)
            self.mono = Epochs(Prepared(data.tokenizer, data.mono, data.valid, ones), settings, *shares)
            self.mono.variations.pop("source", None)
            own, theirs = self.steps_per_epoch, self.mono.steps_per_epoch
            self.mono_share = min(MOST_MONOLINGUAL, theirs / (own + theirs))
            self.steps_for_all_text = round(own / (1 - self.mono_share))

    def batches(self, first_step: int = 0) -> Iterator[Batch]:
        if not self.mono:
            yield from super().batches(first_step)
            return
        done = self.monolingual_steps(first_step)
        pairs = super().batches(first_step - done)
        lines = (batch._replace(is_monolingual=True) for batch in self.mono.batches(done))
        for step in count(first_step):
            is_monolingual = self.monolingual_steps(step + 1) > self.monolingual_steps(step)
            yield from islice(lines if is_monolingual else pairs, len(self.mine))

    def monolingual_steps(self, steps: int) -> int:
        """How many of the first `steps` updates are of monolingual text."""
        return int(self.mono_share * max(0, steps - self.first_mono_step)) if self.mono else 0

    def _batches_of(self, update: list[Rows], step: int) -> Iterator[Batch]:
        batches = self._varied(update, step, self.links) if self.links else super()._batches_of(update, step)
        for number, batch in zip(self.mine, batches, strict=True):
            marks = torch.from_numpy(self.end_marks[self.portion_numbers[update[number]]])
            yield batch._replace(source=torch.where(batch.source == END, marks[:, None], batch.source))

    def _varied(self, update: list[Rows], step: int, links: PieceLinks) -> Iterator[Batch]:
        # Before any variation, so that no process has to draw the others' batches.
        mean_pieces = float(
            self.data.train.encoded.lengths["target"][np.concatenate(update)].sum() / len(update)
        )
        for number in self.mine:
            rows, random = update[number], np.random.default_rng([self.seed, 1, step, number])
            pairs = [
                self.word_lists[portion].put_into(pair, random)
                for portion, pair in zip(self.portion_numbers[rows].tolist(), links.pairs(rows), strict=True)
            ]
            pairs = self.vary(pairs, random)
            source, target = (torch.from_numpy(padded([pair[side] for pair in pairs])) for side in (0, 1))
            yield Batch(source, target, mean_pieces, torch.from_numpy(guidance_mask(pairs)))
