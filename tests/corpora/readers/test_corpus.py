"""One corpus gives the same pairs in every format, however it was saved."""

import csv
import gzip
import io
import json
import shlex
import unicodedata
from collections import Counter
from xml.sax.saxutils import escape

import pytest

from nmt.base.errors import NmtError
from nmt.corpora.readers.corpus import Corpus, corpus_files, fingerprint, read_pairs
from nmt.text.tokenizer import normalize

PAIRS = [
    ('"Hello," she said.', "„Grüß dich“, sagte sie."),
    ("NA", "None"),
    ("007", "null"),
    ('"Open quote', "Ein <Hund> & läuft."),
    ("Wait; it's 5, not 6.", "Warte; es ist 5, nicht 6."),
    ("one\u2028line\x85only", "eine\rZeile"),
]
CLEAN = [(normalize(source), normalize(target)) for source, target in PAIRS]


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().replace("\r\n", "\n")


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def as_tmx(source, target):
    variants = (("de", target), ("en", source))
    return "".join(f'<tuv xml:lang="{code}"><seg>{escape(text)}</seg></tuv>' for code, text in variants)


def as_xliff(source, target):
    return f"<source>{escape(source)}</source><target>{escape(target)}</target>"


FORMATS = {
    "prefix": {".en": lines(s for s, _ in PAIRS), ".de": lines(t for _, t in PAIRS)},
    "tsv": {".tsv": lines(map("\t".join, [("en", "de"), *PAIRS]))},
    "txt": {".txt": lines(map("\t".join, PAIRS))},
    "bars": {".en-de": lines(map(" ||| ".join, PAIRS))},
    "csv": {".csv": as_csv([("en", "de"), *PAIRS])},
    "bare semicolons": {".csv": as_csv(PAIRS, ";")},
    "jsonl": {".jsonl": lines(f'{{"de": {quoted(t)}, "en": {quoted(s)}}}' for s, t in PAIRS)},
    "tmx": {
        ".tmx": lines(["<tmx><body>", *(f"<tu>{as_tmx(*pair)}</tu>" for pair in PAIRS), "</body></tmx>"])
    },
    "xliff": {".xlf": lines(["<xliff>", *(f"<segment>{as_xliff(*p)}</segment>" for p in PAIRS), "</xliff>"])},
    "po": {".po": lines(f"msgid {quoted(s)}\nmsgstr {quoted(t)}\n" for s, t in PAIRS)},
}
SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "empty rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "utf-16": lambda text: text.encode("utf-16"),
}


def normalized(corpus, source_lang="en", target_lang="de", skipped=None):
    pairs = read_pairs(corpus, source_lang, target_lang, skipped)
    return [(normalize(source), normalize(target)) for source, target in pairs if source and target]


def save(folder, files, encode=str.encode, ending=""):
    prefix = folder / "my corpus [v1.2]"
    for suffix, text in files.items():
        prefix.with_name(prefix.name + suffix + ending).write_bytes(encode(text))
    return str(prefix) if len(files) == 2 else f"{prefix}{suffix}{ending}"


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", FORMATS)
def test_same_pairs_however_saved(tmp_path, kind, saving):
    location = save(tmp_path, FORMATS[kind], SAVINGS[saving], ".gz" if saving == "gzip" else "")
    assert normalized(Corpus(location, encoding="utf-16" if saving == "utf-16" else None)) == CLEAN


@pytest.mark.parametrize("kind", FORMATS)
def test_another_encoding_needs_the_flag(tmp_path, kind):
    location = save(tmp_path, FORMATS[kind], lambda text: text.encode("cp1252", "ignore"))
    with pytest.raises(NmtError, match=r"line [12]: .*--encoding"):
        normalized(Corpus(location))
    assert normalized(Corpus(location, encoding="cp1252"))[:5] == CLEAN[:5]


@pytest.mark.parametrize("general", [[], ["utf-16"]])
def test_the_advised_flag_mends_one_file_alone(tmp_path, general):
    (tmp_path / "my c=1.en").write_bytes("café\n".encode("utf-16" if general else "utf-8"))
    (tmp_path / "my c=1.de").write_bytes("Café\n".encode("utf-8" if general else "cp1252"))
    location = str(tmp_path / "my c=1")
    with pytest.raises(NmtError, match=r"c=1\.de, line 1") as refusal:
        normalized(Corpus(location, encoding=general))
    advice = shlex.split(str(refusal.value).partition("--encoding")[2])
    assert normalized(Corpus(location, encoding=advice + general)) == [("café", "Café")]
    with pytest.raises(NmtError, match=r"no file c\.dee"):
        normalized(Corpus(location, encoding="c.dee=cp1252"))


