import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nmt
from nmt.alignment.word_model.hmm_file import load_hmm
from nmt.corpora.toy_grammar import generate_pairs
from nmt.store.folder import HMM_FILE
from tests.toy import train_arguments, write_corpus

WORDS = Path(__file__).parents[1] / "fixtures" / "words-format-2"
PAIRS = [
    ("The girl sees a key.", "Das Mädchen sieht einen Schlüssel."),
    ("", "Leer."),
    ("A ball.", "Ein Ball."),
]


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "pairs", PAIRS)


def test_one_line_for_each_pair_from_either_format(command, toy_model, corpus, tmp_path):
    bars = tmp_path / "pairs.txt"
    bars.write_text("".join(f"{source} ||| {target}\n" for source, target in PAIRS), encoding="utf-8")
    result = command("align", toy_model, "--pairs", corpus)
    first, empty, _ = result.out.splitlines()
    assert {"1-1", "4-4"} <= set(first.split())
    assert empty == ""
    assert command("align", toy_model, "--pairs", bars) == result


def test_json_has_the_same_links_with_words_and_offsets(command, toy_model, corpus):
    plain = command("align", toy_model, "--pairs", corpus).out.splitlines()[0]
    found = json.loads(command("align", toy_model, "--pairs", corpus, "--json").out.splitlines()[0])
    assert " ".join(f"{link['source']}-{link['target']}" for link in found["links"]) == plain
    assert found["target_words"][1] == {"text": "Mädchen", "start": 4, "end": 11}


def test_its_own_links_are_perfect_gold_links_in_their_own_base(command, toy_model, corpus, tmp_path):
    arguments, gold = ["align", toy_model, "--pairs", corpus, "--tokenized"], tmp_path / "gold"
    gold.write_text(command(*arguments).out + "\n")
    scored = command(*arguments, "--gold", gold, "--gold-base", 0)
    assert scored.out == "precision\t100.00\nrecall\t100.00\nerror rate\t0.00\n"
    gold.write_text("0-0\n\n\n")
    refused = command(*arguments, "--gold", gold)
    assert (refused.status, refused.out) == (2, "")
    assert "--gold-base 0" in refused.err


@pytest.mark.usefixtures("no_pictures")
def test_training_adds_an_hmm_of_every_corpus_and_resuming_keeps_it(command, toy_corpus, tmp_path):
    more, out = write_corpus(tmp_path / "more", [("A quokka.", "Ein Quokka.")]), tmp_path / "model"
    out.mkdir()
    (out / HMM_FILE).write_text("left by a run that never started")
    arguments = [*train_arguments(toy_corpus, out), "--train", toy_corpus, "--train", more]
    assert command(*arguments, "alignment.hmm=true", "--steps", 2).status == 0
    assert {"quokka", "girl"} <= set(load_hmm(out).lexicon.source.vocabulary.words)
    resumed = command(*arguments, "--steps", 3, "--resume")
    assert resumed.status == 0
    assert "word HMM" not in resumed.err.replace(str(tmp_path), "")
    assert command("align", out, "--pairs", more).status == 0

    (out / HMM_FILE).unlink()
    refused = command("align", out, "--pairs", more)
    assert refused.status == 2
    assert HMM_FILE in refused.err


@pytest.fixture
def bars(tmp_path):
    """The three pairs, a blank line, a pair that is too long, and enough others to learn from."""
    lines = [f"{source} ||| {target}" for source, target in [*PAIRS, *generate_pairs(300, seed=0)]]
    lines[3:3] = ["", "key " * 1100 + "||| Schlüssel", '=SUM(A1) "x" ||| =SUM(A1) "x"']
    (tmp_path / "pairs.en-de").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tmp_path / "pairs.en-de"


def test_with_no_model_it_learns_one_and_can_keep_it(command, bars, tmp_path):
    out = tmp_path / "words"
    learnt = command("align", "--pairs", bars, "--out", out)
    lines = learnt.out.splitlines()
    assert lines[:5] == ["0-0 1-1 2-2 3-3 4-4 5-5", "", "0-0 1-1 2-2", "", ""]
    assert len(lines) == 306
    assert "Pair 5 gets no links" in learnt.err
    assert command("align", out, "--pairs", bars, "--threads", 1).out == learnt.out
    assert nmt.Aligner.load(out).align(*PAIRS[0]).pharaoh() == lines[0]


def test_it_learns_from_a_pipe_without_torch(command, bars):
    script = "import sys; from nmt.cli.main import main; main(); assert 'torch' not in sys.modules"
    arguments = [sys.executable, "-c", script, "align", "--pairs", "-"]
    piped = subprocess.run(arguments, input=bars.read_bytes(), stdout=subprocess.PIPE, check=True)
    assert piped.stdout.decode() == command("align", "--pairs", bars).out


