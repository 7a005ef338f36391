"""How good a translation is likely to be: a weighted sum of a few signs, whose weights training fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.text.casing import WORD
from nmt.translation.linker import Linker
from nmt.translation.sentence import Sentence

UNCALIBRATED = {"probability": 1.0}


class Signs(NamedTuple):
    """Of the sentences that the model wrote for one line."""

    probability: float  # the geometric mean over the pieces
    coverage: float  # the attention that a source piece got in all, up to 1
    scatter: float  # the entropy of a piece's attention, which is high where it has no clear link
    unseen: float  # the share of the source's words that training never had
    written: float  # the share of the text that is not copied from the source
    constant: float = 1.0


def confidence_of(sentences: Sequence[Sentence], linker: Linker) -> float:
    """A sentence from the memory counts as its likeness, and a line that is only copied as certain."""
    parts = [(one.match.likeness, one.size) for one in sentences if one.match and one.is_reused]
    if written := [one for one in sentences if not one.is_reused]:
        weights = linker.model.calibration or UNCALIBRATED
        total = sum(weights.get(name, 0) * sign for name, sign in signs_of(written, linker)._asdict().items())
        parts.append((min(1.0, max(0.0, total)), sum(one.size for one in written)))
    return sum(value * size for value, size in parts) / sum(size for _, size in parts) if parts else 1.0


def signs_of(sentences: Sequence[Sentence], linker: Linker) -> Signs:
    weigh(sentences, linker)
    pieces = sum(len(one.hypothesis.pieces) for one in sentences)
    matrices = [one.attention for one in sentences]
    words = [word for one in sentences for word in WORD.findall(one.segment.text)]
    return Signs(
        float(np.exp(sum(one.hypothesis.log_probability or 0 for one in sentences) / pieces)),
        float(np.concatenate([one.sum(axis=0) for one in matrices]).clip(max=1).mean()),
        -sum(float((one * np.log(one + 1e-9)).sum()) for one in matrices) / pieces,
        sum(not linker.reader.words.usual(word) for word in words) / max(1, len(words)),
        min(
            1.0, sum(len(one.own_text) for one in sentences) / max(1, sum(len(one.text) for one in sentences))
        ),
    )


def weigh(sentences: Sequence[Sentence], linker: Linker) -> None:
    """A guided search does not know the model's own probability, so the model reads its result again."""
    waiting = [one for one in sentences if one.hypothesis.log_probability is None]
    if not waiting:
        return
    sources, targets = [one.source_ids for one in waiting], [one.hypothesis.pieces for one in waiting]
    for one, reading in zip(waiting, linker.decoding.read(sources, targets), strict=True):
        total = float(reading.log_probabilities.sum()) if reading else -np.inf
        one.hypothesis = one.hypothesis._replace(log_probability=total)
