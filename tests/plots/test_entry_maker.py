from dataclasses import replace

import pytest

import nmt
from nmt.plots.entry_maker import EntryMaker
from nmt.search.search_options import SearchOptions

SOURCE = "The king finds a ball and the cook sees a key. The teacher finds a red ball."
CUT_ALIKE = (
    "Der König findet einen Ball und der Koch sieht einen Schlüssel. Der Lehrer findet einen roten Ball."
)
CUT_ELSEWHERE = (
    "Der König findet einen Ball und der Koch sieht. Einen Schlüssel der Lehrer findet einen roten Ball."
)


@pytest.fixture(scope="module")
def translator(toy_model):
    return nmt.Translator.load(toy_model, threads=1)


@pytest.mark.parametrize("method", ["mean", None])
def test_a_pair_whose_links_cross_a_sentence_break_is_drawn_whole(translator, method):
    pairs = [(SOURCE, CUT_ALIKE), (SOURCE, CUT_ELSEWHERE)]
    assert [len(translator.inspect(*pair).sentences) for pair in pairs] == [2, 2]
    entries = EntryMaker(translator, method).of_pairs(pairs, None)
    assert [len(entry.sentences()) for entry in entries] == [2, 1]


def test_an_edit_keeps_the_pieces_of_unchanged_words(translator):
    maker, tokenizer = EntryMaker(translator), translator.model.tokenizer
    [own] = maker.of_lines(["The king finds a ball."], SearchOptions())
    written = own.inspection.target
    first, *rest = written.ids
    spelt = tokenizer.spell(tokenizer.text_of(first))
    own = replace(own, inspection=replace(own.inspection, target=replace(written, ids=[*spelt, *rest])))
    edited = maker.of_edit(("The king finds a ball.", written.text.replace("Ball", "Schlüssel")), own)
    assert len(spelt) > 1 and edited.inspection.target.ids[: len(spelt)] == spelt


def test_a_line_brings_its_match_and_its_warnings(translator, tmp_path):
    (tmp_path / "memory.tsv").write_text("en\tde\nThe king.\tSeine Majestät.\n", encoding="utf-8")
    maker = EntryMaker(translator.remembering(tmp_path / "memory.tsv"))
    reused, long = maker.of_lines(["The king.", "the man sees the key, " * 20], SearchOptions())
    assert (reused.match.likeness, reused.warnings, long.match) == (1, [], None)
    assert "cut" in [flag.kind for flag in long.warnings]
