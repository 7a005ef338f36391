from dataclasses import replace

import numpy as np
import pytest

from nmt.plots.entry import AttentionEntry


def test_confidence_is_the_geometric_mean(inspection_of):
    inspection = replace(inspection_of("A dog", "Hund"), probabilities=np.array([0.25, 1], np.float32))
    assert AttentionEntry(inspection).confidence == pytest.approx(0.5)


def test_a_word_without_a_link_is_uncovered(entry):
    assert (entry.uncovered_words, entry.uncovered_share) == ([3], 0.25)


def test_without_links_a_word_that_only_the_end_marker_attends_to_is_uncovered(inspection_of):
    attention = np.array([[0.1, 0.9, 0], [1, 0, 0]], np.float32)
    entry = AttentionEntry(replace(inspection_of("A dog", "Hund"), attention=attention))
    assert (entry.uncovered_words, entry.uncovered_share) == ([0], 0.5)


def test_an_empty_translation_covers_nothing(inspection_of):
    assert AttentionEntry(inspection_of("A dog", "")).uncovered_share == 1
