import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import nmt
from tests.toy import tiny_settings, write_corpus

SOURCE = "Today the old man picks up a red ball."


def exported(command, model, tmp_path, *arguments):
    result = command("plot", model, *arguments, "-o", tmp_path / "weights.json")
    assert result.status == 0, result.err
    return json.loads((tmp_path / "weights.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("html", b"<!doctype")])
def test_the_name_chooses_the_format(command, toy_model, tmp_path, suffix, start):
    output = tmp_path / "new folder" / f"ball.{suffix}"
    assert command("plot", toy_model, SOURCE, "-o", output).status == 0
    assert output.read_bytes().startswith(start)


def test_it_draws_what_translate_gives(command, toy_model, tmp_path):
    [entry] = exported(command, toy_model, tmp_path, SOURCE, "--precision", "float32")
    translation = nmt.Translator.load(toy_model, precision="float32").translate(SOURCE)
    assert entry["target"] == translation.text
    assert entry["words"]["source"] == [*SOURCE[:-1].split(), ".", "</s>"]
    assert entry["links"] == translation.alignment.to_dict()["links"]
    np.testing.assert_allclose(entry["pieces"]["attention"], translation.attention, atol=1e-4)


def test_protected_text_is_labelled_as_it_was_written(command, toy_model, tmp_path):
    [entry] = exported(command, toy_model, tmp_path, "The <b>king</b> finds {name}. The cook finds a ball.")
    words = entry["words"]
    assert words["source"][:5] == ["The", "king", "finds", "{name}", "."]
    assert "{name}" in words["target"]
    np.testing.assert_allclose(np.sum(words["attention"], axis=1), 1, atol=1e-3)


def test_neighbouring_stand_ins_keep_their_own_labels(command, toy_model, tmp_path):
    [entry] = exported(command, toy_model, tmp_path, "The king 🐕 finds {name} and {other}.")
    for side in "source", "target":
        labels = {label.split()[0] for label in entry["pieces"][side]}
        assert {"🐕", "{name}", "{other}"} <= labels


def test_a_paragraph_has_scores_only_within_its_sentences(toy_model):
    translator = nmt.Translator.load(toy_model, precision="float32")
    whole, alone = translator.inspect(f"The king finds a ball. {SOURCE}"), translator.inspect(SOURCE)
    np.testing.assert_allclose(whole.sentences[1].scores, alone.scores, atol=1e-4)
    rows, columns = alone.scores.shape
    assert np.isneginf(whole.scores[-rows:, :-columns]).all()
    np.testing.assert_allclose(whole.scores[-rows:, -columns:], alone.scores, atol=1e-4)


def test_a_report_names_what_it_leaves_out_and_needs_no_library_for_pictures(toy_model, tmp_path):
    lines = tmp_path / "in.txt"
    lines.write_text(f"{SOURCE}\n\nhttps://example.com\n")
    script = f"""
import sys
from nmt.cli.main import main
for name in "/a.html", "/a.json":
    main(["plot", {str(toy_model)!r}, "--input", {str(lines)!r}, "-o", {str(tmp_path)!r} + name])
print(sorted({{"matplotlib", "PIL", "torch"}} & sys.modules.keys()))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
    assert '["Line 2 is blank.","Line 3 is left out. ' in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_given_pairs_carry_their_gold_links(command, toy_model, tmp_path):
    corpus = write_corpus(tmp_path / "pairs", [("the king", "der König"), ("a ball", "ein Ball")])
    (tmp_path / "gold").write_text("1-1 2-2\n1p1 2-2\n")
    entries = exported(command, toy_model, tmp_path, "--pairs", corpus, "--gold", tmp_path / "gold")
    assert [entry["target"] for entry in entries] == ["der König", "ein Ball"]
    assert entries[1]["gold"] == {"sure": [[1, 1]], "possible": [[0, 0], [1, 1]]}


def test_a_warning_counts_pairs_from_the_start_of_the_corpus(command, toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr("nmt.plots.entry_maker.CHUNK", 1)
    corpus = write_corpus(tmp_path / "pairs", [("the king", "der König"), ("king " * 2000, "König")])
    result = command("plot", toy_model, "--pairs", corpus, "-o", tmp_path / "weights.json")
    assert "Pair 2 gets no links" in result.err and "Pair 1" not in result.err
    lines = f"the king\n{'{a} ' * 1100}\n".encode()
    result = command("plot", toy_model, "--input", "-", "--tokenized", "-o", tmp_path / "a.json", stdin=lines)
    assert "Pair 2 gets no links" in result.err and "Pair 1" not in result.err


def test_models_are_drawn_side_by_side_from_one_input(command, toy_model, taught_model, tmp_path):
    arguments = [toy_model, "--beside", taught_model, "--label", "large", "--label", "small", "--input", "-"]
    for name in "a.svg", "a.html":
        assert command("plot", *arguments, "-o", tmp_path / name, stdin=b"The king.\n").status == 0
    assert re.findall("<!-- (large|small) -->", (tmp_path / "a.svg").read_text()) == ["large", "small"]
    assert re.findall('"(large|small)"', (tmp_path / "a.html").read_text("utf-8")) == ["large", "small"]


def test_a_folder_names_each_figure_by_its_line(command, toy_model, tmp_path):
    lines, folder = f"{SOURCE}\n\n{'king ' * 2000}\nThe king.\n", tmp_path / "figures"
    arguments = ["--input", "-", "-o", folder, "--format", "svg", "--show", "links"]
    result = command("plot", toy_model, *arguments, stdin=lines.encode())
    assert "Line 3 is left out" in result.err
    assert sorted(path.name for path in folder.iterdir()) == ["0001.svg", "0004.svg"]
    assert ElementTree.parse(folder / "0004.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        ([], "a.png", "Give one thing"),
        ([" "], "a.png", "nothing to draw"),
        ([SOURCE, "--cmap", "blue"], "a.png", "no colour map"),
        ([SOURCE, "--style", "ieeee"], "a.png", "ggplot"),
        ([SOURCE, "--size", "3"], "a.html", "are for .png"),
        ([SOURCE, "--label", "a", "--label", "b"], "a.png", "one --label for each"),
        ([SOURCE], "a.jpg", "End it with"),
        (["--input", "-"], "a.png", "only one sentence"),
        (["--input", "-", "--target", "x"], "a.html", "use --pairs"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(command, toy_model, tmp_path, arguments, name, message):
    result = command("plot", toy_model, *arguments, "-o", tmp_path / name, stdin=b"The king.\nA ball.\n")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert message in result.err


def test_a_model_without_attention_is_refused(command, toy_corpus, tmp_path):
    nmt.train(
        tiny_settings(toy_corpus, {"model.decoder": "no-attention", "training.steps": 1}), tmp_path / "m"
    )
    for arguments in ["plot", SOURCE, "-o", tmp_path / "a.png"], ["align", "--pairs", toy_corpus]:
        result = command(arguments[0], tmp_path / "m", *arguments[1:])
        assert result.status == 2
        assert "attention" in result.err
