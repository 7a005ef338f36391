"""What each update learns from, when there is monolingual text or a related language besides the pairs.

The mixture changes as the budget is spent. The reverse direction must be learnt before it can
back-translate, and a model ends up writing like the text that it saw last.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import Literal

from nmt.corpora.mixture import Component
from nmt.settings.definition import Settings
from nmt.training.back_translation import MonolingualEpochs
from nmt.training.epochs import Batch, Epochs
from nmt.training.translation_epochs import TranslationEpochs

Stream = Literal["pairs", "own", "reverse", "mono"]

# From each share of the budget on, each stream's share of the updates. The rest go to "pairs".
STAGES: dict[float, dict[Stream, float]] = {
    0.0: {"reverse": 0.5},
    0.3: {"reverse": 0.12, "mono": 0.5, "own": 0.15},
    0.85: {"mono": 0.2, "own": 0.5},
}
GOLDEN_RATIO = (5**0.5 - 1) / 2  # the fractions of its multiples are spread evenly, in any stretch


class Curriculum(Epochs):
    """Its streams are all the pairs, those not of a related language, their reverses, and the lines."""

    def __init__(
        self, whole: TranslationEpochs, settings: Settings, progress_at: Callable[[int], float], *shares: int
    ) -> None:
        super().__init__(data := whole.data, settings, *shares)
        self.progress_at = progress_at

        def is_wanted(component: Component) -> bool:
            return settings.data.both_directions or not component.is_reverse

        self.streams: dict[Stream, Epochs] = {"pairs": whole.only(is_wanted)}
        self.limits: dict[Stream, float] = {}
        if settings.data.related:
            self.streams["own"] = whole.only(lambda one: is_wanted(one) and one.kind != "related")
        if data.mono:
            self.streams["mono"] = lines = MonolingualEpochs(data, data.mono, settings, *shares)
            self.limits["mono"] = lines.steps_per_epoch / (lines.steps_per_epoch + self.steps_per_epoch)
            self.steps_for_all_text += min(lines.steps_per_epoch, 2 * self.steps_per_epoch)
            if not settings.data.both_directions:
                self.streams["reverse"] = whole.only(lambda one: one.is_reverse)

    def batches(self, first_step: int = 0) -> Iterator[Batch]:
        done = Counter(map(self.stream_at, range(first_step)))
        streams = {name: epochs.batches(done[name]) for name, epochs in self.streams.items()}
        for name in map(self.stream_at, count(first_step)):
            yield from islice(streams[name], len(self.mine))

    def stream_at(self, step: int) -> Stream:
        progress, place = self.progress_at(step), step * GOLDEN_RATIO % 1
        for name, share in STAGES[max(start for start in STAGES if start <= progress)].items():
            if name in self.streams and (place := place - min(share, self.limits.get(name, 1))) < 0:
                return name
        return "pairs"
