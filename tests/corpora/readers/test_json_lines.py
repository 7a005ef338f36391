import pytest

from nmt.base.errors import NmtError


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('{"id": "7", "translation": {"DE": "Hund", "fr": "chien", "en-US": "dog"}}', None),
        ('{"n": 7, "first": "dog", "second": "Hund", "tags": ["a"]}', None),
        ('{"id": "7", "tgt": "Hund", "src": "dog"}', None),
        ('["dog", "Hund"]', None),
        ('{"a": {"text": "Hund"}, "b": {"text": "dog"}}', ("b.text", "a.text")),
    ],
)
def test_shapes(read, text, columns):
    assert read("a.jsonl", text, columns=columns) == [("dog", "Hund")]


def test_missing_values_are_empty_and_numbers_keep_their_spelling(read):
    text = '{"en": "a"}\n{"de": NaN, "en": null}\n{"de": "1,50", "en": 1.50}'
    assert read("a.jsonl", text) == [("a", ""), ("", ""), ("1.50", "1,50")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"en": "a",', "not JSON Lines"),
        ('[{"en": "a", "de": "b"}]', "not JSON Lines"),
        ('{"en": ["a"], "de": "b"}', "'en' does not hold text"),
        (r'{"en": "\ud83d", "de": "b"}', "'en' holds half a character"),
        ('{"a": ' + "[" * 101 + "]" * 101 + "}", "nested deeper"),
        ("[" * 200_000, "nested deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_lines(read, line, message):
    with pytest.raises(NmtError, match=f"line 2: {message}"):
        read("a.jsonl", '{"en": "a", "de": "b"}\n' + line)


def test_a_missing_language_is_not_replaced_by_another(read):
    with pytest.raises(NmtError, match="no column matches the language de"):
        read("a.jsonl", '{"translation": {"en": "dog", "fr": "chien"}}')
