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
        ("zh-Hant", ["zh-Hans", "zh", "zh-CN", "zh_TW", "zh-HK"], [3, 4]),
        ("zh", ["zh_TW", "zh-Hant", "zh_CN", "zho_Hans"], [2, 3]),
        ("zh-Hans", ["zh-CN", "zh-TW"], [0]),
        ("zh-TW", ["zh", "zh-HK", "zh-Hant", "zh_Hant_TW"], [2, 3]),
        ("zh", ["Chinese (Traditional)", "Chinese (Simplified)", "Chinese (zh-TW)"], [1]),
        ("sr", ["sr-Latn", "sr@latin", "sh", "sr_RS", "sr-Cyrl"], [3, 4]),
        ("sr-Latn", ["sr", "sr_RS@latin", "sr-ME"], [1, 2]),
        ("pa", ["pa-PK", "pa-IN"], [1]),
        ("ko", ["kor_Hang"], [0]),
        ("ca", ["ca@valencia", "ca@example.org"], [0]),
        ("de", ["de-icing", "dear", "deu_Latn"], [2]),
        ("de", ["English", "Deutsch", "german"], [1, 2]),
    ],
)
def test_best_matches(code, labels, expected):
    assert best_matches(code, labels) == expected
