"""BLEU for sources of each length."""

from collections.abc import Sequence

import numpy as np

from nmt.evaluation.translation_scores import TranslationScorer
from nmt.text.words import word_spans
from nmt.values.evaluation import LengthRange

WIDTHS = (2, 5, 10, 20, 50, 100, 200, 500)  # words
MOST_RANGES = 7
LONG_SHARE = 0.03  # the longest sources share the last range, because a few give a BLEU that means little


def bleu_by_length(
    scorer: TranslationScorer,
    sources: Sequence[str],
    systems: Sequence[Sequence[str]],
    references: Sequence[str],
) -> list[LengthRange]:
    """Ranges of one round width, but for the last. Empty ones are left out."""
    lengths = np.array([max(1, len(word_spans(source))) for source in sources])
    long = int(np.quantile(lengths, 1 - LONG_SHARE, method="lower"))
    width = next((width for width in WIDTHS if width * MOST_RANGES >= long), WIDTHS[-1])
    numbers, ranges = (lengths.clip(max=long) - 1) // width, []
    for number in np.unique(numbers).tolist():
        rows = np.flatnonzero(numbers == number).tolist()
        own = [references[row] for row in rows]
        bleu = [scorer.bleu([outputs[row] for row in rows], own) for outputs in systems]
        longest = max((number + 1) * width, int(lengths[rows].max()))
        ranges.append(LengthRange(number * width + 1, longest, len(rows), bleu))
    return ranges
