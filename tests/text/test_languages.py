import pytest

from nmt.text.languages import best_matches, language_name, primary_language


@pytest.mark.parametrize(
    ("code", "primary", "name"),
    [
        ("EN", "en", "English"),
        ("kor", "ko", "Korean"),
        ("ger", "de", "German"),
        ("zh-CN", "zh", "Chinese"),
        ("jpn_Jpan", "ja", "Japanese"),
        ("tl", "tl", "Tagalog"),
        ("src", "src", "src"),
        ("typos", "typos", "typos"),
    ],
)
def test_codes_and_names(code, primary, name):
    assert (primary_language(code), language_name(code)) == (primary, name)


@pytest.mark.parametrize(
    ("code", "labels", "expected"),
    [
        ("en", ["de", " EN "], [1]),
        ("en", ["en-US", "en_GB"], [0, 1]),
        ("en", ["en-US", "en"], [1]),
        ("en-US", ["en-GB", "en"], [1]),
        ("zh-Hant", ["zh-Hans"], []),
        ("de", ["de-icing", "dear", "deu_Latn"], [2]),
        ("de", ["English", "Deutsch", "german"], [1, 2]),
    ],
)
def test_best_matches(code, labels, expected):
    assert best_matches(code, labels) == expected
