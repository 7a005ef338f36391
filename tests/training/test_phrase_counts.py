import numpy as np
import pytest
import torch

import nmt
from nmt.base.arrays import padded
from nmt.base.pieces import END, LANGUAGE_ENDS, SYNTHETIC_END
from nmt.corpora import phrase_counts
from nmt.corpora.phrase_counts import count_phrases, empty_table, entries_of, own_sightings, with_entries
from nmt.model.phrase_bias import Contexts, PhraseBias
from nmt.settings.definition import ModelSettings
from nmt.store.folder import load_model, save_model
from nmt.store.phrase_table import (
    CHOICES,
    COUNTED,
    HISTORY,
    KINDS,
    MOST_COUNT,
    PIECE_BITS,
    WORD,
    PhraseTable,
    histories_of,
)
from tests.toy import tiny_settings, toy_pairs, write_corpus


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """With so few pieces that words have several."""
    corpus = write_corpus(tmp_path_factory.mktemp("phrases") / "train", toy_pairs(300))
    return nmt.TranslationData(tiny_settings(corpus, {"tokenizer.vocab_size": 360}))


def counted(data, rows, table=None):
    table = table or empty_table(data.prepared.tokenizer)
    return count_phrases(table, len(KINDS), data.links, np.array(rows), np.full(len(rows), END))


def listed(table, contexts, glances):
    bias = PhraseBias(ModelSettings(phrase_kinds=contexts.source_keys.shape[2]), 1, 1)
    bias.table = table
    found = bias.look_up(torch.tensor(glances), contexts)
    entries = found.askers, found.pieces[found.cells], found.probabilities
    return {(key, piece): share for key, piece, share in zip(*(one.tolist() for one in entries), strict=True)}


def listed_for(table, key):
    contexts = Contexts(np.array([[[key]]]), np.zeros(1, int), np.zeros((1, HISTORY), int))
    return {piece: share for (_, piece), share in listed(table, contexts, [[0, 0]]).items()}


def word_keys(data, text, mark=END):
    [pieces] = data.prepared.tokenizer.encode([text])
    return data.phrases.source_keys(np.array([[*pieces[:-1], mark]]), [WORD])[0, :-1, 0]


def test_a_word_of_several_pieces_lists_its_translation_wherever_it_stands(data):
    alone = word_keys(data, "garden")
    assert len(alone) > 1 and len(set(alone)) == 1
    assert list(word_keys(data, "in the garden.")).count(alone[0]) == len(alone)
    [translation] = data.prepared.tokenizer.encode(["Garten"])
    assert set(translation[:-1]) <= set(listed_for(data.phrases, alone[0]))


def test_each_target_language_has_its_own_contexts(data):
    main, synthetic, other = (
        word_keys(data, "key", mark)[0] for mark in (END, SYNTHETIC_END, LANGUAGE_ENDS[1])
    )
    assert main == synthetic != other


@pytest.mark.parametrize("discount", [0, 1])
def test_leaving_a_pair_out_equals_never_counting_it(data, monkeypatch, discount):
    monkeypatch.setattr(phrase_counts, "CHOICES", 100)
    monkeypatch.setattr(phrase_counts, "_discount", lambda _: discount)
    rows = data.prepared.train.rows[:20]
    whole, others, [pair] = counted(data, rows), counted(data, rows[1:]), data.links.pairs(rows[:1])
    source_keys = whole.source_keys(pair.source[None], range(len(KINDS)))
    contexts = Contexts(source_keys, np.zeros(len(pair.target), int), histories_of(padded([pair.target]))[0])
    glances = list(np.ndindex(len(pair.target), len(pair.source)))
    without = contexts._replace(own=own_sightings(whole, len(KINDS), [pair], np.array([END])))
    assert (
        listed(whole, without, glances)
        == listed(others, contexts, glances)
        != listed(whole, contexts, glances)
    )
    assert not own_sightings(others, len(KINDS), [pair], np.array([END])).any()


