"""What a model does as it writes a given target: its attention, scores and probabilities."""

import numpy as np

from nmt.decoding.batches import Decoding
from nmt.errors import NmtError
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.values.pieces import Pieces
from nmt.values.results import Inspection


def inspect_pair(decoding: Decoding, source: Pieces, target: Pieces) -> Inspection:
    check_length(len(source.ids), "source")
    check_length(len(target.ids), "target")
    [reading] = decoding.read([source.ids], [target.ids])
    assert reading
    probabilities, guided = np.exp(reading.log_probabilities), decoding.model.is_guided
    return Inspection(source, target, reading.attention, reading.scores, probabilities, guided)


def check_length(pieces: int, side: str) -> None:
    if pieces < 2:
        raise NmtError(f"The {side} is blank. Give a sentence.")
    if pieces > LONGEST_SENTENCE:
        raise NmtError(
            f"The {side} has {pieces:,} pieces, and the limit is {LONGEST_SENTENCE:,}. "
            "Give one sentence at a time."
        )
