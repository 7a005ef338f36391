from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import pytest

from nmt.server.served_models import Detector, source_words
from nmt.store.folder import load_model
from nmt.text.conventions import Conventions
from nmt.text.language_identifier import words_in

TEXTS = {
    "hsb": "dźěći hraja na dróze a mać čita knihu w zahrodźe a nan dźěła w měsće",
    "dsb": "źiśi graju na droze a maś cyta knigły w gumnje a nan źěła w měsće",
    "chr": "ᎣᏏᏲ ᏙᎯᏧ ᎠᏴ ᎣᏍᏓ ᏩᏙ",
    "ja": "犬が公園を走っている。私は本を読む。",
}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Mać dźěła.", "hsb"),
        ("MAŚ ŹĚŁA", "dsb"),
        ("dźěćo hraje", "hsb"),
        ("ᎣᏏᏲ", "chr"),
        ("私は Python を読む", "ja"),
    ],
)
def test_any_language_is_known_by_its_words_and_its_spelling(text, language):
    detector = Detector({code: Counter(words_in(own)) for code, own in TEXTS.items()})
    assert next(iter(detector.confidences(text, list(TEXTS)))) == language


@pytest.mark.parametrize("name", ["taught_model", "toy_model"])
def test_the_only_language_is_not_certain_for_any_text(request, name):
    detector = Detector({"en": source_words(load_model(request.getfixturevalue(name)))})
    assert detector.confidences("The children carry the books.", ["en"])["en"] > 0.95
    for other in "Собака бежит по траве.", "Il pleut beaucoup aujourd'hui.", "12:30":
        assert detector.confidences(other, ["en"])["en"] < 0.05


def test_a_script_without_case_is_known_by_the_pieces_of_that_script(taught_model):
    """As in a model from both Japanese and Korean, which writes neither."""
    pieces, model = ["犬が", "は", " 개가", " 달린다", " Ball"], load_model(taught_model)
    tokenizer = Mock(
        conventions=Conventions(("the",), (), False, False), text_of=pieces.__getitem__, __len__=lambda _: 5
    )
    model = replace(model, tokenizer=tokenizer, corpus=model.corpus.with_unwritten({0, 1, 2, 3}))

    def words_of(language):
        data = model.settings.data.model_copy(update={"source_lang": language})
        return set(source_words(replace(model, settings=model.settings.model_copy(update={"data": data}))))

    assert words_of("jpn") == {"犬", "が", "は"} and words_of("ko-KR") == {"犬", "개가", "달린다"}
    assert words_of("xx") == {"the", "犬", "が", "は", "개가", "달린다"}
