import json

import pytest

from nmt.base.translation import Match
from tests.stand_ins import saying, translate, units


def value(text, *stand_in):
    return json.loads(translate("a.json", json.dumps({"key": text}), *stand_in))["key"]


def test_only_string_values_change():
    text = (
        '{\r\n\t"a" : ["b",1.50, {"c":"d \\"e\\" {{f}}"}],\r\n\t"@a": {"g": "h"}, "i": null, "j": "\\u0031" }'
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
            "{g, select, her {SHE HAS {n, plural, one {#} other {#}}} other {'{'A'}' {d, date, short}}}",
        ),
        ("see $t(other.key) or @:menu.help for $USER$", "SEE $t(other.key) OR @:menu.help FOR $USER$"),
        ('open $t(a, {"b": "c (d)"}) for $$5', 'OPEN $t(a, {"b": "c (d)"}) FOR $$5'),
    ],
)
def test_a_message_keeps_its_syntax(before, after):
    assert value(before) == after


@pytest.mark.parametrize(
    ("message", "read_as"),
    [
        ("no cars | one car", "no cars[0]one car"),
        ("no cars|one car|{count} cars", "no cars[0]one car[1]{count} cars"),
        ("{0} None|[1,19] Some|[20,*] :count cars", "[0]None[1]Some[2]:count cars"),
        ("{0,1}Few|]1,Inf[ %count% cars", "[0]Few[1]%count% cars"),
        ("one: A car|some: Cars", "[0]A car[1]Cars"),
        ("%{n} car |||| %{n} cars", "%{n} car[0]%{n} cars"),
        ("{0} has `a|b`, {{ n | number }} or c || d", "{0} has `a|b`, {{ n | number }} or c || d"),
    ],
)
def test_the_bars_and_ranges_between_plural_forms_are_kept_from_the_model(message, read_as):
    assert units("a.json", json.dumps([message])) == [read_as]


@pytest.mark.parametrize("placeholder", ["{name}", "%s", ":name", "%name%", "__name__", "$t(a)", "{{name}}"])
def test_the_source_stays_if_a_placeholder_is_lost(placeholder):
    source = f"for {placeholder}"
    assert value(source, saying("für")) == source
    assert value(source, saying(f"給{placeholder}的")) == f"給{placeholder}的"


def test_doubled_apostrophes_show_that_a_message_is_java_s():
    assert value("it''s {0}", saying("c'est {0}")) == "c''est {0}"
    assert value("see {0}", saying("c'est {0}")) == "c’est {0}"


def test_values_that_only_a_program_reads_are_kept():
    values = {
        "icon": "home",
        "locale": "en",
        "fallbackLang": "no",
        "className": "btn btn-large",
        "currency": "USD",
        "any": [
            *("true", "en", "pt-BR", "image/png", "text/html; charset=utf-8", "Europe/Paris", "#fade", "2em"),
            *("MMM d, yyyy", "h:mm a", "M/d/y", "EEEE", "yyyy-MM-dd'T'HH:mm", "MMMM Do [at] HH", "yMMMd"),
        ],
    }
    assert units("a.json", json.dumps(values)) == []
    prose = {"icon": "Icon", "type": "type", "size": "too large", "home": "home", "mode": "Dark"}
    words = [
        "no",
        "it",
        "True",
        "a",
        "Add",
        "has",
        "am",
        "Days",
        "read/write",
        "sign-in",
        "a day",
        "Do",
        "I am",
    ]
    assert units("a.json", json.dumps([prose, words])) == [*prose.values(), *words]


def test_a_whole_plural_is_taken_from_a_memory():
    source, target = "{n, plural, one {a} other {b}}", "{n, plural, one {c} few {d} other {e}}"
    find = lambda text, context: Match(source, target, 1.0) if text == source else None  # noqa: E731
    assert json.loads(translate("a.json", json.dumps([source, "f"]), find=find)) == [target, "F"]


def test_each_branch_is_a_unit():
    message = "You have {n, plural, one {a <b>file</b>} other {# files}}."
    assert units("a.json", json.dumps([message])) == ["You have [0].", "a <b>file</b>", "2 files"]


def test_the_model_cannot_add_syntax():
    assert value("for {name}", saying("l'{name} {x} }")) == "l’{name} x"
    assert value("for {name}", saying("für")) == "for {name}"
    said = {"a": "# {b} c'"}
    assert (
        value("{n, plural, other {a}}", lambda unit: said.get(unit.text, unit.text))
        == "{n, plural, one {b c’} other {b c’}}"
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
