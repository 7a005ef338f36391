import json

import pytest

from tests.stand_ins import saying, translate, units


def value(text, *stand_in):
    return json.loads(translate("a.json", json.dumps({"key": text}), *stand_in))["key"]


def test_only_string_values_change():
    text = (
        '{\r\n\t"a" : ["b",1.50, {"c":"d \\"e\\" {{f}}"}],\r\n\t"@a": {"g": "h"}, "i": null, "a": "\\u0031" }'
    )
    assert translate("a.json", text) == text.replace('"b"', '"B"').replace('d \\"e', 'D \\"E')


def test_a_file_that_escapes_its_letters_goes_on_doing_so():
    assert translate("a.json", '["\\u00e9"]') == '["\\u00c9"]'
    assert translate("a.json", '["e"]', saying("é")) == '["é"]'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "in {dir}: {n, plural, offset:1 =0 {none} one {# file} other {{who} and # more}}",
            "IN {dir}: {n, plural, offset:1 =0 {NONE} one {# FILE} other {{who} AND # MORE}}",
        ),
        (
            "{g, select, her {she has {n, plural, other {#}}} other {'{'a'}' {d, date, short}}}",
            "{g, select, her {SHE HAS {n, plural, other {#}}} other {'{'A'}' {d, date, short}}}",
        ),
        ("see $t(other.key) or @:menu.help for $USER$", "SEE $t(other.key) OR @:menu.help FOR $USER$"),
        ("no cars | one car", "NO CARS | ONE CAR"),
    ],
)
def test_a_message_keeps_its_syntax(before, after):
    assert value(before) == after


def test_each_branch_is_a_unit():
    message = "You have {n, plural, one {a <b>file</b>} other {# files}}."
    assert units("a.json", json.dumps([message])) == ["You have [0].", "a <b>file</b>", "[0] files"]


def test_the_model_cannot_add_syntax():
    assert value("for {name}", saying("l'{name} {x} }")) == "l’{name} x"
    assert value("for {name}", saying("für")) == "for {name}"
    said = {"a": "# {b} c'"}
    assert (
        value("{n, plural, other {a}}", lambda unit: said.get(unit.text, unit.text))
        == "{n, plural, other {b c’}}"
    )


@pytest.mark.parametrize(
    ("existing", "merged"),
    [
        ('{"b": {"d": "mine"}}', '{"a": "ONE","b": {"c": "TWO","d": "mine"},"e": ["FOUR", 1.50]}'),
        (
            '{\r\n\t"e" : ["\\u00e9", 2],\r\n\t"a": "",\r\n\t"z": "old"\r\n}',
            '{\r\n\t"e" : ["\\u00e9", 2],\r\n\t"a": "ONE",\r\n\t"b": {\r\n\t\t"c": "TWO",\r\n\t\t"d": "THREE"'
            '\r\n\t},\r\n\t"z": "old"\r\n}',
        ),
        (
            '\ufeff{"a": null, "b": "flat", "e": []}\n',
            '\ufeff{"a": null, "b": "flat", "e": ["FOUR", 1.50]}\n',
        ),
    ],
)
def test_an_existing_translation_gets_only_what_it_lacks(existing, merged):
    source = '{\n  "a": "one",\n  "b": {\n    "c": "two",\n    "d": "three"\n  },\n  "e": ["four", 1.50]\n}'
    assert translate("en.json", source, existing=existing.encode()) == merged
    assert translate("en.json", source, existing=merged.encode()) == merged
