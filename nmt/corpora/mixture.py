"""What a translation model learns from: its corpora, word lists and old pairs, each in its direction."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.base.arrays import Indices
from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.corpora.cleaning.swaps import runs_against
from nmt.corpora.corpus_cache import Texts, cached_texts
from nmt.corpora.readers.corpus import Corpus
from nmt.settings.definition import CorpusSettings, DataSettings

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000
MOST_REHEARSED = 25_000
OLD_FOR_EACH_NEW = 3
TEMPERATURE = 2  # an epoch shows the directions in proportion to this root of their sizes


class Component(NamedTuple):
    direction: Direction
    texts: Texts
    weight: float  # how often an epoch shows each pair
    kind: Literal["pairs", "words", "old", "related"] = "pairs"
    is_reverse: bool = False  # of another component
    is_turned: bool = False  # a word list whose file has the target language first

    @property
    def is_original(self) -> bool:
        """Reverses and word lists add no sentences."""
        return not self.is_reverse and self.kind != "words"

    @property
    def reverse(self) -> "Component":
        return self._replace(direction=self.direction.reverse, texts=self.texts.swapped(), is_reverse=True)


def mixture_of(data: DataSettings, related: Sequence[Component] = ()) -> list[Component]:
    """The components of one direction stand together, and the main direction's come first."""
    pairs = _read(data.train, data)
    pairs += _rehearsed(pairs, data)
    mixture = [*pairs, *(_word_list(one, pairs) for one in _read(data.words, data)), *related]
    mixture += [one.reverse for one in mixture if data.learns_reverse_of(one.direction)]
    taught = dict.fromkeys(one.direction for one in mixture if one.kind == "pairs")
    if data.direction not in taught:
        raise NmtError(
            f"-s and -t name {data.direction}, but the corpora are for {', '.join(map(str, taught))}. "
            "Name one of those, which validation then follows."
        )
    order = [data.direction, *(one.direction for one in mixture)]
    return _sampled_up(sorted(mixture, key=lambda one: order.index(one.direction)))


def digest_of(mixture: Sequence[Component]) -> str:
    """Of the pairs as their files have them."""
    return Texts.joined([one.texts.swapped() if one.is_turned else one.texts for one in mixture]).digest


def corpus_of(settings: CorpusSettings) -> Corpus:
    return Corpus(settings.location, settings.columns, settings.encoding)


def texts_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Texts]:
    """Each corpus is read in its own direction."""
    found = dict[CorpusSettings, Texts]()
    for direction in dict.fromkeys(map(data.direction_of, corpora)):
        own = [one for one in corpora if data.direction_of(one) == direction]
        locations = list(map(corpus_of, own))
        found.update(zip(own, cached_texts(locations, *direction), strict=True))
    return [found[corpus] for corpus in corpora]


def held_out_rows(hashes: NDArray[np.uint64]) -> Indices:
    """A row for each of the smallest hashes, which is a fair sample. None if all sources are the same."""
    sources, first_rows = np.unique(hashes, return_index=True)
    count = max(1, min(MOST_HELD_OUT, round(HELD_OUT_SHARE * len(sources))))
    return first_rows[: count if len(sources) > 1 else 0]


def _read(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Component]:
    return [
        Component(data.direction_of(corpus), texts, corpus.weight)
        for corpus, texts in zip(corpora, texts_of(corpora, data), strict=True)
    ]


def _word_list(words: Component, pairs: list[Component]) -> Component:
    """A table without a header does not say which language is first, but the sentences show it."""
    words = words._replace(kind="words")
    sentences = [one.texts for one in pairs if one.direction == words.direction]
    sentences += [one.texts.swapped() for one in pairs if one.direction == words.direction.reverse]
    if any(sentences) and words.texts and runs_against(words.texts, Texts.joined(sentences)):
        return words._replace(texts=words.texts.swapped(), is_turned=True)
    return words


def _rehearsed(new: list[Component], data: DataSettings) -> list[Component]:
    """Their weight is below 1 as a rule, so that each epoch draws other old pairs."""
    corpora, shown = _read(data.rehearsal or (), data), sum(one.weight * len(one.texts) for one in new)
    corrected = Texts.joined([one.texts for one in new]).hashes("source")
    chosen = {}
    for direction in dict.fromkeys(one.direction for one in corpora):
        old = Texts.joined([one.texts for one in corpora if one.direction == direction])
        hashes = old.hashes("source")  # the largest are taken, because the smallest were held out
        count = min(MOST_REHEARSED, int((1 - HELD_OUT_SHARE) * len(old)))
        rows = np.argsort(hashes, kind="stable")[::-1][:count]
        if data.is_correcting:
            rows = rows[~np.isin(hashes[rows], corrected)]
        chosen[direction] = old.select(rows)

    def weight(texts: Texts) -> float:
        if data.is_correcting:
            return OLD_FOR_EACH_NEW * shown / max(1, sum(map(len, chosen.values())))
        ratio = shown / len(texts)  # another direction is shown as much as the new pairs, or if small, less
        return min(ratio, ratio ** (1 - 1 / TEMPERATURE))

    return [Component(direction, texts, weight(texts), "old") for direction, texts in chosen.items() if texts]


def _sampled_up(mixture: list[Component]) -> list[Component]:
    """A large direction would otherwise drown a small one (Arivazhagan et al. 2019)."""
    sizes = Counter[Direction]()
    for one in mixture:
        sizes[one.direction] += len(one.texts) * (one.kind != "old")
    largest = max(sizes.values())
    factors = {direction: (largest / size) ** (1 - 1 / TEMPERATURE) for direction, size in (+sizes).items()}
    return [
        one if one.kind == "old" else one._replace(weight=one.weight * factors[one.direction])
        for one in mixture
    ]
