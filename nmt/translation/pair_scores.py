"""How probable a model finds given translations."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from nmt.data.batching import batches_by_length, padded
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.store.folder import StoredModel
from nmt.translation.inspection import teacher_forced
from nmt.values.pieces import PAD
from nmt.values.results import PairScore

CHUNK_PAIRS = 512  # these are sorted by length together
BATCH_PIECES = 2048


@torch.inference_mode()
def score_pairs(model: StoredModel, pairs: Sequence[tuple[str, str]]) -> list[PairScore]:
    """A pair that is too long for the model scores minus infinity, so that a filter drops it."""
    sources, targets = (model.tokenizer.encode(side) for side in zip(*pairs, strict=True))
    lengths = np.maximum(list(map(len, sources)), list(map(len, targets)))
    totals, usable = np.full(len(pairs), -math.inf), np.flatnonzero(lengths <= LONGEST_SENTENCE)
    for batch in batches_by_length(lengths[usable], BATCH_PIECES):
        rows, device = usable[batch], model.network.output_bias.device
        source, target = (padded([side[row] for row in rows]).to(device) for side in (sources, targets))
        _, log_probabilities = teacher_forced(model.networks, source, target)
        totals[rows] = (log_probabilities * (target != PAD)).sum(dim=1).cpu().numpy()
    return [PairScore(total, len(target)) for total, target in zip(totals.tolist(), targets, strict=True)]