def test_the_lexicon_has_each_words_translations_and_no_formula(command, bars, tmp_path):
    command("align", "--pairs", bars, "--lexicon", tmp_path / "words.tsv")
    header, *rows = (line.split("\t") for line in (tmp_path / "words.tsv").read_text("utf-8").splitlines())
    assert header == ["source", "target", "probability", "reverse_probability", "count"]
    _, best, probability, _, count = next(row for row in rows if row[0] == "ball")
    assert (best, float(probability)) == ("ball", pytest.approx(1, abs=0.05))
    sources = (line.partition("|||")[0] for line in bars.read_text("utf-8").splitlines())
    assert float(count) == pytest.approx(sum(len(re.findall(r"\bball\b", text)) for text in sources), rel=0.1)
    assert all(cell[0].isalnum() for row in rows for cell in row)


def test_a_word_model_remembers_its_languages(command, corpus, tmp_path):
    assert "give -s and -t" in command("align", "--pairs", corpus).err
    learnt = command("align", "--pairs", corpus, "-s", "en", "-t", "de", "--out", tmp_path / "words")
    assert command("align", tmp_path / "words", "--pairs", corpus).out == learnt.out
    swapped = command("align", tmp_path / "words", "--pairs", corpus, "-s", "de", "-t", "en")
    assert "links en to de, not de to en" in swapped.err


def test_format_2_of_a_word_model_aligns_as_it_did(command):
    assert (
        command("align", WORDS, "--pairs", WORDS / "pairs.txt").out == (WORDS / "expected.links").read_text()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out model", "another model's folder"),
        ("--out pairs.en-de", "a folder is needed"),
        ("--out pairs.en-de/words", "a folder is needed"),
        ("--lexicon pairs.en-de", "also an input"),
        ("--lexicon words", "is a folder"),
        ("--out new --lexicon new/words.safetensors", "would both write"),
        ("words --lexicon words/words.safetensors", "also an input"),
        ("words --out new", "none is learnt"),
        ("words --reverse model", "both directions already"),
        ("model --lexicon new.tsv", "has no word model"),
        ("--reverse model", "there is no first"),
        ("-s en", "go together"),
    ],
)
def test_a_refusal_changes_no_file(
    command, attention_only_model, bars, tmp_path, monkeypatch, arguments, cause
):
    shutil.copytree(attention_only_model, tmp_path / "model")
    shutil.copytree(WORDS, tmp_path / "words")
    monkeypatch.chdir(tmp_path)

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before, refused = contents(), command("align", "--pairs", bars, *arguments.split())
    assert (refused.status, refused.out, contents()) == (2, "", before)
    assert cause in refused.err


def test_plot_shows_a_word_models_links_over_their_probabilities(command, tmp_path):
    for name in ("links.json", "links.html", "figures/"):
        assert command("plot", WORDS, "--pairs", WORDS / "pairs.txt", "-o", f"{tmp_path}/{name}").status == 0
    first, expected = (
        json.loads((tmp_path / "links.json").read_bytes())[0],
        (WORDS / "expected.links").read_text(),
    )
    rows = first["words"]["link_probabilities"]
    above = sorted((s, t) for t, row in enumerate(rows) for s, value in enumerate(row) if value > 0.5)
    assert above == [(link["source"], link["target"]) for link in first["links"]]
    assert " ".join(f"{s}-{t}" for s, t in above) == expected.splitlines()[0]
    assert sorted(path.name for path in (tmp_path / "figures").iterdir()) == ["0001.png", "0003.png"]
    assert "cannot translate" in command("plot", WORDS, "A ball.", "-o", tmp_path / "one.png").err
    assert "is a word model" in command("translate", WORDS).err


@pytest.mark.parametrize(("language", "highest"), [("es", 17.6), ("hu", 32.2), ("ru", 19.1)])
def test_a_small_real_corpus(command, shared_data, tmp_path, language, highest):
    folder = shared_data / "xl-wa" / language
    pairs, gold = folder / f"pairs.en-{language}", (folder / "gold").read_text()
    (tmp_path / "sample").write_bytes(b"".join(pairs.read_bytes().splitlines(True)[: gold.count("\n")]))
    command("align", "--pairs", pairs, "--out", tmp_path)
    flags = "--tokenized", "--json", "--gold", folder / "gold", "--gold-base", 0
    assert (
        json.loads(command("align", tmp_path, "--pairs", tmp_path / "sample", *flags).out)["error_rate"]
        < highest
    )
