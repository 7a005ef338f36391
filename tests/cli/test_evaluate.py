import json
import unicodedata

import pytest
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from tests.toy import toy_pairs, write_corpus

PAIRS = toy_pairs(60, seed=4)
REFERENCES = [target for _, target in PAIRS]
SYSTEMS = {
    name: [text[: len(text) // 2] if number % every == 0 else text for number, text in enumerate(REFERENCES)]
    for name, every in {"a.txt": 3, "_$b$.txt": 4}.items()
}


@pytest.fixture
def evaluate(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus("test", PAIRS)
    for name, lines in SYSTEMS.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    return lambda *arguments: command("evaluate", *arguments, "--test", "test")


def test_files_are_compared_by_sacrebleus_paired_bootstrap(evaluate):
    systems = json.loads(evaluate(*SYSTEMS, "-s", "en", "-t", "de", "--json").out)["systems"]
    _, expected = PairedTest(list(SYSTEMS.items()), {"BLEU": BLEU()}, [REFERENCES], "bs")()
    found = [(one["BLEU"]["score"], one["BLEU"]["margin"], one["BLEU"]["p"]) for one in systems]
    assert found == [(one.score, one.ci, one.p_value) for one in expected["BLEU"]]
    alone = evaluate("a.txt", "-s", "en", "-t", "de", "--confidence").out
    assert f"= {found[0][0]:.2f} ± {found[0][1]:.2f} " in alone


def test_a_model_and_its_own_translations_however_saved_are_identical(evaluate, toy_model, tmp_path):
    evaluate(toy_model, "-o", "own.txt")
    text = unicodedata.normalize("NFD", (tmp_path / "own.txt").read_text(encoding="utf-8"))
    (tmp_path / "own.txt").write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    _, first, same, other, *_ = evaluate(toy_model, "own.txt", "a.txt").out.splitlines()
    assert same.split()[1:7] == first.split()[1:] and same.endswith(f"identical to {toy_model}")
    assert "identical" not in other and other.split()[4] == "0.001"
    assert json.loads(evaluate(toy_model, "own.txt", "--json").out)["systems"][1]["BLEU"]["p"] == 1


def test_bleu_by_length_scores_each_range_alone(evaluate, tmp_path):
    write_corpus(
        "test", [("word " * (3 if number < 20 else 31), one) for number, one in enumerate(REFERENCES)]
    )
    result = evaluate(*SYSTEMS, "-s", "en", "-t", "de", "--plot", "lengths.svg")
    short, long = (line.split() for line in result.out.splitlines()[-2:])
    assert (short[:2], long[:2]) == (["1-5", "20"], ["31-35", "40"])
    assert long[2:] == [
        f"{BLEU().corpus_score(one[20:], [REFERENCES[20:]]).score:.2f}" for one in SYSTEMS.values()
    ]
    assert "_$b$.txt" in (tmp_path / "lengths.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt"], "Give -s and -t"),
        (["short.txt", "-s", "en", "-t", "de"], "short.txt has 1 lines, and test has 60 pairs"),
        (["a.txt", "a.txt", "-o", "out"], "-o saves one system"),
        (["a.txt", "--plot", "a.jpg"], ".png"),
    ],
)
def test_a_mistake_is_named(evaluate, tmp_path, arguments, message):
    (tmp_path / "short.txt").write_text("Hallo\n")
    result = evaluate(*arguments)
    assert result.status == 2 and message in result.err
