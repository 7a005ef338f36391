from pathlib import Path

import numpy as np
import pytest

from nmt.corpora.readers.corpus import Corpus, read_pairs
from tests.toy import toy_pairs, write_corpus

PAIRS = toy_pairs(400)


@pytest.fixture(autouse=True)
def two_word_models(monkeypatch):
    monkeypatch.setattr("nmt.corpora.cleaning.mismatches.MOST_FOLDS", 2)


def dropped_from(folder):
    header, *rows = (line.split("\t") for line in (folder / "dropped.txt").read_text("utf-8").splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def pairs_of(location):
    return [
        (source.strip(), target.strip()) for source, target in read_pairs(Corpus(str(location)), "en", "de")
    ]


def test_each_bad_pair_is_set_aside_with_its_line_and_reason(command, tmp_path):
    bad = {
        3: ("empty", PAIRS[0][0], ""),
        20: ("empty", PAIRS[1][0], "???"),
        50: ("untranslated", PAIRS[2][0], PAIRS[2][0].upper()),
        90: ("swapped", *PAIRS[3][::-1]),
        120: ("wrong script", PAIRS[4][0], "=Король находит красный мяч."),
    }
    for line in range(130, 400, 10):
        bad[line] = ("misaligned", *(pair[side] for side, pair in enumerate(toy_pairs(2, seed=line))))
    bad[400] = bad[410] = bad[130]  # a repeat does not vouch for it
    pairs = [*PAIRS, ("`os.path`", "`os.path`"), ("\u200b", "\u200b")]
    for line, (_, *pair) in sorted(bad.items()):
        pairs.insert(line - 1, tuple(pair))
    corpus, out = write_corpus(tmp_path / "corpus", pairs), tmp_path / "clean"
    before = Path(f"{corpus}.de").read_bytes()

    result = command("clean", corpus, "-s", "en", "-t", "de", "--out", out, "--threads", 2)
    assert result.status == 0 and f"{len(pairs) - len(bad)} kept" in result.out
    assert {int(row["line"]): row["reason"] for row in dropped_from(out)} == {n: bad[n][0] for n in bad}
    assert "\t =Король" in (out / "dropped.txt").read_text("utf-8")
    assert sorted(pairs_of(out / "train") + pairs_of(out / "dropped.txt")) == sorted(pairs)
    assert Path(f"{corpus}.de").read_bytes() == before


def test_a_sound_corpus_stays_whole_and_its_files_name_its_languages(command, tmp_path):
    assert command("clean", write_corpus(tmp_path / "corpus", PAIRS), "--out", tmp_path / "clean").status == 0
    assert pairs_of(tmp_path / "clean" / "train") == PAIRS and not dropped_from(tmp_path / "clean")


def test_a_shifted_stretch_goes_with_a_warning(command, tmp_path):
    pairs = PAIRS[:300] + [(PAIRS[n][0], PAIRS[n + 1][1]) for n in range(300, 399)]
    result = command("clean", write_corpus(tmp_path / "corpus", pairs), "--out", tmp_path)
    assert "shifted from about line 301" in result.err and pairs_of(tmp_path / "train") == PAIRS[:300]


def test_it_does_not_guess_where_nothing_matches(command, tmp_path):
    order = np.random.default_rng(0).permutation(len(PAIRS))
    pairs = [(source, PAIRS[other][1]) for (source, _), other in zip(PAIRS, order, strict=True)]
    result = command("clean", write_corpus(tmp_path / "corpus", pairs), "--out", tmp_path)
    assert "little better than chance" in result.err and pairs_of(tmp_path / "train") == pairs


@pytest.mark.parametrize(
    ("name", "pairs", "advice"),
    [
        ("train", PAIRS, "already exists"),
        ("corpus", [(source, source) for source, _ in PAIRS], "most are untranslated"),
    ],
)
def test_a_refusal_writes_nothing(command, tmp_path, name, pairs, advice):
    result = command("clean", write_corpus(tmp_path / name, pairs), "--out", tmp_path)
    assert result.status == 2 and advice in result.err
    assert len(list(tmp_path.iterdir())) == 2 and pairs_of(tmp_path / name) == pairs