def catalogue(language, translation):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\nmsgid "color"\nmsgstr "{translation}"\n'


def test_a_folder_gives_its_bilingual_files_in_order(tmp_path, skipped):
    files = {
        "a.tsv": "dog\tHund\n",
        "de/LC_MESSAGES/app.po": catalogue("", "Farbe"),
        "de/LC_MESSAGES/new.po": catalogue("de", ""),
        "empty.xliff": "",
        "en_GB.po": catalogue("en_GB", "colour"),
        "fr.po": catalogue("", "couleur"),
        "fr.xlf": f'<xliff trgLang="fr"><segment>{as_xliff("cat", "chat")}</segment></xliff>',
        "z.TMX": f"<tmx><tu>{as_tmx('cat', 'Katze')}</tu></tmx>",
    }
    for name, text in {**files, "README.txt": "Hello", ".git/a.csv": "a,b"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    corpus = Corpus(str(tmp_path))
    assert normalized(corpus, skipped=skipped) == [("dog", "Hund"), ("color", "Farbe"), ("cat", "Katze")]
    assert skipped == {
        "untranslated": 1,
        "files with no translation": 2,
        "files for other languages": 3,
        "files of other kinds": 1,
    }
    assert corpus_files(corpus, "en", "de") == [tmp_path / name for name in files]
    before = fingerprint(corpus, "en", "de")
    (tmp_path / "de/LC_MESSAGES/new.po").write_text(catalogue("de", "Ton"))
    assert fingerprint(corpus, "en", "de") != before


def test_one_wrong_header_in_a_folder_costs_only_its_own_file(tmp_path, caplog):
    for number, language in enumerate(["io", "", *["de"] * 9]):
        (tmp_path / f"{number}.po").write_text(catalogue(language, "Farbe"))
    assert normalized(Corpus(str(tmp_path))) == [("color", "Farbe")] * 10
    assert f"left out: {tmp_path}/0.po" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pl.po", b'msgid ""\nmsgstr "Language: pl\\n\nmsgid'),
        ("polish.po", b'junk\nmsgid ""\nmsgstr "Language: pl\\n"\n'),
        ("pl/LC_MESSAGES/app.po", b"\xff\x00junk"),
        ("pl.po", b"junk"),
        ("pl.po", b'msgid "color"\nmsgstr "kolor"\n'),
        ("a.xlf", b'<xliff><file source-language="en" target-language="pl"><trans-unit>&'),
        ("a.tmx", b'<tmx><tu><tuv xml:lang="en"/><tuv xml:lang="pl">&'),
        ("a.tsv", b"en\tpl\ncolor\tkolor\n"),
        ("a.csv", b"English,Polish\ncolor,kolor\n"),
        ("a.jsonl", b'{"en": "color", "pl": "kolor"}\n'),
        ("words.pl.tsv", b"color\tkolor\n"),
    ],
)
def test_a_file_for_other_languages_does_not_matter(tmp_path, skipped, name, content):
    (tmp_path / "de.po").write_text(catalogue("de", "Farbe"))
    (tmp_path / "words.de.tsv").write_text("dog\tHund\n")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(content)
    assert normalized(Corpus(str(tmp_path)), skipped=skipped) == [("color", "Farbe"), ("dog", "Hund")]
    assert skipped == {"files for other languages": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [("io.po", catalogue("de", "Farbe") + "junk"), ("app.po", "junk"), ("a.xlf", '<xliff trgLang="de">&')],
)
def test_a_malformed_file_that_may_be_for_these_languages_stops_the_corpus(tmp_path, name, content):
    (tmp_path / "de.po").write_text(catalogue("de", "Farbe"))
    (tmp_path / name).write_text(content)
    with pytest.raises(NmtError, match=name):
        normalized(Corpus(str(tmp_path)))


