"""An app's catalogue, week after week."""

import json
from pathlib import Path

import pytest

import nmt
from nmt.corpora.readers.corpus import Corpus, read_pairs
from tests.documents.test_apps import unit, xcode
from tests.documents.test_merging import unit as xliff_unit
from tests.documents.test_merging import xliff

MAN, MANN = "The man sees a red ball.", "Der Mann sieht einen roten Ball."
WOMAN, FRAU = "The woman finds the key.", "Die Frau findet den Schlüssel."
EN, DE, RECORD = Path("en.json"), Path("de.json"), Path(".nmt-record")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model)


def save(path, **strings):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | strings))


def files():
    return {path: path.read_bytes() for path in Path().iterdir()}


def pairs():
    return list(read_pairs(Corpus("."), "en", "de", may_be_empty=True))


def test_each_kind_of_entry(translator, command, taught_model):
    save(EN, ours=MAN, theirs="Open", corrected=MAN, empty=WOMAN)
    save(DE, theirs="Auf", empty="", gone="Weg")
    report = translator.translate_file(EN, DE)
    assert (report.translated, report.kept, report.gone) == (3, 1, 1) and pairs() == [("Open", "Auf")]
    before = files()
    assert translator.translate_file(EN, DE).translated == 0 and files() == before
    assert command("translate", taught_model, EN, "-o", DE, "--check").status == 0

    save(DE, corrected="Meins")
    assert (MAN, "Meins") in pairs()
    save(EN, ours=WOMAN, theirs=MAN, corrected=WOMAN, new=MAN)
    before, (status, out, _) = files(), command("translate", taught_model, EN, "-o", DE, "--check")
    assert (status, files(), pairs()) == (1, before, [])
    assert [line.removeprefix("de.json: ") for line in out.splitlines()] == [
        "stale: ours",
        "missing: new",
        "stale, and a person's: theirs",
        "stale, and a person's: corrected",
    ]
    for _ in range(2):
        assert translator.translate_file(EN, DE).flagged == 2
    expected = {
        "ours": FRAU,
        "theirs": "Auf",
        "corrected": "Meins",
        "empty": FRAU,
        "new": MANN,
        "gone": "Weg",
    }
    assert json.loads(DE.read_text()) == expected

    save(DE, corrected="Neu")
    assert len(translator.translate_file(EN, DE, check=True).outdated) == 1
    translator.translate_file(EN, DE, retranslate=True)
    assert json.loads(DE.read_text()) == expected | {
        "ours": "Neu",
        "theirs": MANN,
        "corrected": "Neu",
        "empty": "Neu",
    }


def test_deleting_its_line_confirms_a_translation_and_each_language_has_its_own_lines(translator):
    save(EN, a=MAN, b=WOMAN)
    for output in DE, "de-AT.json":
        translator.translate_file(EN, output)
    lines = RECORD.read_text().splitlines(keepends=True)
    assert len(lines) == 5 and lines == sorted(lines) and not pairs()
    RECORD.write_text("".join(line for line in lines if not line.startswith("de.json\ta")), newline="\r\n")
    assert pairs() == [(MAN, MANN)] and list(read_pairs(Corpus("."), "de", "en")) == [(MANN, MAN)]


def test_a_broken_record_or_another_language_s_file_stops_the_run(translator):
    save(EN, a=MAN)
    save(Path("ru.json"), b="Моё")
    with pytest.raises(nmt.NmtError, match="Its name says ru"):
        translator.translate_file(EN, "ru.json")
    RECORD.write_text("<<<<<<< HEAD\n")
    with pytest.raises(nmt.NmtError, match="line 1: not a line of nmt's record"):
        translator.translate_file(EN, DE)
    assert not DE.exists()


def test_a_list_of_ours_follows_its_source_and_a_person_s_stays(translator):
    save(EN, a=[MAN], b=["Open"])
    save(DE, b=["Auf"])
    translator.translate_file(EN, DE)
    save(EN, a=[WOMAN, MAN], b=[MAN, "Open"])
    assert "another shape" in translator.translate_file(EN, DE).warnings[0]
    assert json.loads(DE.read_text()) == {"a": [FRAU, MANN], "b": ["Auf"]} and not pairs()


def test_xcode_s_own_mark_confirms(translator):
    (path := Path("a.xcstrings")).write_text(xcode(a={"localizations": {"en": unit(MAN)}}))
    translator.translate_file(path, path)
    assert not pairs()
    path.write_text(path.read_text().replace("needs_review", "translated"))
    assert pairs() == [(MAN, MANN)] and not translator.translate_file(path, path, retranslate=True).translated


def test_a_catalogue_is_its_own_memory_beneath_the_one_that_is_given(translator):
    text = f'msgctxt "a"\nmsgid "{MAN}"\nmsgstr "Meins"\n\nmsgid "{MAN}"\nmsgstr ""\n'
    Path("fixes.tsv").write_text(f"{MAN}\tBesser\n")
    for memory, expected in (None, "Meins"), ("fixes.tsv", "Besser"):
        (path := Path("de.po")).write_text(text)
        translator.translate_file(path, path, memory=memory)
        assert path.read_text().endswith(f'msgstr "{expected}"\n')


def test_a_person_s_xliff_unit_whose_source_has_changed(translator):
    source, output = Path("a.xlf"), Path("a.de.xlf")
    source.write_text(xliff(xliff_unit(1, MAN)))
    output.write_text(
        xliff(xliff_unit(1, "Old", '<target state="final">Meins</target>'), xliff_unit(2, "", ""))
    )
    assert translator.translate_file(source, output, check=True).outdated == [
        "a.de.xlf: stale, and a person's: unit 1"
    ]
    report = translator.translate_file(source, output)
    assert (report.flagged, report.gone) == (1, 1) and "Meins" in output.read_text()
    translator.translate_file(source, output, retranslate=True)
    assert MANN in output.read_text() and not translator.translate_file(source, output, check=True).outdated
