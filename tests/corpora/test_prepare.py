import unicodedata
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from nmt.base.errors import NmtError
from nmt.corpora import sentence_pairs
from nmt.training.epochs import Epochs
from nmt.training.start import Start
from nmt.training.summary import summarize
from nmt.training.translation_data import TranslationData
from tests.toy import prepare, tiny_settings, toy_pairs, write_corpus


def sources(subset):
    return subset.texts.select(subset.rows).side("source")


def test_held_out_sources_are_not_in_training(tmp_path):
    pairs = toy_pairs(100)
    data = prepare(
        tiny_settings(write_corpus(tmp_path / "c", pairs + [(en, f"{de} Ja.") for en, de in pairs]))
    )
    assert (len(data.train), len(data.valid)) == (190, 5)
    assert not set(sources(data.train)) & set(sources(data.valid))


def test_the_report_counts_what_was_dropped(tmp_path):
    pairs = toy_pairs(50)
    train = write_corpus(
        tmp_path / "train", [*pairs, pairs[0], ("", "Leer"), (" \t", "x"), ("a " * 300, "b")]
    )
    valid = write_corpus(tmp_path / "valid", [pairs[3], ("Something new.", "Etwas Neues.")])
    report = summarize(prepare(tiny_settings(train, {"data.valid": valid})))
    assert "54 read, 51 kept (2 empty, 1 longer than 200 pieces); 1 duplicates" in report
    assert "2 read, 2 kept; 1 with a source that is also in training" in report
    assert f"English: {pairs[17][0]}\n  German:  {pairs[17][1]}" in report


def test_the_cache_follows_the_content(tmp_path, monkeypatch):
    settings = tiny_settings(write_corpus(tmp_path / "c", toy_pairs(40, seed=5)))
    first = prepare(settings)
    with monkeypatch.context() as patch:
        for slow_step in (
            "corpora.corpus_cache.read_pairs",
            "corpora.prepare.train_tokenizer",
            "text.tokenizer.Tokenizer.encode",
        ):
            patch.setattr(f"nmt.{slow_step}", None)
        assert prepare(settings).tokenizer.model == first.tokenizer.model
    write_corpus(tmp_path / "c", toy_pairs(40, seed=6))
    assert sources(prepare(settings).train) != sources(first.train)


def test_a_corpus_gives_the_same_pieces_however_it_was_saved(tmp_path, monkeypatch):
    pairs = toy_pairs(60)
    table = tmp_path / "my corpus [1].csv"
    rows = ["\ufeffid;DE;en-US", *(f'{number};"{de}";"{en}"' for number, (en, de) in enumerate(pairs))]
    table.write_bytes(unicodedata.normalize("NFD", "\r\n".join(rows)).encode())
    results = []
    for location in (write_corpus(tmp_path / "c", pairs), str(table)):
        monkeypatch.setenv("NMT_CACHE", str(tmp_path / f"cache of {Path(location).name}"))
        data = prepare(settings := tiny_settings(location))
        batch = next(Epochs(data, settings).batches())
        results.append((data.tokenizer.model, data.digests, batch.source.tolist(), batch.target.tolist()))
    assert results[0] == results[1]


def test_rows_are_found_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("nmt.corpora.corpus_cache.BLOCK_PAIRS", 7)
    first, second = toy_pairs(30, seed=7), toy_pairs(21, seed=8)
    data = prepare(tiny_settings([write_corpus(tmp_path / "a", first), write_corpus(tmp_path / "b", second)]))
    decoded = map(data.tokenizer.decode, data.train.encoded.pieces("target", np.arange(51)))
    assert [text.lower() for text in decoded] == [de.lower() for _, de in first + second]


