"""A person's work is never overwritten."""

import json
import os
from pathlib import Path

import pytest

import nmt
from nmt.base.files import replacing
from nmt.documents import overwriting
from nmt.documents.overwriting import Output
from tests.samples import SAMPLES

ONE, EINS = "The man sees a red ball.", "Der Mann sieht einen roten Ball."
CONFIRMED = 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Open"\nmsgstr "Aufmachen"\n'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model, threads=1)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def test_only_our_own_unchanged_output_is_replaced(translator):
    source, output = write("a.md", "We know."), write("b.md", "\n")
    translator.translate_file(source, output)
    translator.translate_file(write(source, ONE), output)
    assert output.read_text() == EINS
    write(output, f"{EINS} Wirklich.")
    with pytest.raises(nmt.NmtError, match=r"b\.md is not replaced.*--overwrite"):
        translator.translate_file(source, output)
    assert output.read_text() == f"{EINS} Wirklich."
    translator.translate_file(source, output, overwrite=True)
    assert output.read_text() == EINS and sorted(Path().iterdir()) == [source, output]


@pytest.mark.parametrize("name", ["a.docx", "a.json", "a.html", "a.pot"])
def test_an_original_is_not_translated_in_place_nor_through_a_link(command, name):
    Path(name).write_bytes(data := SAMPLES.get(name, SAMPLES["a.po"]))
    Path("link").symlink_to(name)
    for output in name, "link":
        status, _, err = command("translate", "no model is needed", name, "-o", output)
        assert status == 2 and "--overwrite" in err and Path(name).read_bytes() == data


def test_lines_do_not_replace_a_catalogue_through_a_link():
    Path("link").symlink_to(write("de.po", CONFIRMED))
    with pytest.raises(nmt.NmtError, match="link is not replaced"):
        Output(Path("link"))


def test_translating_drafts_again_keeps_what_is_confirmed(translator):
    source = write("app.pot", f'msgid "Open"\nmsgstr ""\n\nmsgid "{ONE}"\nmsgstr ""\n')
    output = write("de.po", f'{CONFIRMED}\n#, fuzzy\nmsgid "{ONE}"\nmsgstr "Entwurf"\n')
    translator.translate_file(source, output, retranslate=True, overwrite=True)
    assert output.read_text().startswith(CONFIRMED) and output.read_text().endswith(f'"{EINS}"\n')


def test_an_encoding_for_a_whole_folder_does_not_garble_its_catalogues_in_utf_8(translator):
    entries = f'msgid "Open"\nmsgstr "Öffnen"\n\nmsgid "{ONE}"\nmsgstr ""\n'
    for encoding in "utf-8", "latin-1":
        write(f"de/{encoding}.po", "").write_text(entries, encoding)
    translator.translate_file("de", "de", encoding="latin-1")
    assert [path.read_text("utf-8").count("Öffnen") for path in Path("de").iterdir()] == [1, 1]


def test_a_folder_s_other_pages_are_still_translated(command, taught_model):
    for name in "en/a.md", "en/b.md", "de/a.md":
        write(name, ONE)
    status, _, err = command("translate", taught_model, "en", "-o", "de")
    assert status == 2 and "1 written, 1 failed" in err
    assert [Path("de", name).read_text() for name in ("a.md", "b.md")] == [ONE, EINS]


@pytest.mark.parametrize(
    "line",
    [
        "translate M -o de.po",
        "translate M c.en -o strings.xml",
        "translate M c.en --json -o de.json",
        "translate M de.po --format lines -o de.po",
        "translate M a.md -o de.po",
        "evaluate M --test c -o de.po",
        "align M --pairs c --lexicon de.po",
        "plot M --input c.en -o index.html",
        "plot M --input c.en -o de.json",
        "plot M --input c.en -o thesis.pdf",
    ],
)
def test_no_command_replaces_a_document_unless_it_is_told_to(command, taught_model, line):
    for name, text in {"c.en": ONE, "c.de": EINS, "a.md": ONE}.items():
        write(name, text)
    Path("M").symlink_to(taught_model)
    output = write(line.split()[-1], CONFIRMED)
    status, _, err = command(*line.split())
    assert (status, output.read_text()) == (2, CONFIRMED) and "--overwrite" in err
    assert command(*line.split(), "--overwrite").status == 0 and output.read_bytes() != CONFIRMED.encode()
    assert command(*line.split()).status == 0  # it is ours now


def test_json_with_a_person_s_work_in_it_never_becomes_ours(translator):
    output = write("de.json", '{"a": "Meins"}')
    for keys in "ab", "abc":
        report = translator.translate_file(
            write("en.json", json.dumps(dict.fromkeys(keys, ONE) | {"a": "Mine"})), output
        )
        assert (report.translated, report.kept) == (1, len(keys) - 1)
    assert json.loads(output.read_text()) == {"a": "Meins", "b": EINS, "c": EINS}


@pytest.mark.parametrize("text", ['{"a": "Meins",}', '["Meins"]'])
def test_a_catalogue_that_cannot_be_filled_in_is_refused(translator, text):
    with pytest.raises(nmt.NmtError, match=r"de\.json is not replaced: it cannot be filled in"):
        translator.translate_file(write("en.json", '{"a": "Open"}'), write("de.json", text))
    assert Path("de.json").read_text() == text


@pytest.mark.parametrize("first_output", ["de.po", "copy.po"])
def test_nor_does_a_catalogue_whose_source_had_people_s_work(translator, first_output):
    translator.translate_file(write("de.po", f'{CONFIRMED}\nmsgid "{ONE}"\nmsgstr ""\n'), first_output)
    with pytest.raises(nmt.NmtError, match="is not replaced"):
        Output(Path(first_output))


@pytest.mark.parametrize(("name", "overwrite"), [("de.po", False), ("new.po", False), ("de.po", True)])
def test_a_file_that_is_saved_during_the_run_is_kept(translator, monkeypatch, name, overwrite):
    source, search = write("de.po", f'msgid "{ONE}"\nmsgstr ""\n'), translator.search
    monkeypatch.setattr(translator, "search", lambda *given: write(name, CONFIRMED) and search(*given))
    with pytest.raises(nmt.NmtError, match="changed during the run"):
        translator.translate_file(source, name, overwrite=overwrite)
    assert Path(name).read_text() == CONFIRMED and not list(Path().glob(".*"))


def put(name, text):
    with Output(Path(name)).text() as file:
        file.write(text)


def test_the_record_is_bounded_says_nothing_and_outlives_the_caches(command, monkeypatch):
    monkeypatch.setenv("NMT_CACHE", "state")
    monkeypatch.setattr(overwriting, "RECORDS_IN_A_FOLDER", 1)
    for number in range(300):
        put(f"{number}.md", "secret")
    records = list(Path("state/outputs").glob("*/*"))
    assert 0 < len(records) <= 256 and not any(record.stat().st_size for record in records)
    command("cache", "--clear")
    put("299.md", "again")


def test_without_a_record_nothing_is_replaced(monkeypatch):
    monkeypatch.setenv("NMT_CACHE", str(write("file", "") / "state"))
    put("a.md", "first")
    with pytest.raises(nmt.NmtError, match="is not replaced"):
        put("a.md", "second")


def test_a_partial_file_is_private_and_the_whole_one_has_the_usual_or_its_former_mode():
    before, path = os.umask(0o027), Path("out")
    try:
        for mode in 0o640, 0o604:
            with replacing(path) as partial:
                assert partial.stat().st_mode & 0o777 == 0o600
            assert path.stat().st_mode & 0o777 == mode
            path.chmod(0o604)
    finally:
        os.umask(before)
