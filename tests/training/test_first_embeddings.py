import numpy as np

import nmt
from tests.toy import tiny_settings


def test_words_of_one_kind_begin_alike_and_common_pieces_begin_likelier(toy_corpus):
    data = nmt.TranslationData(tiny_settings(toy_corpus, {"tokenizer.vocab_size": 700}))
    names, table = data.prepared.tokenizer.names, data.first_weights["embeddings.0"]
    man, woman, buys, der, frau = (
        names.index(f"▁{word}") for word in ("man", "woman", "buys", "der", "Frau")
    )
    assert table[man] @ table[woman] > table[man] @ table[buys] + 0.2
    assert table[woman] @ table[frau] > table[buys] @ table[frau] + 0.2
    assert np.isfinite(table).all()
    bias = data.first_weights["output_bias"]
    assert bias[der] > bias[frau] > bias[woman]


def test_the_paper_s_wiring_begins_from_chance(toy_corpus):
    assert not nmt.TranslationData(tiny_settings(toy_corpus, {"model.decoder": "bahdanau"})).first_weights
