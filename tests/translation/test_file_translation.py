import re
import subprocess
import sys
from dataclasses import replace

import pytest

import nmt
from nmt.translation.reordering import with_placeholders_in_order
from tests.judges import JUDGES
from tests.samples import SAMPLES, TEXTS

ONE, EINS = "The man sees a red ball.", "Der Mann sieht einen roten Ball."

NOTES = rb'# nmt: confidence .*\n|(<notes>)?\s*<note \w+="nmt">[^<]*</note>(?(1)\s*</notes>)'


@pytest.fixture(scope="module")
def translator(toy_model):
    return nmt.Translator.load(toy_model, threads=1)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, data in SAMPLES.items():
        (tmp_path / "in/deep" / name).write_bytes(data)
    (tmp_path / "in/logo.png").write_bytes(b"")
    return tmp_path / "in"


def test_a_folder_is_mirrored_with_its_structure_and_its_tags_on_the_right_words(
    translator, folder, tmp_path
):
    report = translator.translate_file(folder, tmp_path / "out")
    assert (len(report.written), report.left_out, report.failures, report.kept) == (
        9,
        [folder / "logo.png"],
        [],
        2,
    )
    results = {path.name: path.read_bytes() for path in (tmp_path / "out/deep").iterdir()}
    for name, data in SAMPLES.items():
        judge = JUDGES[(folder / name).suffix]
        assert judge(re.sub(NOTES, b"", results[name])) == judge(data)
    for name, expected in {
        "a.po": 'msgstr "Der Mann sieht einen <b>roten</b> Ball.\\n"',
        "b.xliff": '<pc id="1">roten</pc> Ball.',
        "a.html": ">roten</a> Ball.",
        "a.md": '> - Der Mann sieht einen [roten](/x "y") Ball.',
        "a.json": "one {Die Frau findet den Schlüssel.}",
        "a.srt": "{\\an8}Der Mann sieht einen <i>roten</i> Ball.",
    }.items():
        assert expected in results[name].decode()


def test_units_of_all_files_share_a_batch_and_equal_ones_are_translated_once(
    translator, tmp_path, monkeypatch
):
    batches, search = [], translator.search
    monkeypatch.setattr(
        translator, "search", lambda units, *rest: batches.append(units) or search(units, *rest)
    )
    for name in "abc":
        (tmp_path / f"{name}.md").write_text(f"[{ONE}]({name})\n\n{ONE}\n\n# {ONE}\n")
    assert translator.translate_file(tmp_path, tmp_path / "out").translated == 9
    assert list(map(len, batches)) == [2]
    assert (tmp_path / "out/c.md").read_text() == f"[{EINS}](c)\n\n{EINS}\n\n# {EINS}\n"
    assert translator.translate_file(tmp_path, tmp_path / "out").translated == 9  # and not its own output


def test_in_place_only_files_that_keep_their_source_are_translated(translator, folder):
    (folder / "a.pot").write_text(f'msgid "{ONE}"\nmsgstr ""\n')
    report = translator.translate_file(folder, folder)
    assert [path.name for path in report.written] == ["a.po", "a.xlf", "b.xliff"]
    assert [path.name for path in translator.translate_file(folder, folder, format="srt").written] == [
        "a.srt"
    ]


def test_python_translates_any_other_file_line_by_line(translator, tmp_path):
    (tmp_path / "a.txt").write_bytes(f"  {ONE}\r\n\r\n<p>{ONE}".encode())
    translator.translate_file(str(tmp_path / "a.txt"), str(tmp_path / "b.txt"))
    assert (tmp_path / "b.txt").read_bytes() == f"  {EINS}\r\n\r\n<p>{EINS}".encode()


def test_a_line_s_placeholders_keep_their_order(translator):
    result = translator.translate("The man has found %.2f with %s.")
    assert result.text.index("%.2f") < result.text.index("%s")


def test_placeholders_that_the_model_swapped_are_put_back_with_a_warning(translator):
    found = translator.translate("The man sees %s. The woman finds %.2f.")
    result = with_placeholders_in_order(replace(found, source="%.2f and %s"))
    assert result.text == found.text.replace("%.2f", "%d").replace("%s", "%.2f").replace("%d", "%s")
    assert result.warnings[-1].kind == "placement"
    assert result.alignment.target == result.text
    assert [word for word in result.alignment.target_words if "%" in word] == ["%.2f", "%s"]


