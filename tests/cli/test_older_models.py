"""The commands on a folder of format 1. All their other tests use format 2."""

import json
from pathlib import Path

import pytest

from tests.toy import write_corpus

MODEL = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def pairs():
    expected = json.loads((MODEL / "expected.json").read_text(encoding="utf-8"))
    return [(source, text) for source, (text, _) in expected.items()]


def test_it_translates_and_is_scored(command, pairs, tmp_path):
    corpus = write_corpus(tmp_path / "test", pairs)
    assert command("translate", MODEL, f"{corpus}.en").out.splitlines() == [text for _, text in pairs]
    scores = json.loads(command("evaluate", MODEL, "--test", corpus, "--json").out)
    assert scores["BLEU"]["score"] == pytest.approx(100)
    per_piece = command("score", MODEL, "--pairs", corpus, "--per-piece").out.split()
    assert list(map(float, per_piece)) == pytest.approx([-0.115] * len(pairs), abs=0.005)


def test_it_aligns_and_is_drawn(command, pairs, tmp_path):
    corpus = write_corpus(tmp_path / "test", pairs[:1])
    links = command("align", MODEL, "--pairs", corpus).out
    assert links.strip() == (MODEL / "expected.links").read_text().strip()
    assert command("plot", MODEL, "--input", f"{corpus}.en", "-o", tmp_path / "a.html").status == 0
    assert "versteckt" in (tmp_path / "a.html").read_text(encoding="utf-8")
