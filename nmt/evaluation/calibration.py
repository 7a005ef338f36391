"""Fitting the weights with which a translation's signs add up to its expected chrF."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import CHRF

from nmt.store.folder import StoredModel
from nmt.translation.confidence import Signs, signs_of
from nmt.translation.translated_unit import TranslatedUnit

FEWEST_LINES = 50
RIDGE = 5.0  # in lines: it keeps a sign that hardly varies from getting a wild weight
LEAST_SPREAD = 0.02


def fit_calibration(
    model: StoredModel, translations: Sequence[TranslatedUnit], references: Sequence[str]
) -> dict[str, float] | None:
    """By ridge regression. None if there are too few lines to learn from."""
    metric, signs, scores = CHRF(), [], []
    for one, reference in zip(translations, references, strict=True):
        if one.sentences:
            signs.append(signs_of(one.sentences, model)[:-1])
            scores.append(metric.sentence_score(one.text, [reference]).score / 100)
    if len(scores) < FEWEST_LINES:
        return None
    mean, spread = np.mean(signs, axis=0), np.std(signs, axis=0).clip(min=LEAST_SPREAD)
    centred = (signs - mean) / spread
    weights = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(len(mean)), centred.T @ scores) / spread
    values = [*weights, np.mean(scores) - weights @ mean]
    return {name: round(float(value), 5) for name, value in zip(Signs._fields, values, strict=True)}