def test_one_bad_file_does_not_stop_a_folder(command, toy_model, folder, tmp_path):
    (folder / "bad.json").write_text("{\n,")
    (folder / "fr.po").write_text(TEXTS["a.po"].replace("Language: de", "Language: fr"))
    status, out, err = command("translate", toy_model, folder, "-o", tmp_path / "out")
    assert (status, out) == (2, "")
    assert f"nmt: {folder / 'bad.json'}, line 2: not valid JSON" in err
    assert f"{folder / 'fr.po'} is a catalogue for fr" in err
    assert "Files: 9 written, 1 failed, 2 left out.\nUnits: 25 translated, 2 kept, " in err
    assert sorted(path.name for path in (tmp_path / "out").rglob("*.*")) == sorted(SAMPLES)


def test_a_warning_names_the_file_the_line_and_the_file_s_own_markup(
    command, toy_model, tmp_path, monkeypatch
):
    monkeypatch.setattr("nmt.text.marks.LINKED", 9)
    (tmp_path / "a.html").write_text("<p>\nThe man sees a <b>red</b> ball.")
    status, _, err = command(
        "translate", toy_model, tmp_path / "a.html", "-o", tmp_path / "b.htm", "--strict"
    )
    assert status == 1
    assert err == (
        f"{tmp_path / 'a.html'}, line 2: the place of '<b>red' is a guess.\n"
        "Units: 1 translated, 0 kept, 1 flagged.\n"
    )


def test_the_ending_or_the_flag_chooses_between_a_format_and_lines(command, toy_model, tmp_path):
    text = "The man sees\na red ball.\n"
    (source := tmp_path / "a.md").write_text(text)
    _, lines, hint = command("translate", toy_model, source)
    assert lines.count("\n") == 2 and "add --format markdown" in hint
    assert command("translate", toy_model, "--format", "md", stdin=text.encode()).out == f"{EINS}\n"
    assert (
        "--format"
        not in command("translate", toy_model, source, "-o", tmp_path / "b.md", "--format", "lines").err
    )
    assert (tmp_path / "b.md").read_text() == lines
    command("translate", toy_model, source, "-o", source)
    assert source.read_text() == f"{EINS}\n"


def test_a_reviewed_output_is_not_replaced(command, toy_model, tmp_path):
    (source := tmp_path / "a.pot").write_text(f'msgid "{ONE}"\nmsgstr ""\n')
    arguments = "translate", toy_model, source, "-o", (output := tmp_path / "de.po")
    assert [command(*arguments).status for _ in range(2)] == [0, 0]
    output.write_text(reviewed := output.read_text().replace("#, fuzzy\n", ""))
    status, _, err = command(*arguments, "--retranslate")
    assert (status, output.read_text()) == (2, reviewed)
    assert "translations would be lost" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in"], "Name a folder with -o"),
        (["in", "-o", "out", "--json"], "--json is for lines"),
        (["in", "-o", "out", "--format", "rtf"], "There is no format 'rtf'"),
        (["in/deep/a.po", "--retranslate"], "--retranslate is for PO and XLIFF"),
        (["in/deep", "-o", "in"], "is also an input"),
        (["missing.po", "-o", "out.po"], "Cannot read missing.po"),
    ],
)
def test_a_mistake_gets_a_message(command, toy_model, folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder.parent)
    (folder / "deep/deep").mkdir()
    (folder / "deep/deep/a.md").write_text("a")
    status, _, err = command("translate", toy_model, *arguments)
    assert status == 2 and message in err


def test_a_folder_s_output_never_replaces_the_model(command, toy_model, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    assert "is also an input" in command("translate", toy_model, tmp_path, "-o", toy_model).err


def test_files_need_no_torch_and_lines_need_no_parser(toy_model, folder, tmp_path):
    script = """import sys
from nmt.cli.main import main
main(["translate", sys.argv[1]])
assert not {"markdown_it", "nmt.documents.document"} & set(sys.modules)
main(["translate", *sys.argv[1:]])
assert "torch" not in sys.modules"""
    arguments = [sys.executable, "-c", script, toy_model, folder, "-o", tmp_path / "out", "--device", "cpu"]
    subprocess.run(arguments, input=ONE.encode(), check=True, capture_output=True)
