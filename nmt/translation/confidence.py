"""How good a translation is likely to be: a weighted sum of a few signs, whose weights training fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt.store.folder import StoredModel
from nmt.text.casing import WORD
from nmt.translation.sentence import Sentence, attention_of

UNCALIBRATED = {"probability": 1.0}


class Signs(NamedTuple):
    """Of the sentences that the model wrote for one line."""

    probability: float  # the geometric mean over the pieces
    coverage: float  # the attention that a source piece got in all, up to 1
    scatter: float  # the entropy of a piece's attention, which is high where it has no clear link
    unseen: float  # the share of the source's words that training never had
    written: float  # the share of the text that is not copied from the source
    constant: float = 1.0


def confidence_of(sentences: Sequence[Sentence], model: StoredModel) -> float:
    """A sentence from the memory counts as its likeness, and a line that is only copied as certain."""
    reused = [one for one in sentences if one.source.reused]
    parts = [(one.source.match.likeness, one.size) for one in reused if one.source.match]
    if written := [one for one in sentences if not one.source.reused]:
        weights = model.calibration or UNCALIBRATED
        total = sum(weights.get(name, 0) * sign for name, sign in signs_of(written, model)._asdict().items())
        parts.append((min(1.0, max(0.0, total)), sum(one.size for one in written)))
    return sum(value * size for value, size in parts) / sum(size for _, size in parts) if parts else 1.0


def signs_of(sentences: Sequence[Sentence], model: StoredModel) -> Signs:
    pieces = sum(len(one.hypothesis.pieces) for one in sentences)
    matrices = [attention_of(one.source, one.hypothesis) for one in sentences]
    words = [word for one in sentences for word in WORD.findall(one.segment.text)]
    own, whole = sum(len(one.own_text) for one in sentences), sum(len(one.text) for one in sentences)
    return Signs(
        float(np.exp(sum(one.hypothesis.log_probability for one in sentences) / pieces)),
        float(np.concatenate([one.sum(axis=0) for one in matrices]).clip(max=1).mean()),
        -sum(float((one * np.log(one + 1e-9)).sum()) for one in matrices) / pieces,
        sum(not model.reader.words.usual(word) for word in words) / max(1, len(words)),
        min(1.0, own / max(1, whole)),
    )
