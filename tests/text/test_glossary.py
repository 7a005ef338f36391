import pytest

from nmt.base.errors import NmtError
from nmt.corpora.readers.glossary_file import read_glossary
from nmt.text.glossary import DirectionCheck, Glossary


def matches(glossary, text):
    return [(text[start:end], target) for start, end, _, target in glossary.find(text)]


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("dog", "A DOG, a dog's toy, dogs, a hotdog and a dog-sled.", ["DOG", "dog"]),
        ("straße", "Die STRASSE und Straßen", ["STRASSE"]),
        ("café", "Im Cafe\u0301.", ["Cafe\u0301"]),
        ("ice cream", "Ice\u00a0 cream or ice, cream", ["Ice\u00a0 cream"]),
        ("C++", "In c++ or C.", ["c++"]),
        ("京都", "私は京都に行く。", ["京都"]),
        ("iPhone", "新しいiphoneを買う", ["iphone"]),
        ("แมว", "ฉันรักแมวมาก", ["แมว"]),
        ("कम", "कमी कम", ["कम"]),
    ],
)
def test_terms_match_whole_words_in_any_case(term, text, expected):
    assert [source for source, _ in matches(Glossary([(term, "x")]), text)] == expected


def test_the_longest_term_wins_even_if_it_starts_later():
    glossary = Glossary([("big ice", "a"), ("ice cream van", "b"), ("ice", "c"), ("big", "d")])
    assert matches(glossary, "big ice cream van, ice") == [("big", "d"), ("ice cream van", "b"), ("ice", "c")]


def test_a_word_in_capitals_matches_only_capitals():
    glossary = Glossary(
        [("WHO", "a"), ("IT team", "b"), ("US", "c"), ("us", "d"), ("team", "e"), ("ВОЗ", "f")]
    )
    found = matches(glossary, "Who told the WHO, it team or IT Team? Us, or the US? воз, ВОЗ")
    assert found == [("WHO", "a"), ("team", "e"), ("IT Team", "b"), ("Us", "d"), ("US", "c"), ("ВОЗ", "f")]


def test_the_entry_in_the_same_case_is_preferred():
    glossary = Glossary([("apple", "Apfel"), ("Apple", "Apple")])
    assert [target for _, target in matches(glossary, "Apple apple APPLE")] == ["Apple", "Apfel", "Apfel"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.tsv", "to\tzu\nnull\t007\n"),
        ("g.tsv", "to\0\tzu\0\nnull\t007\n"),
        ("g.txt", '"to"\t"zu"\t\n\nnull\t007'),
        ("g.csv", "\ufeffen,de\r\nto,zu\r\nnull,007\r\n,\r\n"),
        ("g.csv", "Our terms;;\nde-DE;EN;note\nzu;to;a, b\n007;null;\n"),
        ("g.csv", ",English,German\n, to , zu\n,null,007\n"),
        ("g.csv", "Deutsch;Englisch\nzu;to\n007;null\n"),
        ("g.csv", "German (Germany);English (United States)\nzu;to\n007;null\n"),
        ("g.csv", "Term [de];English (notes);English\nzu;x;to\n007;x;null\n"),
        ("g.csv", "to,zu\nGerman,Deutsch\nnull,007\n"),
        ("g.csv", "Source,Target\nto,zu\nto,zu\nnull,007\n"),
    ],
)
def test_files_as_spreadsheets_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    glossary = read_glossary(tmp_path / name, "en", "de")
    assert matches(glossary, "en source English to null") == [("to", "zu"), ("null", "007")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dog,Hund\ncat\n", "line 2: The term 'cat' stands alone"),
        ("dog,Hund\ncat,Katze,Kater\n", "line 2: more than two columns"),
        ("dog,Hund\ndog,Köter\n", "line 2: The term 'dog' has two translations"),
        ("en,fr\ndog,chien\n", "line 1: the header names en, fr"),
        ("Französisch;Deutsch\nchien;Hund\n", "line 1: the header names Französisch, Deutsch"),
        ("en,de\n", "holds no terms"),
        ("", "holds no terms"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "g.csv").write_text(content, encoding="utf-8")
    with pytest.raises(NmtError, match=message):
        read_glossary(tmp_path / "g.csv", "en", "de")


@pytest.mark.parametrize(
    ("lines", "warned"),
    [(["A dog at Apple."], True), (["A dog.", "Hund is a word."], False), (["Apple"], False), ([], False)],
)
def test_a_glossary_that_matches_only_backwards_gives_a_warning(caplog, lines, warned):
    check = DirectionCheck(Glossary([("Hund", "dog"), ("Apple", "Apple")]))
    for line in lines:
        check.read([line])
    check.warn()
    assert ("backwards" in caplog.text and "'dog'" in caplog.text) == warned
