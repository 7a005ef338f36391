from collections import Counter

import pytest

from nmt.server.detection import Detector, _words_of, source_words
from nmt.store.folder import load_model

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
    detector = Detector({code: Counter(_words_of(own)) for code, own in TEXTS.items()})
    assert next(iter(detector.confidences(text, list(TEXTS)))) == language


@pytest.mark.parametrize("name", ["taught_model", "toy_model"])
def test_the_only_language_is_not_certain_for_any_text(request, name):
    detector = Detector({"en": source_words(load_model(request.getfixturevalue(name)))})
    assert detector.confidences("The children carry the books.", ["en"])["en"] > 0.95
    for other in "Собака бежит по траве.", "Il pleut beaucoup aujourd'hui.", "12:30":
        assert detector.confidences(other, ["en"])["en"] < 0.05
