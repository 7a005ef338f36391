from dataclasses import replace

import numpy as np
import pytest

from nmt.base.links import GoldLinks, Link, WordAlignment
from nmt.base.pieces import END_LABEL, Pieces
from nmt.base.results import Inspection
from nmt.plots.entry import AttentionEntry
from nmt.plots.report import save_report
from nmt.text.words import word_spans
from nmt.translation.inspection import _side_by_side
from tests.plots.browsing import tab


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


@pytest.fixture
def entry():
    """A pair with a word in several pieces, a word without a link, and both kinds of gold link."""
    inspection = make_inspection("A snow|man melts here", "Ein Schnee|mann schmilzt")
    source, target = inspection.source.text, inspection.target.text
    links = [Link(0, 0, 0.9), Link(1, 1, 0.75), Link(2, 2, 0.6)]
    alignment = WordAlignment(source, target, word_spans(source), word_spans(target), links)
    gold = GoldLinks(sure=frozenset({(1, 1)}), possible=frozenset({(1, 1), (3, 2)}))
    return AttentionEntry(inspection, alignment, gold, number=7)


@pytest.fixture
def paragraph():
    """Two sentences, with an emoji and a tag that the model never saw."""
    source, target = "Dogs 🐕 run. <b>Cats</b> too.", "Hunde 🐕 rennen. Katzen auch."

    def placed(pieces, line, start):
        spans = []
        for label in pieces.labels[:-1]:
            start = line.index(label, start) + len(label)
            spans.append((start - len(label), start))
        return replace(pieces, text=line, spans=[*spans, (start, start)])

    runs = [
        replace(run, source=placed(run.source, source, start), target=placed(run.target, target, start))
        for run, start in [
            (make_inspection("Dogs run|.", "Hunde rennen|."), 0),
            (make_inspection("Cats too|.", "Katzen auch|."), 15),
        ]
    ]
    sides = [run.source for run in runs], [run.target for run in runs]
    return _side_by_side(runs, *([span for one in side for span in one.spans[:-1]] for side in sides))


@pytest.fixture
def page(browser, request):
    """A page that must neither fail nor fetch anything. A test's parameter may make it a phone's."""
    faults = []
    with tab(
        browser,
        getattr(request, "param", {}),
        pageerror=lambda error: faults.append(error),
        console=lambda message: faults.append(message.text),
        request=lambda request: request.is_navigation_request() or faults.append(request.url),
    ) as page:
        page.context.set_offline(True)
        yield page
    assert not faults


@pytest.fixture
def open_report(page, tmp_path):
    def open_report(entries, title="A report", show="attention", unit="words", left_out=()):
        save_report(entries, tmp_path / "report.html", title, show, unit, left_out)
        page.goto((tmp_path / "report.html").as_uri())

    return open_report
