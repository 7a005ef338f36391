"""What a translation model learns from: its corpora, word lists and old pairs, each in its direction."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from nmt.base.arrays import Indices
from nmt.base.direction import Direction
from nmt.base.encodings import encoding_of
from nmt.base.errors import NmtError
from nmt.base.lines import read_blocks, read_lines
from nmt.corpora.corpus_cache import Texts, cached_pairs, cached_texts
from nmt.corpora.readers.corpus import BILINGUAL, Corpus, format_suffix
from nmt.settings.definition import CorpusSettings, DataSettings, TextSettings

# The pairs that a corpus keeps back for validation, and the old ones that fine-tuning shows again.
#
# Both are chosen by their sources' hashes, which makes them fair samples, and keeps the two apart.

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000
MOST_REHEARSED = 25_000
OLD_FOR_EACH_NEW = 3


def held_out_rows(hashes: NDArray[np.uint64]) -> Indices:
    """One row for each of the smallest hashes. There is none if all the sources are the same."""
    sources, first_rows = np.unique(hashes, return_index=True)
    count = max(1, min(MOST_HELD_OUT, round(HELD_OUT_SHARE * len(sources))))
    return first_rows[: count if len(sources) > 1 else 0]


def rehearsed_rows(old: Texts, new: Texts) -> Indices:
    """Those with the largest hashes. One with a new pair's source is being corrected, and is left out."""
    hashes = old.hashes("source")
    count = min(MOST_REHEARSED, int((1 - HELD_OUT_SHARE) * len(hashes)))
    rows = np.argsort(hashes, kind="stable")[::-1][:count]
    return rows[~np.isin(hashes[rows], new.hashes("source"))]


TEMPERATURE = 2  # an epoch shows the directions in proportion to this root of their sizes


class Component(NamedTuple):
    direction: Direction
    texts: Texts
    weight: float  # how often an epoch shows each pair
    kind: Literal["pairs", "words", "old", "related"] = "pairs"
    is_reverse: bool = False  # of another component

    @property
    def shown(self) -> float:
        return self.weight * len(self.texts)

    @property
    def reverse(self) -> "Component":
        return self._replace(direction=self.direction.reverse, texts=self.texts.swapped(), is_reverse=True)


def mixture_of(data: DataSettings, related: Sequence[Component] = ()) -> list[Component]:
    """Those of one direction stand together, and the main direction's come first."""
    mixture = _read(data.train, data)
    mixture += _rehearsed(mixture, data)
    mixture += [one._replace(kind="words") for one in _read(data.words, data)]
    mixture += related
    mixture += [one.reverse for one in mixture if data.learns_reverse_of(one.direction)]
    taught = dict.fromkeys(one.direction for one in mixture if one.kind == "pairs")
    if data.direction not in taught:
        raise NmtError(
            f"-s and -t name {data.direction}, but the corpora are for {', '.join(map(str, taught))}. "
            "Name one of those, which validation then follows."
        )
    order = [data.direction, *(one.direction for one in mixture)]
    mixture.sort(key=lambda one: order.index(one.direction))
    return mixture if data.rehearsal else _sampled_up(mixture)


def texts_of(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Texts]:
    """Each corpus is read in its own direction."""
    found = dict[CorpusSettings, Texts]()
    for direction in dict.fromkeys(map(data.direction_of, corpora)):
        own = [one for one in corpora if data.direction_of(one) == direction]
        locations = [Corpus(one.location, one.columns, one.encoding) for one in own]
        found.update(zip(own, cached_texts(locations, *direction), strict=True))
    return [found[corpus] for corpus in corpora]


def _read(corpora: Sequence[CorpusSettings], data: DataSettings) -> list[Component]:
    return [
        Component(data.direction_of(corpus), texts, corpus.weight)
        for corpus, texts in zip(corpora, texts_of(corpora, data), strict=True)
    ]


def _rehearsed(new: list[Component], data: DataSettings) -> list[Component]:
    """Their weight is below 1 as a rule, so that each epoch draws other old pairs."""
    corpora, corrections = _read(data.rehearsal or (), data), Texts.joined([one.texts for one in new])
    chosen = {}
    for direction in dict.fromkeys(one.direction for one in corpora):
        old = Texts.joined([one.texts for one in corpora if one.direction == direction])
        chosen[direction] = old.select(rehearsed_rows(old, corrections))
    weight = OLD_FOR_EACH_NEW * sum(one.shown for one in new) / max(1, sum(map(len, chosen.values())))
    return [Component(direction, texts, weight, "old") for direction, texts in chosen.items()]


def _sampled_up(mixture: list[Component]) -> list[Component]:
    """A large direction would otherwise drown a small one (Arivazhagan et al. 2019)."""
    sizes = Counter[Direction]()
    for one in mixture:
        sizes[one.direction] += len(one.texts)
    factors = {key: (max(sizes.values()) / size) ** (1 - 1 / TEMPERATURE) for key, size in sizes.items()}
    return [one._replace(weight=one.weight * factors[one.direction]) for one in mixture]


# Text in one language. It is held as pairs with two equal sides, so that it is read like any corpus.


def monolingual_texts(file: TextSettings) -> Texts:
    path, digest = Path(file.location).expanduser(), hashlib.sha256()
    if format_suffix(path) in BILINGUAL or not path.is_file():
        raise NmtError(
            f"--mono {path} is no plain text file. Give one with a sentence or a paragraph on each line."
        )
    for block in read_blocks(path, None):
        digest.update(block)
    key = "one language", digest.digest(), encoding_of(path, file.encoding)
    texts = cached_pairs(key, lambda _: ((line, line) for line in read_lines(path, file.encoding)))
    if not texts:
        raise NmtError(f"{path} holds no text. Give --mono another file.")
    return texts


def has_letters_of(texts: Texts, others: Texts) -> np.ndarray:
    """Which targets are among the others', whatever their case, spaces and marks."""
    ours, theirs = (
        pc.replace_substring_regex(pc.utf8_lower(one.table["target"]), r"\PL+", "") for one in (texts, others)
    )
    return pc.is_in(ours, theirs.combine_chunks()).to_numpy()
