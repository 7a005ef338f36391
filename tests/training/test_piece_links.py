import numpy as np
import pytest

import nmt
from nmt.alignment.word_model.hmm_file import load_word_file
from nmt.corpora.augmentation import Augmenter
from nmt.corpora.linked_pair import LinkedPair, guidance_mask, linked_places
from nmt.corpora.piece_links import PieceLinks, word_model_file
from nmt.text.conventions import PLACEHOLDERS
from tests.toy import tiny_settings, toy_pairs, write_corpus

NOUNS = {"king": "König", "key": "Schlüssel", "garden": "Garten"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """With so few pieces that words have several, and ü is spelt in bytes."""
    corpus = write_corpus(tmp_path_factory.mktemp("links") / "train", toy_pairs(1500))
    return nmt.TranslationData(tiny_settings(corpus, {"tokenizer.vocab_size": 340}))


def texts(data, *sides):
    return [data.prepared.tokenizer.decode(side.tolist()) for side in sides]


def test_partners_are_whole_words_that_translate_each_other(data):
    found = {
        tuple(texts(data, pair.source[word.source], pair.target[word.target]))
        for pair in data.links.pairs(np.arange(300))
        for word in pair.partners()
    }
    assert {pair for pair in found if pair[0] in NOUNS} == set(NOUNS.items())


def test_processes_link_blocks_as_one_thread_links_all(data, monkeypatch):
    monkeypatch.setattr("nmt.corpora.piece_links.BLOCK_PAIRS", 200)
    hmm = load_word_file(word_model_file(data.prepared.train, data.settings, 1)).hmm
    shared_out = PieceLinks(data.prepared.train, data.prepared.tokenizer, hmm, "in blocks", 2)
    ours, theirs = (links.pairs(data.prepared.train.rows) for links in (shared_out, data.links))
    assert [pair.links.tolist() for pair in ours] == [pair.links.tolist() for pair in theirs]


def test_the_lexicon_lists_a_words_translation_first(toy_corpus):
    data = nmt.TranslationData(tiny_settings(toy_corpus, {"tokenizer.vocab_size": 900}))
    pieces, probabilities = (data.first_weights[f"lexicon.{name}"] for name in ("pieces", "probabilities"))
    tokenizer = data.prepared.tokenizer
    for source, target in [*NOUNS.items(), (PLACEHOLDERS[3], PLACEHOLDERS[3])]:
        [[piece, _]] = tokenizer.encode([source])
        assert tokenizer.decode([pieces[piece, 0]]) == target and 0.5 < probabilities[piece, 0] <= 1


@pytest.mark.parametrize("sampling", [0, 0.3])
def test_every_variation_keeps_the_links_on_their_words(data, sampling):
    tokenizer, seen = data.prepared.tokenizer, set()
    pairs = Augmenter(tokenizer, 1, sampling)(data.links.pairs(np.arange(600)), np.random.default_rng(0))
    masks = np.zeros_like(guidance_mask(pairs))
    masks[linked_places(pairs)] = True
    for pair, mask in zip(pairs, masks, strict=True):
        source, target = texts(data, pair.source, pair.target)
        assert mask[len(pair.target) - 1].nonzero()[0].tolist() == [len(pair.source) - 1]
        for place, piece in enumerate(pair.target.tolist()):
            if piece in tokenizer.special:
                assert [tokenizer.special[one] for one in pair.source[mask[place].nonzero()]] == [
                    tokenizer.special[piece]
                ]
                seen.add("placeholder")
        if not source.endswith("."):
            assert not target.endswith(".")
            seen.add("fragment" if len(source.split()) < 3 else "no full stop")
    assert len(seen) == 3


def test_a_link_that_reaches_past_a_fragment_ends_with_it(data):
    pairs = [pair._replace(links=pair.links.copy()) for pair in data.links.pairs(np.arange(200))]
    for pair in pairs:  # words with no partner are linked from their place to the source's end
        pair.links[(pair.links[:, 2] == 0) & (pair.links[:, 1] > 0), 1] = len(pair.source)
    for pair in Augmenter(data.prepared.tokenizer, 1, 0.3)(pairs, np.random.default_rng(0)):
        assert pair.links[:, :2].max() <= len(pair.source)


@pytest.mark.parametrize(("decoder", "leans"), [("conditional", True), ("bahdanau", False)])
def test_only_the_default_decoder_leans_on_the_word_model(toy_corpus, decoder, leans):
    settings = nmt.TranslationData(tiny_settings(toy_corpus, {"model.decoder": decoder})).settings
    assert (settings.alignment.hmm, settings.model.lexicon, settings.alignment.guidance > 0) == (
        True,
        leans,
        leans,
    )
    assert settings.model.phrases == leans


def test_an_unlinked_piece_looks_ahead_and_a_copy_looks_at_its_original():
    links = np.array([[0, 0, 0], [0, 2, 2], [0, 2, 0], [2, 3, 0]])
    pair = LinkedPair(np.array([7, 8, 3]), np.array([5, 6, 8, 3]), links)
    assert guidance_mask([pair])[0].astype(int).tolist() == [[1, 1, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]]
