import json

import pytest

from nmt.alignment.word_model.hmm_file import HMM_FILE, load_hmm
from tests.toy import train_arguments, write_corpus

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
