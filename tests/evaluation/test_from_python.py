import json
import logging

import pytest

import nmt
from nmt.evaluation.translation_scores import TranslationScorer
from tests.toy import toy_pairs, write_corpus


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "test", toy_pairs(20, seed=4))


def test_python_gets_what_the_command_prints(command, toy_model, corpus):
    result = nmt.evaluate(toy_model, corpus, beam=2)
    arguments = "evaluate", toy_model, "--test", corpus, "--beam", 2
    assert (f"{result}\n", result.to_dict()) == (
        command(*arguments).out,
        json.loads(command(*arguments, "--json").out),
    )
    assert result.scores["BLEU"] == result.to_dict()["BLEU"]["score"] > 50 and len(result.outputs) == 20


def test_loaded_models_and_files_are_compared(toy_model, corpus):
    plain, forced = (nmt.Translator.load(toy_model, glossary=terms) for terms in (None, {"the": "x"}))
    scores = [
        one["BLEU"]["score"]
        for one in nmt.evaluate([plain, forced, f"{corpus}.de"], corpus).to_dict()["systems"]
    ]
    assert scores[1] < scores[0] <= scores[2] == pytest.approx(100)


def test_one_logger_silences_every_message(toy_model, corpus, capsys, caplog):
    nmt.evaluate(toy_model, corpus)
    assert capsys.readouterr().err
    caplog.set_level(logging.ERROR, "nmt")
    nmt.evaluate(toy_model, corpus)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "text", ["สุนัขวิ่งอยู่ในสวน", "ខ្ញុំស្រឡាញ់អ្នក", "ကျွန်တော်ကျောင်းသွားတယ်", "བོད་སྐད་ཤེས་ཀྱི་ཡོད།", "狗在公园里跑步"]
)
def test_a_perfect_translation_without_spaces_scores_100_whatever_its_code(text):
    bleu, _ = TranslationScorer("xx", None, [text]).report([text], [text])
    assert bleu.value == pytest.approx(100) and "tok:char" in bleu.signature
