import numpy as np
import pytest

from nmt.results import END_LABEL, Inspection, Pieces


def _pieces(marked):
    """Pieces from a text with `|` between the pieces of a word."""
    text = marked.replace("|", "")
    labels = marked.replace("|", " ").split()
    spans, end = [], 0
    for label in labels:
        start = text.index(label, end)
        end = start + len(label)
        spans.append((start, end))
    return Pieces(text, list(range(len(labels) + 1)), [*labels, END_LABEL], [*spans, (len(text), len(text))])


def make_inspection(source, target, probability=0.8):
    """An inspection whose attention follows the diagonal, with seeded noise."""
    source, target = _pieces(source), _pieces(target)
    rows, columns = len(target.ids), len(source.ids)
    diagonal = np.linspace(0, columns - 1, rows)[:, None]
    noise = np.random.default_rng(0).normal(scale=0.3, size=(rows, columns))
    scores = (3 - 2.5 * np.abs(np.arange(columns) - diagonal) + noise).astype(np.float32)
    attention = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    return Inspection(source, target, attention, scores, np.full(rows, probability, np.float32))


@pytest.fixture(scope="session")
def inspection_of():
    return make_inspection
