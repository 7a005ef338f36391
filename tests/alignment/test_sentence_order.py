from collections import Counter

import pytest

from nmt.alignment.word_model.hmm_file import load_hmm
from nmt.alignment.word_model.pair_evidence import CLEAR, orderless_word_model, sentence_orders
from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.sentence_pairs import sentence_pairs
from nmt.store.folder import load_model
from nmt.text.options import TextOptions
from tests.toy import toy_pairs

SOURCES = "The man sees a red ball.", "The woman finds the key.", "The king finds a hat."
TARGETS = "Der Mann sieht einen roten Ball.", "Die Frau findet den Schlüssel.", "Der König findet einen Hut."


@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1], [1, 2, 0], [2, 1, 0]])
def test_each_source_finds_its_target(taught_model, order):
    paragraph = list(zip(SOURCES, [TARGETS[order.index(place)] for place in range(3)], strict=True))
    assert sentence_orders(load_hmm(taught_model), [paragraph], CLEAR) == [order]


def test_no_pair_vouches_for_itself():
    hmm = orderless_word_model([("Aa bb. Cc dd.", "Ee ff. Gg hh.")])
    assert sentence_orders(hmm, [[("Aa bb.", "Ee ff."), ("Cc dd.", "Gg hh.")]], CLEAR) == [None]


def test_training_keeps_a_swapped_pair_whole(taught_model):
    swapped, straight = ((" ".join(SOURCES[:2]), " ".join(own)) for own in (TARGETS[1::-1], TARGETS[:2]))
    texts = Texts.of([swapped, straight, *toy_pairs(100)], Counter(), SIDES)
    cut, origins = sentence_pairs(texts, load_model(taught_model).reader, TextOptions(), 1)
    assert origins[:4].tolist() == [0, 1, 1, 2]
    assert [source.count(".") + target.count(".") for source, target in list(cut.pairs())[:3]] == [4, 2, 2]
