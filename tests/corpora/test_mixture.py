import numpy as np
import pytest

from nmt.base.errors import NmtError
from nmt.base.pieces import END, LANGUAGE_ENDS, PAD
from nmt.training.translation_data import TranslationData
from tests.toy import in_dialect, prepare, tiny_settings, toy_pairs


@pytest.fixture
def dialect(tmp_path):
    (tmp_path / "gsw.tsv").write_text(
        "".join(f"{en}\t{in_dialect(de)}\n" for en, de in toy_pairs(75, seed=5))
    )
    return {"location": str(tmp_path / "gsw.tsv"), "target_lang": "gsw"}


def pairs_of(subset):
    texts = subset.given.select(subset.given_rows)
    return set(zip(texts.side("source"), texts.side("target"), strict=True))


def test_no_held_out_pair_is_learnt_in_reverse(toy_corpus):
    data = prepare(tiny_settings(toy_corpus, {"data.both_directions": True}))
    forward, backward = (pairs_of(data.pairs_in(direction)) for direction in data.directions)
    assert data.directions == [("en", "de"), ("de", "en")]
    assert {(target, source) for source, target in backward} == forward
    assert forward.isdisjoint(pairs_of(data.valid)) and data.size == len(data.train) / 2


def test_a_direction_a_quarter_the_size_is_shown_twice_as_often(toy_corpus, dialect):
    data = prepare(tiny_settings([dialect, toy_corpus]))
    weights = {
        one: set(data.weights[np.isin(data.train.rows, data.pairs_in(one).rows)]) for one in data.directions
    }
    assert list(weights.items()) == [(("en", "de"), {1}), (("en", "gsw"), {2})]


@pytest.mark.parametrize("hmm", [True, False])
def test_each_source_ends_in_the_mark_of_its_target_language(toy_corpus, dialect, hmm):
    overrides = {"data.both_directions": True, "alignment.hmm": hmm, "training.variation": 0}
    data = TranslationData(tiny_settings([toy_corpus, dialect], overrides | {"tokenizer.sampling": 0}))
    assert data.end_marks == dict(zip(["de", "gsw", "en"], LANGUAGE_ENDS, strict=False))
    decode, batch = data.prepared.tokenizer.decode, next(data.epochs.batches())
    written = {
        mark: data.prepared.train.texts.select(rows).side("target")
        for language, mark in data.end_marks.items()
        for rows in [
            data.prepared.where(lambda one, language=language: one.direction.target == language).rows
        ]
    }
    marks = [int(source[source != PAD][-1]) for source in batch.source]
    assert len(set(marks)) == 3 and (batch.target == END).sum() == len(marks)
    assert all(
        decode(target.tolist()) in written[mark] for mark, target in zip(marks, batch.target, strict=True)
    )


def test_the_main_direction_needs_a_corpus(toy_corpus, dialect):
    with pytest.raises(NmtError, match="name en to de, but the corpora are for en to gsw"):
        prepare(tiny_settings([dialect]))
    with pytest.raises(NmtError, match=r"data\.valid is for en to gsw"):
        prepare(tiny_settings([toy_corpus, dialect], {"data.valid": dialect}))


def test_a_word_list_is_never_held_out_and_its_entries_turn_up_in_sentences(toy_corpus, tmp_path):
    (tmp_path / "words.csv").write_text("de,en\nDichter,writer\nBäcker,baker\nSchneider,tinker\n")
    data = TranslationData(tiny_settings(toy_corpus, {"data.words": str(tmp_path / "words.csv")}))
    assert ("writer", "Dichter") in pairs_of(data.prepared.where(lambda one: one.kind == "words"))
    batches, decode = data.epochs.batches(), data.prepared.tokenizer.decode
    shown = [
        (decode(source), decode(target))
        for batch in (next(batches) for _ in range(10))
        for source, target in zip(batch.source.tolist(), batch.target.tolist(), strict=True)
    ]
    sentences = [
        (source, target) for source, target in shown if " writer" in source and source.count(" ") > 2
    ]
    assert sentences and all("Dichter" in target for _, target in sentences)


@pytest.mark.parametrize("both_directions", [False, True])
def test_a_backwards_word_list_is_turned_round(toy_corpus, tmp_path, caplog, both_directions):
    entries = [
        ("writer", "Schriftsteller"),
        ("the kitchen", "die Küche"),
        ("washing", "Wäsche"),
        ("key", "Schlüssel"),
    ]
    for step in 1, -1:
        (tmp_path / "words.tsv").write_text("".join("\t".join(entry[::step]) + "\n" for entry in entries))
        given = {"data.words": str(tmp_path / "words.tsv"), "data.both_directions": both_directions}
        data = prepare(tiny_settings(toy_corpus, given))
        assert pairs_of(data.where(lambda one: one.kind == "words" and not one.is_reverse)) == set(entries)
        assert ("the other way round" in caplog.text) == (step == -1)