@pytest.mark.parametrize(
    ("pairs", "overrides", "message"),
    [
        ([("One", "Eins")] * 3, {}, "Give --valid"),
        (toy_pairs(9), {"data.max_length": 2}, "data.max_length"),
        ([(f"<img id='{n}'>", "<hr>") for n in range(9)], {}, "only markup"),
    ],
)
def test_a_corpus_that_leaves_nothing_is_refused(tmp_path, pairs, overrides, message):
    with pytest.raises(NmtError, match=message):
        prepare(tiny_settings(write_corpus(tmp_path / "c", pairs), overrides))


@pytest.mark.parametrize(("processes", "accumulate"), [(1, 1), (2, 1), (3, 4)])
def test_ranks_share_out_each_epoch(toy_corpus, processes, accumulate):
    data = prepare(settings := tiny_settings(toy_corpus))
    ranks = [Epochs(data, settings, rank, processes, accumulate) for rank in range(processes)]
    batches = [batch for rank in ranks for batch in islice(rank.batches(), rank.steps_per_epoch * accumulate)]
    seen = [data.tokenizer.decode(row) for batch in batches for row in batch.source.tolist()]
    assert sorted(seen) == sorted(sources(data.train))
    assert max(side.numel() for batch in batches for side in batch[:2]) <= settings.training.batch_pieces
    assert sum(batch.mean_pieces for batch in batches) == pytest.approx(data.train.lengths("target").sum())


def test_weights_repeat_or_thin_a_corpus(tmp_path, toy_corpus):
    small = write_corpus(tmp_path / "small", toy_pairs(10, seed=9))
    corpora = [{"location": small, "weight": 3}, {"location": toy_corpus, "weight": 0.5}]
    data = prepare(settings := tiny_settings(corpora, {"data.valid": small}))
    shown = Counter(row for [batch] in Epochs(data, settings).plan(0) for row in batch.tolist())
    assert [shown[row] for row in range(10)] == [3] * 10
    assert 120 < shown.total() - 30 < 180


def test_sampling_cuts_the_same_text_another_way(toy_corpus):
    settings, sampled = (tiny_settings(toy_corpus, {"tokenizer.sampling": rate}) for rate in (0, 0.3))
    data = prepare(settings)
    plain, split = (next(Epochs(data, one).batches(3)).target for one in (settings, sampled))
    assert split.count_nonzero() > plain.count_nonzero()
    assert list(map(data.tokenizer.decode, split.tolist())) == list(
        map(data.tokenizer.decode, plain.tolist())
    )
    assert split.equal(next(islice(Epochs(data, sampled).batches(), 3, None)).target)


def test_a_corpus_is_not_cut_again_for_a_run_that_has_its_tokenizer(tmp_path, monkeypatch):
    """As other processes and resumed runs have. A translated identifier is listed as a word too."""
    pairs = toy_pairs(50) + [(f"We see SquarePants {n} times.", f"Wir sehen ihn {n} Mal.") for n in range(9)]
    settings = tiny_settings(write_corpus(tmp_path / "c", pairs))
    first = prepare(settings).tokenizer
    monkeypatch.setattr("nmt.corpora.sentence_pairs._cut_blocks", None)
    assert TranslationData(settings, Start(first)).prepared.tokenizer.conventions == first.conventions


def test_processes_cut_sentences_as_one_does(tmp_path, monkeypatch):
    pairs = [
        (f"{source} See you at {n}.", f"{target} Bis um {n}.")
        for n, (source, target) in enumerate(toy_pairs(90))
    ]
    corpus, found = write_corpus(tmp_path / "c", pairs), []
    monkeypatch.setattr(sentence_pairs, "BLOCK_PAIRS", 10)
    monkeypatch.setattr(sentence_pairs, "WORTH_A_PROCESS", 1e-9)
    for threads in 1, 2:
        monkeypatch.setenv("NMT_CACHE", str(tmp_path / f"cache {threads}"))
        train = prepare(tiny_settings(corpus, {"training.threads": threads})).train
        found.append((train.texts.pairs(), train.origins.tolist()))
    assert found[0] == found[1] and len(found[0][0]) > len(pairs)
