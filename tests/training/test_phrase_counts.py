import numpy as np
import pytest

import nmt
from nmt.base.arrays import padded
from nmt.base.pieces import END, LANGUAGE_ENDS, SYNTHETIC_END
from nmt.corpora import phrase_counts
from nmt.corpora.phrase_counts import count_phrases, empty_table, own_sightings
from nmt.store.folder import load_model, save_model
from nmt.store.phrase_table import CHOICES, KINDS, PIECE_BITS, WORD, PhraseTable, histories_of, keys_of
from tests.toy import tiny_settings, toy_pairs, write_corpus


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """With so few pieces that words have several."""
    corpus = write_corpus(tmp_path_factory.mktemp("phrases") / "train", toy_pairs(300))
    return nmt.TranslationData(tiny_settings(corpus, {"tokenizer.vocab_size": 360}))


def counted(data, rows, table=None):
    table = table or empty_table(data.prepared.tokenizer)
    return count_phrases(table, data.links, np.array(rows), np.full(len(rows), END))


def listed(table, keys, own=None):
    found = table.look_up(keys, np.zeros(len(keys), int), own)
    return {(key, piece): share for key, piece, share in zip(*found, strict=True)}


def word_keys(data, text, mark=END):
    [pieces] = data.prepared.tokenizer.encode([text])
    return data.phrases.source_keys(np.array([[*pieces[:-1], mark]]))[0, :-1, WORD]


def test_a_word_of_several_pieces_lists_its_translation_wherever_it_stands(data):
    alone = word_keys(data, "garden")
    assert len(alone) > 1 and len(set(alone)) == 1
    assert list(word_keys(data, "in the garden.")).count(alone[0]) == len(alone)
    [translation] = data.prepared.tokenizer.encode(["Garten"])
    assert set(translation[:-1]) <= {piece for _, piece in listed(data.phrases, alone[:1])}


def test_each_target_language_has_its_own_contexts(data):
    main, synthetic, other = (
        word_keys(data, "key", mark)[0] for mark in (END, SYNTHETIC_END, LANGUAGE_ENDS[1])
    )
    assert main == synthetic != other


def test_leaving_a_pair_out_equals_never_counting_it(data, monkeypatch):
    monkeypatch.setattr("nmt.store.phrase_table.CHOICES", 100)
    rows = data.prepared.train.rows[:20]
    whole, others, [pair] = counted(data, rows), counted(data, rows[1:]), data.links.pairs(rows[:1])
    source_keys, history = whole.source_keys(pair.source[None]), histories_of(padded([pair.target]))
    keys = keys_of(source_keys[0, :, None], history[0]).ravel()
    own = own_sightings(whole, [pair], np.array([END]))
    assert listed(whole, keys, own) == listed(others, keys) != listed(whole, keys)
    assert not own_sightings(others, [pair], np.array([END])).any()


def test_a_pair_counts_once_however_often_it_is_given(data):
    rows = data.prepared.train.rows[:30].tolist()
    once = counted(data, rows)
    np.testing.assert_equal(counted(data, rows + rows[:9]), once)
    np.testing.assert_equal(counted(data, rows[5:], once), once)


def test_a_large_corpus_is_sampled(data, monkeypatch):
    monkeypatch.setattr(phrase_counts, "MOST_PIECES", data.prepared.train.lengths("target").sum() // 2)
    share = len(counted(data, data.prepared.train.rows).pairs) / len(data.phrases.pairs)
    assert 0.4 < share < 0.6


def test_a_context_lists_its_commonest_pieces_with_their_shares_of_all():
    pieces = np.arange(10, 22)
    sightings, nothing = 7 << PIECE_BITS | pieces.repeat(pieces), np.empty(0, int)
    table = (
        PhraseTable.empty(30).with_sightings(sightings[::2], nothing).with_sightings(sightings[1::2], nothing)
    )
    assert listed(table, np.array([6, 7])) == {
        (1, piece): piece / (pieces.sum() + 1) for piece in pieces[-CHOICES:]
    }


def test_batches_name_their_own_sightings_even_when_they_are_varied(data):
    batch = next(data.epochs.batches())
    assert len(batch.own) == len(batch.source) and batch.own[:, :KINDS].all()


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