def test_a_pair_counts_once_however_often_it_is_given(data):
    rows = data.prepared.train.rows[:30].tolist()
    once = counted(data, rows)
    for again in counted(data, rows + rows[:9]), counted(data, rows[5:], once):
        np.testing.assert_equal(again.as_weights(), once.as_weights())


def test_a_large_corpus_is_sampled(data, monkeypatch):
    monkeypatch.setattr(phrase_counts, "MOST_PIECES", data.prepared.train.lengths("target").sum() // 2)
    share = len(counted(data, data.prepared.train.rows).pairs) / len(data.phrases.pairs)
    assert 0.4 < share < 0.6


def test_a_context_lists_its_commonest_pieces_with_their_shares():
    pieces = np.arange(10, 22)
    table = with_entries(PhraseTable.empty(30), [entries_of(7 << PIECE_BITS | pieces.repeat(pieces))])
    commonest = pieces[-CHOICES:]
    assert listed_for(table, 7) == pytest.approx(
        {piece: piece / (commonest.sum() + 1) for piece in commonest}
    )
    assert not listed_for(table, 6)


def test_an_unknown_word_lists_its_own_pieces_and_a_begun_copy_goes_on(data):
    def copies(text, position, latest):
        [pieces] = data.prepared.tokenizer.encode([text])
        source_keys = data.phrases.source_keys(np.array([pieces]), range(len(KINDS)))
        contexts = Contexts(source_keys, np.zeros(1, int), np.array([[pieces[latest]] * HISTORY]))
        found = listed(data.phrases, contexts, [[0, position]])
        return [found.get((kind, pieces[position]), 0) for kind in range(COUNTED, len(KINDS))]

    assert copies("Zyxkova", 2, latest=1) == [1, 1]
    assert copies("Zyxkova", 2, latest=-1) == [1, 0]
    assert 0 < max(copies("garden", 1, latest=0)) < 0.1


def test_counts_too_large_to_store_keep_their_proportions():
    sightings = 7 << PIECE_BITS | np.array([10, 11]).repeat([2 * MOST_COUNT, 6 * MOST_COUNT])
    table = with_entries(PhraseTable.empty(30), [entries_of(sightings)])
    assert listed_for(table, 7) == pytest.approx({10: 0.25, 11: 0.75}, abs=1e-3)


def test_a_kind_with_too_many_entries_keeps_its_commonest(monkeypatch):
    monkeypatch.setattr(phrase_counts, "MOST_ENTRIES", 6400)
    keys = np.sort(np.random.default_rng(0).choice(2**31, 20_000, replace=False))
    sightings = (keys << PIECE_BITS | 10).repeat(1 + 2 * (np.arange(len(keys)) % 5 == 0))
    assert with_entries(PhraseTable.empty(30), [entries_of(sightings)]).keys.tolist() == keys[::5].tolist()


def test_batches_name_their_own_sightings_even_when_they_are_varied(data):
    batch = next(data.epochs.batches())
    assert len(batch.own) == len(batch.source) and batch.own[:, -len(KINDS) :].all()


@pytest.mark.usefixtures("no_pictures")
def test_fine_tuning_adds_its_pairs_and_a_cut_table_is_refused(toy_corpus, tmp_path):
    nmt.train(tiny_settings(toy_corpus, {"training.steps": 2}), tmp_path / "old")
    more = write_corpus(
        tmp_path / "more", [(f"The man sees {n} foxes.", f"Er sieht {n} Füchse.") for n in "abc"]
    )
    settings = nmt.load_settings(None, {"data.train": more, "training.steps": 2})
    nmt.train(settings, tmp_path / "new", init_from=tmp_path / "old")
    old, new = (load_model(tmp_path / name) for name in ("old", "new"))
    assert set(old.weights["phrases.pairs"]) < set(new.weights["phrases.pairs"])

    cut = dict(new.weights) | {"phrases.values": new.weights["phrases.values"][:-1]}
    save_model(new.folder, new.settings, new.corpus, new.tokenizer, cut)
    with pytest.raises(nmt.NmtError, match="damaged"):
        nmt.Translator.load(new.folder).translate("The man sees a ball.")
