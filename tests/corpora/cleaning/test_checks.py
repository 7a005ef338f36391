import json

import numpy as np
import pytest

import nmt
from nmt.corpora.cleaning.checks import GivenCorpus, placed_pairs, warn_of_faults
from nmt.corpora.cleaning.stray_text import in_stray_script
from nmt.corpora.cleaning.swaps import swapped_pairs
from nmt.corpora.corpus_cache import cached_texts
from nmt.corpora.readers.corpus import Corpus
from nmt.text.tokenizer import normalize, raw_spans
from tests.toy import tiny_settings, toy_pairs, write_corpus

PAIRS = toy_pairs(400)
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
TURNED = [pair[::-1] for pair in PAIRS]


def given(location, *languages):
    corpus = Corpus(str(location))
    return GivenCorpus(corpus, languages, cached_texts([corpus], *languages)[0])


@pytest.fixture
def warnings_for(tmp_path, caplog):
    """Each corpus is its pairs and its two languages."""

    def check(*corpora):
        paths = [tmp_path / f"{number}.tsv" for number in range(len(corpora))]
        for path, (pairs, *_) in zip(paths, corpora, strict=True):
            path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
        warn_of_faults([given(path, *rest) for path, (_, *rest) in zip(paths, corpora, strict=True)])
        return [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]

    return check


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        (TARGETS[1:], "line 1 to the end: the German stands 1 line before its English"),
        (TARGETS[:200] + TARGETS[203:], "line 201 to the end: the German stands 3 lines before"),
        ([*TARGETS[:99], "", *TARGETS[99:]], "line 101 to the end: the German stands 1 line after"),
        ([*TARGETS[:150], "Ja.", *TARGETS[150:250], *TARGETS[251:]], "line 151 to line 25"),
    ],
)
def test_a_shift_is_named_with_its_line(warnings_for, monkeypatch, targets, expected):
    monkeypatch.setattr("nmt.corpora.cleaning.shifts.BLOCK_PAIRS", 170)
    [warning] = warnings_for((zip(SOURCES, targets, strict=False), "en", "de"))
    assert expected in warning


@pytest.mark.parametrize(
    ("corpora", "expected"),
    [
        ([(TURNED, "en", "de")], "the source looks like German"),
        ([([(f"Ꮎ {n} ᎠᏍᎦᏯ ᎤᏁᏨᎩ", one) for n, one in enumerate(SOURCES)], "en", "xx")], "seem swapped"),
        ([(PAIRS[:300], "xx", "yy"), (TURNED[300:], "xx", "yy")], "what one has as xx, the other has as yy"),
        ([(PAIRS[:300], "xx", "yy"), (PAIRS[300:], "yy", "xx")], "what one has as yy, the other has as xx"),
        ([(PAIRS[:100] + TURNED[100:150] + PAIRS[150:], "xx", "yy")], "from line 101 to line 150"),
        ([(TURNED[:300] + PAIRS[300:], "en", "de")], "from line 1 to line 300"),
        ([([(one, one) for one in SOURCES], "en", "de")], "tsv has the same text on both sides"),
        ([(PAIRS[:300] + [(one, one) for one in SOURCES[300:]], "en", "de")], "About 25% of"),
    ],
)
def test_swapped_and_equal_sides(warnings_for, corpora, expected):
    [warning] = warnings_for(*corpora)
    assert expected in warning


@pytest.mark.parametrize("seed", range(3))
def test_rare_words_do_not_vouch_for_the_swapped_pairs_that_hold_them(seed):
    """Of each six pairs that share their rare words, most may be swapped by chance."""
    random = np.random.default_rng(seed)
    rare = [["".join(random.choice(list("abcdefghijklmnop"), 8)) for _ in range(8)] for _ in range(60)]
    pairs = [(f"the {' '.join(own[:4])}", f"die {' '.join(own[4:])}") for own in rare * 6] + PAIRS
    is_swapped = random.random(len(pairs)) < 0.35
    given = [pair[::-1] if swapped else pair for pair, swapped in zip(pairs, is_swapped, strict=True)]
    found = swapped_pairs(tuple(zip(*given, strict=True)), ("xx", "yy"))
    assert not found[~is_swapped].any() and found[is_swapped].mean() > 0.8


def test_sound_corpora_get_no_warning(warnings_for):
    names = [(f"``item_{n}`` Ada Lovelace",) * 2 for n in range(100)]
    named = [(f"{source} Ada Lovelace", f"{target} Ada Lovelace") for source, target in PAIRS]
    assert not warnings_for(
        (named + names, "en", "de"),
        (TURNED, "de", "en"),
        ([(one, one) for one in SOURCES], "en-US", "en-GB"),
        (PAIRS[:1] * 100, "en", "de"),
        ([(str(n), f"{n}.") for n in range(100)], "en", "fr"),
    )


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [("python-docs/valid", "en", "es"), ("kyoto/dev", "ja", "en"), ("tatoeba/kor.txt", "en", "ko")],
)
def test_real_corpora_get_no_warning(shared_data, caplog, name, source, target):
    warn_of_faults([given(shared_data / name, source, target)])
    assert "WARNING" not in caplog.text


def test_training_checks_its_validation_corpus_too(toy_corpus, tmp_path, caplog):
    valid = write_corpus(tmp_path / "valid", TURNED)
    nmt.TranslationData(tiny_settings(toy_corpus, {"data.valid": valid}))
    assert caplog.text.count("WARNING") == 1 and f"The sides of {valid} seem swapped" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.csv", 'Title\nen,de\n"one\ntwo",eins\n\nthree,drei\n', [3, 6]),
        ("a.jsonl", f"\n{json.dumps({'en': 'one', 'de': 'eins'})}\n", [2]),
        (
            "a.po",
            '#, fuzzy\nmsgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr "d"\n\nmsgid "e"\nmsgstr "f"\n',
            [5, 8],
        ),
        (
            "a.tmx",
            '<tmx>\n\n<tu><tuv lang="en"><seg>a</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu></tmx>',
            [3],
        ),
        ("a.xlf", "<xliff>\n<trans-unit><source>a</source><target>b</target></trans-unit></xliff>", [2]),
    ],
)
def test_a_place_is_a_line_of_the_users_file(tmp_path, name, text, lines):
    (tmp_path / name).write_text(text, "utf-8")
    places = [str(pair.place) for pair in placed_pairs(Corpus(str(tmp_path)), ("en", "de"))]
    assert places == [f"line {line} of {name}" for line in lines]


def test_a_huge_line_is_judged_by_its_start():
    """Looking each of its words up in the other side would take minutes."""
    line = "Король " * 300 + "König " * 100_000
    assert in_stray_script([*TARGETS, line], [*SOURCES, "king " * 100_000]).nonzero()[0].tolist() == [400]


def test_an_endless_run_of_accents_is_broken_up():
    text = "a" + "\u0301\u0316" * 2000
    assert max(map(len, normalize(text).split("\u034f"))) <= 1001
    assert len(raw_spans(text)) == len(normalize(text))
