"""What a translation model learns from: its corpora, word lists and old pairs, each in its direction."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from nmt.data.corpus_cache import Texts, cached_texts
from nmt.data.fair_samples import OLD_FOR_EACH_NEW, rehearsed_rows
from nmt.errors import NmtError
from nmt.formats.corpus import Corpus
from nmt.settings.definition import CorpusSettings, DataSettings
from nmt.values.language_pair import Direction

TEMPERATURE = 2  # an epoch shows the directions in proportion to this root of their sizes


class Portion(NamedTuple):
    direction: Direction
    texts: Texts
    weight: float  # how often an epoch shows each pair
    kind: Literal["pairs", "words", "old", "related"] = "pairs"
    is_reverse: bool = False  # of another portion

    @property
    def shown(self) -> float:
        return self.weight * len(self.texts)

    @property
    def reverse(self) -> "Portion":
        return self._replace(direction=self.direction.reverse, texts=self.texts.swapped(), is_reverse=True)


def portions_of(data: DataSettings, related: Sequence[Portion] = ()) -> list[Portion]:
    """Those of one direction stand together, and the main direction's come first."""
    portions = _read(data.train, data)
    portions += _rehearsed(portions, data)
    portions += [one._replace(kind="words") for one in _read(data.words, data)]
    portions += related
    portions += [one.reverse for one in portions if data.learns_reverse_of(one.direction)]
    taught = dict.fromkeys(one.direction for one in portions if one.kind == "pairs")
    if data.direction not in taught:
        raise NmtError(
            f"-s and -t name {data.direction}, but the corpora are for {', '.join(map(str, taught))}. "
            "Name one of those, which validation then follows."
        )
    order = [data.direction, *(one.direction for one in portions)]
    portions.sort(key=lambda one: order.index(one.direction))
    return portions if data.rehearsal else _sampled_up(portions)


def texts_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Texts]:
    """Each corpus is read in its own direction."""
    found = dict[CorpusSettings, Texts]()
    for direction in dict.fromkeys(map(data.direction_of, corpora)):
        own = [one for one in corpora if data.direction_of(one) == direction]
        locations = [Corpus(one.location, one.columns, one.encoding) for one in own]
        found.update(zip(own, cached_texts(locations, *direction), strict=True))
    return [found[corpus] for corpus in corpora]


def _read(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Portion]:
    return [
        Portion(data.direction_of(corpus), texts, corpus.weight)
        for corpus, texts in zip(corpora, texts_of(corpora, data), strict=True)
    ]


def _rehearsed(new: list[Portion], data: DataSettings) -> list[Portion]:
    """Their weight is below 1 as a rule, so that each epoch draws other old pairs."""
    corpora, corrections = _read(data.rehearsal or (), data), Texts.joined([one.texts for one in new])
    chosen = {}
    for direction in dict.fromkeys(one.direction for one in corpora):
        old = Texts.joined([one.texts for one in corpora if one.direction == direction])
        chosen[direction] = old.select(rehearsed_rows(old, corrections))
    weight = OLD_FOR_EACH_NEW * sum(one.shown for one in new) / max(1, sum(map(len, chosen.values())))
    return [Portion(direction, texts, weight, "old") for direction, texts in chosen.items()]


def _sampled_up(portions: list[Portion]) -> list[Portion]:
    """A large direction would otherwise drown a small one (Arivazhagan et al. 2019)."""
    sizes = Counter[Direction]()
    for one in portions:
        sizes[one.direction] += len(one.texts)
    factors = {key: (max(sizes.values()) / size) ** (1 - 1 / TEMPERATURE) for key, size in sizes.items()}
    return [one._replace(weight=one.weight * factors[one.direction]) for one in portions]
