import dataclasses
import itertools

import pytest

from nmt.alignment import aligner as aligner_module
from nmt.alignment.aligner import Aligner
from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.corpora.toy_grammar import generate_pairs
from nmt.store.folder import load_model

PAIR = "We know that a girl has found the key.", "Wir wissen, dass ein Mädchen den Schlüssel gefunden hat."
NOUNS = {("girl", "Mädchen"), ("key", "Schlüssel")}


@pytest.fixture(scope="module")
def aligner(attention_only_model):
    return Aligner.load(attention_only_model, device="cpu", threads=2)


def linked_words(alignment):
    return {(alignment.source_words[s], alignment.target_words[t]) for s, t in alignment.word_pairs}


def test_the_attention_alone_gives_links(aligner):
    alignment = aligner.align(*PAIR)
    assert linked_words(alignment) >= NOUNS
    assert all(0.5 < link.confidence <= 1 + 1e-9 for link in alignment.links)


def test_a_model_with_an_hmm_links_every_word(toy_model):
    aligner = Aligner.load(toy_model)
    verbs = {("know", "wissen"), ("has", "hat"), ("found", "gefunden")}
    assert linked_words(aligner.align(*PAIR)) >= NOUNS | verbs | {("a", "ein"), ("the", "den")}


def test_batched_equals_single(aligner, monkeypatch):
    monkeypatch.setattr(aligner_module, "CHUNK", 7)
    monkeypatch.setattr("nmt.backends.decoding.PIECES_PER_ROW", 1)
    pairs = generate_pairs(12, seed=5)
    assert [found.pharaoh() for found in aligner.align_all(pairs)] == [
        aligner.align(*pair).pharaoh() for pair in pairs
    ]


def test_offsets_are_those_of_the_raw_text(aligner):
    source, target = f"\ufeff  {PAIR[0]}".replace(" key", "\tkey"), PAIR[1].replace("ä", "a\u0308")
    alignment = aligner.align(source, target)
    assert alignment.word_pairs == aligner.align(*PAIR).word_pairs
    assert alignment.source_spans[8] == (source.index("key"), source.index("key") + 3)


def test_tokenized_words_are_those_between_spaces(aligner):
    assert ("key.", "Schlüssel") in linked_words(aligner.align(*PAIR, tokenized=True))


@pytest.mark.parametrize("tokenized", [False, True])
def test_every_pair_has_a_result_in_its_place(aligner, tokenized, caplog):
    pairs = [("", "Hund"), ("dog", " "), ("\u200b", "\x00"), ("key " * 1100, "Ball"), ("ÿ" * 600, "a"), PAIR]
    found = list(aligner.align_all(pairs, tokenized=tokenized))
    assert [(item.source, item.target) for item in found] == pairs
    assert [bool(item.links) for item in found] == [False] * 5 + [True]
    assert "Pair 4 gets no links" in caplog.text
    assert "Pair 5 gets no links" in caplog.text


def test_it_streams(aligner, monkeypatch):
    monkeypatch.setattr(aligner_module, "CHUNK", 4)
    numbers = itertools.count()
    next(aligner.align_all(PAIR for _ in numbers))
    assert next(numbers) == 4


def test_a_reverse_model_must_translate_the_other_way(toy_model):
    with pytest.raises(NmtError, match="-s de -t en"):
        Aligner.load(toy_model, reverse=toy_model)


def test_a_reverse_model_reads_the_pair_turned_round(attention_only_model):
    """The toy model stands in as the reverse of itself, so swapping the sides must swap the links."""
    model = load_model(attention_only_model)
    data = model.settings.data.model_copy(update={"source_lang": "de", "target_lang": "en"})
    reverse = dataclasses.replace(model, settings=model.settings.model_copy(update={"data": data}))
    aligner = Aligner(Decoding(model), Decoding(reverse))
    links = aligner.align(*PAIR).word_pairs
    assert links
    assert links == {(s, t) for t, s in aligner.align(*reversed(PAIR)).word_pairs}