def test_a_linked_folder_is_read_once(tmp_path):
    for name, text in {"corpus/own/a.tsv": "a\tb", "other/a.tsv": "c\td", "outside.tsv": "e\tf"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name, target in {"again": "own", "x": "../other", "y": "../other", "loop": ".", "up": ".."}.items():
        (tmp_path / "corpus" / name).symlink_to(target, target_is_directory=True)
    assert normalized(Corpus(str(tmp_path / "corpus"))) == [("a", "b"), ("c", "d")]


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("café\tCafé\n".encode("cp1252"))))
    assert normalized(Corpus("-", encoding="-=cp1252")) == [("café", "Café")]


def test_a_slash_chooses_the_folder_over_the_prefix(tmp_path):
    (tmp_path / "c").mkdir()
    for name, text in {"c.en": "a", "c.de": "b", "c/1.tsv": "c\td", "c/2.tsv": "e\tf"}.items():
        (tmp_path / name).write_text(text)
    assert normalized(Corpus(f"{tmp_path}/c")) == [("a", "b")]
    assert normalized(Corpus(f"{tmp_path}/c/")) == [("c", "d"), ("e", "f")]


@pytest.mark.parametrize("kind", FORMATS)
def test_empty_corpus(tmp_path, kind):
    with pytest.raises(NmtError, match=r"is empty|no element found"):
        normalized(Corpus(save(tmp_path, FORMATS[kind], lambda _: b"\n")))


def test_unequal_sides_give_both_counts(tmp_path):
    with pytest.raises(NmtError, match=r"\.en has 2 lines but .*\.de has 4\."):
        normalized(Corpus(save(tmp_path, {".en": "a\nb\n", ".de": "a\nb\n\nc\n"})))


def test_empty_sides_are_yielded_and_blank_lines_at_one_end_are_not(tmp_path):
    corpus = Corpus(save(tmp_path, {".eng": "\nb\n\n\n", ".DE": "x\ny\n"}))
    assert list(read_pairs(corpus, "en", "de")) == [("", "x"), ("b", "y")]


@pytest.mark.parametrize(
    ("location", "target_lang", "message"),
    [
        ("train", "fr", r"no .*train\.fr\..*there is train\.de"),
        ("train", "en", "both the source and the target"),
        ("trian", "de", r"no file .*trian, nor .*trian\.en"),
        ("train.en", "de", "common prefix"),
        ("sheet.xlsx", "de", "as CSV"),
        (".", "de", "is a folder with no PO"),
    ],
)
def test_wrong_location(tmp_path, location, target_lang, message):
    for name in ("train.en", "train.de", "sheet.xlsx"):
        (tmp_path / name).write_text("Well, yes.\nWell, no.\n")
    with pytest.raises(NmtError, match=message):
        normalized(Corpus(str(tmp_path / location)), "en", target_lang)


def test_fingerprint_follows_content_and_options_but_not_place(tmp_path):
    (tmp_path / "copy").mkdir()
    location = save(tmp_path, {".en": "a\n", ".de": "b\n"})
    original = fingerprint(Corpus(location), "en", "de")
    assert fingerprint(Corpus(save(tmp_path / "copy", {".en": "a\n", ".de": "b\n"})), "en", "de") == original
    assert fingerprint(Corpus(location), "de", "en") != original
    assert fingerprint(Corpus(location, encoding="cp1252"), "en", "de") != original
    assert fingerprint(Corpus(save(tmp_path, {".en": "a\n", ".de": "c\n"})), "en", "de") != original


@pytest.mark.parametrize(
    ("name", "languages", "columns", "count", "first_target"),
    [
        ("formats/alma-is-en.jsonl", "is en", None, 2009, "On Monday"),
        ("formats/comet-src-mt-ref.csv", "ru en", ("src", "ref"), 400, "Best friend"),
        ("formats/lisa-multilingual.tmx", "en ja", None, 3, "First entry in Japanese"),
        ("formats/lisa-utf16-inline-en-fr.tmx", "en fr", None, 7, "Le gros chat noir"),
        ("formats/pydocs-tutorial-en-ko.po", "ko en", None, 113, "An Informal"),
        ("formats/xcode-focus-en-ko.xliff", "ko en", None, 258, "Erase"),
        ("python-docs/valid/", "en es", None, 1041, ""),
        ("tatoeba/kor.txt", "en ko", None, 5749, "가."),
    ],
)
def test_real_files(shared_data, name, languages, columns, count, first_target):
    pairs = normalized(Corpus(f"{shared_data}/{name}", columns), *languages.split(), Counter())
    assert len(pairs) == count
    assert pairs[0][1].startswith(first_target)
