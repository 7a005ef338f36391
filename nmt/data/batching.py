"""Sentences of similar length, grouped into batches of bounded size."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from nmt.special_pieces import PAD


def batches_by_length(
    lengths: ArrayLike, most_pieces: int, most_sentences: int | None = None
) -> list[NDArray[np.int64]]:
    """Positions in `lengths`, longest first. Padding counts, and a sentence past the bound goes alone."""
    sizes = np.asarray(lengths, np.int64)
    order = np.argsort(-sizes, kind="stable")
    batches, start = [], 0
    while start < len(order):
        count = max(1, min(most_pieces // int(sizes[order[start]]), most_sentences or len(order)))
        batches.append(order[start : start + count])
        start += count
    return batches


def padded(sentences: Sequence[Sequence[int]] | Sequence[NDArray[np.int32]]) -> Tensor:
    """[B, S]"""
    rows = np.full((len(sentences), max(map(len, sentences))), PAD, np.int64)
    for index in range(len(sentences)):
        rows[index, : len(sentences[index])] = sentences[index]
    return torch.from_numpy(rows)
