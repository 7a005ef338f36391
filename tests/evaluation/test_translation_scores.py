import json
import subprocess
import sys

import pytest

from nmt.base.errors import NmtError
from nmt.evaluation.translation_scores import TranslationScorer

GERMAN = (
    ["Ein Hund rennt über das Gras.", "Zwei Männer stehen, am Herd.", ""],
    ["Ein Hund läuft über das Gras.", "Zwei Männer stehen am Herd.", "Hallo!"],
)
CHINESE = (["一只狗在草地上跑。", "两个人在做饭。"], ["一只狗跑过草地。", "两个男人在做饭。"])


@pytest.mark.parametrize(("language", "known_as", "texts"), [("de", "de", GERMAN), ("zh-CN", "zh", CHINESE)])
def test_agrees_with_the_sacrebleu_command(tmp_path, language, known_as, texts):
    for name, lines in zip(["hypotheses", "references"], texts, strict=True):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    arguments = f"references -i hypotheses -l en-{known_as} -m bleu chrf -w 4 -f json".split()
    expected = json.loads(
        subprocess.check_output([sys.executable, "-m", "sacrebleu", *arguments], cwd=tmp_path)
    )

    scorer = TranslationScorer(language)
    scores = scorer.report(*texts)
    assert [(score.name, round(score.value, 4), score.signature) for score in scores] == [
        (score["name"], score["score"], score["signature"]) for score in expected
    ]
    assert scores[0].details == expected[0]["verbose_score"]
    assert scorer.bleu(*texts) == scores[0].value > 0


@pytest.mark.parametrize(
    ("language", "tokenizer"),
    [("kor", "ko-mecab"), ("ja_JP", "ja-mecab"), ("zho_Hans", "zh"), ("kok", "13a")],
)
def test_the_tokeniser_follows_the_language_however_it_is_spelt(language, tokenizer):
    assert TranslationScorer(language).tokenize == tokenizer


def test_a_named_tokeniser_wins():
    assert "tok:char" in TranslationScorer("ja", tokenize="char").report(*CHINESE)[0].signature


def test_an_unknown_tokeniser_lists_the_known_ones():
    with pytest.raises(NmtError, match=r"'moses'.*13a"):
        TranslationScorer("de", tokenize="moses")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ko_mecab.MeCab", None)
    with pytest.raises(NmtError, match=r"pip install 'sacrebleu\[ko\]'"):
        TranslationScorer("ko")


def test_unequal_or_empty_sides_are_refused():
    with pytest.raises(NmtError, match="1 translations against 3 references"):
        TranslationScorer("de").bleu(GERMAN[0][:1], GERMAN[1])
    with pytest.raises(NmtError, match="nothing to score"):
        TranslationScorer("de").report([], [])
