import json
import subprocess
import sys

import numpy as np
import pytest

import nmt
from tests.toy import NMT, start, toy_pairs, write_corpus

PAIRS = toy_pairs(40, seed=21)
SOURCES = [source for source, _ in PAIRS]


def test_one_line_out_for_each_line_in(command, taught_model):
    translator = nmt.Translator.load(taught_model)
    lines = [*SOURCES[:20], "", "  ", *SOURCES[20:]]
    expected = [translator.translate(line).text for line in lines]
    assert (
        expected[20] == ""
        and sum(text == target for text, (_, target) in zip(expected, PAIRS[:20], strict=False)) > 5
    )
    for threads in (1, 3):
        result = command(
            "translate", taught_model, "--threads", threads, stdin="\r\n".join(lines).encode("utf-8-sig")
        )
        assert result.out.split("\n") == [*expected, ""]


def test_json_and_n_best(command, taught_model):
    stdin = f"{SOURCES[0]}\n\n".encode()
    full, blank = map(
        json.loads, command("translate", taught_model, "--json", "--n-best", 3, stdin=stdin).out.splitlines()
    )
    scores = [one["score"] for one in full["n_best"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True) and full["score"] == scores[0]
    assert np.shape(full["attention"]) == (len(full["pieces"]), len(full["source_pieces"]))
    np.testing.assert_allclose(np.sum(full["attention"], axis=1), 1, atol=0.01)
    assert blank["text"] == ""
    plain = command("translate", taught_model, "--n-best", 3, stdin=stdin).out.splitlines()
    assert plain[0].split("\t") == [one["text"] for one in full["n_best"]]


def test_bad_input_overwrites_nothing(command, taught_model, tmp_path):
    source, output = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_bytes(b"The dog sleeps.\n\xe9\n")
    output.write_text("kept")
    result = command("translate", taught_model, source, "-o", output)
    assert result.status == 2 and "in.txt, line 2" in result.err
    assert output.read_text() == "kept"


def test_the_output_may_replace_the_input(command, taught_model, tmp_path):
    path = tmp_path / "text"
    path.write_text("\n".join(SOURCES))
    expected = command("translate", taught_model, path).out
    assert command("translate", taught_model, path, "-o", path).status == 0
    assert path.read_text(encoding="utf-8") == expected


def test_strict_fails_after_every_line_is_written(command, taught_model, tmp_path):
    stdin = f"{SOURCES[0]}\n{'the man sees the key, ' * 40}\n{SOURCES[1]}\n".encode()
    assert command("translate", taught_model, stdin=stdin).status == 0
    result = command("translate", taught_model, "--strict", "--json", "-o", tmp_path / "out", stdin=stdin)
    assert result.status == 1 and result.err.startswith("Line 2: ")
    first, second, third = map(json.loads, (tmp_path / "out").read_bytes().splitlines())
    assert first["warnings"] == third["warnings"] == [] and second["warnings"][0]["kind"] == "cut"
    assert second["attention"] is None and len(second["sentences"]) > 1
    assert first["links"] and first["source_words"][0]["text"] == SOURCES[0].split()[0]


def test_evaluate_takes_the_text_flags_and_says_so(command, taught_model, tmp_path):
    (tmp_path / "terms.csv").write_text("de;en\nDietrich;key\n")
    test = write_corpus(tmp_path / "test", [("The man sees the key. A king finds the ball.", "Etwas.")])
    flags = ["--glossary", tmp_path / "terms.csv", "--protect", "ki.g", "--unprotect", "urls,emoji"]
    text = command("translate", taught_model, f"{test}.en", *flags).out
    assert "Dietrich" in text and "king" in text
    result = command("evaluate", taught_model, "--test", test, "-o", tmp_path / "out", *flags)
    assert (tmp_path / "out").read_text(encoding="utf-8") == text and "splitting on" in result.err
    result = command("evaluate", taught_model, "--test", test, "--no-split", "--json")
    assert json.loads(result.out)["translation"]["split"] is False


def test_a_reader_that_leaves_ends_it_quietly(taught_model, tmp_path):
    (tmp_path / "in").write_text(f"{SOURCES[0]}\n" * 50_000)
    process = start([NMT, "translate", taught_model, tmp_path / "in"])
    assert process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait(timeout=60)) == ("", 141)


def test_a_line_is_answered_before_the_next_is_sent(taught_model):
    process = start([NMT, "translate", taught_model])
    for source in SOURCES[:2]:
        print(source, file=process.stdin, flush=True)
        assert process.stdout.readline().strip()
    assert process.communicate(timeout=60) == ("", "")


@pytest.mark.parametrize("arguments", [["translate"], ["translate", "--json"], ["info"]])
def test_translating_loads_no_training_library(taught_model, arguments):
    script = "import sys; from nmt.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [
        sys.executable,
        "-c",
        script,
        *arguments,
        taught_model,
        *["--device=cpu"] * (arguments != ["info"]),
    ]
    text = f"{SOURCES[0]}\nThe man sees a <b>red</b> %s."
    loaded = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.split()
    assert "nmt.store.folder" in loaded
    assert not {"torch", "pytorch_lightning", "datasets", "matplotlib", "pyarrow"} & set(loaded)


def test_evaluate_agrees_with_the_sacrebleu_command(command, taught_model, tmp_path):
    test, output = write_corpus(tmp_path / "test", PAIRS), tmp_path / "translations.de"
    ours = json.loads(command("evaluate", taught_model, "--test", test, "-o", output, "--json").out)
    sacrebleu = [
        sys.executable,
        "-m",
        "sacrebleu",
        f"{test}.de",
        "-i",
        output,
        "-m",
        "bleu",
        "chrf",
        "-w",
        "4",
    ]
    for theirs in json.loads(subprocess.run(sacrebleu, capture_output=True, check=True).stdout):
        assert ours[theirs["name"]]["score"] == pytest.approx(theirs["score"], abs=1e-4)
        assert ours[theirs["name"]]["signature"] == theirs["signature"]
    assert output.read_text() == command("translate", taught_model, f"{test}.en").out
    assert "also an input" in command("evaluate", taught_model, "--test", test, "-o", f"{test}.de").err
