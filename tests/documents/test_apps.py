"""An app's strings in each format: how they are read, spelt, and added to a file that is there."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from nmt.base.errors import NmtError
from tests.documents.test_promises import damaged
from tests.stand_ins import hostile, read, saying, shouting, translate, units

ANDROID = r"""<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="id" translatable="false">not this</string>
    <string name="a">it\'s <b>new</b>,
        <xliff:g id="n">dear %1$s</xliff:g>\n&lt;i>so&lt;/i></string>
    <string name="b"><![CDATA[<u>a & b</u>]]></string>
    <string name="c">"  it's  wide"</string>
    <string name="link">@string/a</string>
    <color name="red">#f00</color>
    <string-array name="d">
        <item>first</item>
        <item>@string/a</item>
    </string-array>
    <plurals name="e">
        <item quantity="one">%d file</item>
        <item quantity="other">%d files</item>
    </plurals>
</resources>
"""
QT = """<!DOCTYPE TS>
<TS version="2.1" language="en">
<context>
    <name>Main</name>
    <message>
        <source>&amp;Open %1</source>
        <translation type="unfinished"/>
    </message>
    <message numerus="yes">
        <source>%n file(s)</source>
        <translation>
            <numerusform>%n file</numerusform>
            <numerusform>%n files</numerusform>
        </translation>
    </message>
</context>
</TS>
"""
RAILS = """# Texts
en:
  base: &base
    a: plain words # a remark
    b: 'it''s %{name}'
  other:
    <<: *base
    c_html: |
      first <b>line</b>
      Second line
    d: >-
      folded
      words
    e: [one day, :symbol, 3]
  files:
    zero: no files
    one: "%{count} file"
    other: "%{count} files"
"""
APPLE = '/* Top */\n\n/* For a */\n"a" = "say \\"%@\\"\\n\\U00e9"; // after\n\n/* For b */\nb = "two";\n'
JAVA = "# Top\na = it''s {0}\nb\\ c: one \\\n    two \\u00e9\nd=it's %s\ne\n"


def unit(text, state="translated"):
    return {"stringUnit": {"state": state, "value": text}}


def plural(*states, **forms):
    return {"variations": {"plural": {name: unit(text, *states) for name, text in forms.items()}}}


def xcode(**strings):
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : "))


XCODE = xcode(
    bare={},
    brand={"shouldTranslate": False},
    done={"localizations": {"en": unit("done"), "ru": unit("mine")}},
    files={
        "comment": "A count",
        "localizations": {"en": plural(one="%lld file", other="%lld files"), "uk": unit("x")},
    },
)
SOURCES = {
    "a.xml": ANDROID,
    "a.ts": QT,
    "a.yml": RAILS,
    "a.strings": APPLE,
    "a.properties": JAVA,
    "a.xcstrings": XCODE,
    "a.arb": '{"@@locale": "en", "a": "{n, plural, =1{one file} other{{n} files}}", "@a": {"x": "y"}}',
}


def agreeing(unit):
    """Shows which number it was given."""
    return shouting(unit) + "".join(f"~{'abcdef'[int(one)]}" for one in unit.text[:1] if one.isdigit())


def onto(name, existing, source=None, **options):
    return translate(name, source or SOURCES[name], existing=existing.encode(), **options)


def test_android():
    assert (
        translate("a.xml", ANDROID, target="ja")
        == ANDROID.split("\n    <string")[0]
        + r"""
    <string name="a">IT\'S <b>NEW</b>, <xliff:g id="n">dear %1$s</xliff:g>\n&lt;i&gt;SO&lt;/i&gt;</string>
    <string name="b"><![CDATA[<u>A & B</u>]]></string>
    <string name="c">\u0020\u0020IT\'S \u0020WIDE</string>
    <string-array name="d">
        <item>FIRST</item>
        <item>@string/a</item>
    </string-array>
    <plurals name="e">
        <item quantity="other">%d FILES</item>
    </plurals>
</resources>
"""
    )


def test_android_s_file_gets_the_namespace_that_a_new_string_needs():
    for existing in (
        "<resources/>",
        '<resources>\n  <string name="c">mine</string> <!-- Kim -->\n</resources>',
    ):
        result = onto("a.xml", existing)
        assert result.startswith("<resources xmlns:xliff=") and "<b>NEW</b>" in result
    assert '\n  <string name="c">mine</string> <!-- Kim -->\n  <string-array' in result


def test_rails():
    assert (
        translate("a.yml", RAILS, agreeing, target="ru")
        == """# Texts
ru:
  base: &base
    a: PLAIN WORDS # a remark
    b: 'IT''S %{name}'
  other:
    <<: *base
    c_html: |
      FIRST <b>LINE</b>
      SECOND LINE
    d: >-
      FOLDED WORDS
    e: [ONE DAY, :symbol, 3]
  files:
    zero: NO FILES
    one: "%{count} FILE~b"
    few: "%{count} FILES~c"
    many: "%{count} FILES~f"
    other: "%{count} FILES~f"
"""
    )


@pytest.mark.parametrize("text", ["no", "a: b", "1.5", "- a", "a #b", "*a", 'a"\\', "a\x85b"])
def test_yaml_reads_back_as_the_text_that_was_written(text):
    found = yaml.safe_load(
        translate("a.yml", "en:\n  a: word\n  b: |-\n    word\n", saying(text), target="no")
    )
    assert found == {"no": dict.fromkeys("ab", text.replace("\x85", ""))}


def test_yaml_is_added_at_the_file_s_own_depth_and_without_an_alias_that_leads_nowhere():
    problems, existing = [], "de:\r\n    base:\r\n        b: mine # Kim\r\n    other:\r\n        d:\r\n"
    result = onto("a.yml", existing, problems=problems)
    found = yaml.safe_load(result.replace(":symbol", "x"))["de"]
    assert found["base"] == {"a": "PLAIN WORDS", "b": "mine"} and "b: mine # Kim\r\n" in result
    assert (found["other"]["c_html"], found["other"]["d"]) == (
        "FIRST <b>LINE</b>\nSECOND LINE\n",
        "FOLDED WORDS",
    )
    assert len(problems) == 1 and "<< was left out" in problems[0]


def test_html_in_yaml_gets_no_stray_markup():
    assert (
        translate("a.yml", "en:\n  a_html: x\n", saying("a & b < c")) == "de:\n  a_html: a &amp; b &lt; c\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_apple(encoding):
    result = translate(
        "a.strings", APPLE.encode(encoding), existing='/* Kim */\n"b" = "mine";\n'.encode(encoding)
    )
    assert (
        result.decode(encoding)
        == '/* For a */\n"a" = "SAY \\"%@\\"\\nÉ"; // after\n\n/* Kim */\n"b" = "mine";\n'
    )


def test_java():
    assert units("a.properties", JAVA) == ["it's {0}", "one two é", "it's %s"]
    assert translate("a.properties", JAVA) == "# Top\na = IT''S {0}\nb\\ c: ONE TWO \\u00c9\nd=IT'S %s\ne\n"
    assert onto("a.properties", "x=é\ny", "y=é") == "x=é\ny=É"
    assert translate("a.properties", b"y=y", saying("éя"), existing=b"x=\xe9") == b"y=\xe9\\u044f\nx=\xe9"


def test_qt():
    result = translate("a.ts", QT, agreeing, target="ru")
    assert 'language="ru"' in result and '<translation type="unfinished">&amp;OPEN %1</translation>' in result
    assert [line.strip()[13:-14] for line in result.split("\n") if "numerusform" in line] == [
        "%n FILE~b",
        "%n FILES~c",
        "%n FILES~f",
    ]
    theirs = QT.replace('"en"', '"de"').replace('type="unfinished"/>', 'type="vanished">mine</translation>')
    assert onto("a.ts", theirs) == theirs.replace("vanished", "unfinished")


@pytest.mark.parametrize(
    ("source", "read_as"),
    [("Piece s&amp;ize:", "Piece size:"), ("&amp;URL", "URL"), ("a &amp;&amp; b", "a && b")],
)
def test_in_qt_any_letter_may_be_an_access_key(source, read_as):
    assert units("a.ts", QT.replace("&amp;Open %1", source))[0] == read_as


def test_xcode():
    forms = {"one": "%lld FILE~b", "few": "%lld FILES~c", "many": "%lld FILES~f", "other": "%lld FILES~f"}
    expected = json.loads(XCODE)["strings"]
    expected["bare"] = {"localizations": {"ru": unit("BARE", "needs_review")}}
    files = expected["files"]["localizations"]
    expected["files"]["localizations"] = dict(
        sorted((files | {"ru": plural("needs_review", **forms)}).items())
    )
    assert translate("a.xcstrings", XCODE, agreeing, target="ru") == xcode(**expected)


def test_arb():
    found = json.loads(
        translate("a.arb", SOURCES["a.arb"], agreeing, target="ru", destination=Path("app_ru_RU.arb"))
    )
    assert found == {
        "@@locale": "ru_RU",
        "a": "{n, plural, =1{ONE FILE} one{{n} FILES~c} few{{n} FILES~c} "
        "many{{n} FILES~f} other{{n} FILES~f}}",
        "@a": {"x": "y"},
    }
    assert onto("a.arb", '{"a": "mine"}') == '{"a": "mine"}'


def test_only_chrome_s_message_is_translated():
    entry = {
        "message": "for $USER$",
        "description": "A note",
        "placeholders": {"user": {"content": "Red Dog"}},
    }
    assert json.loads(translate("messages.json", json.dumps({"a": entry}))) == {
        "a": entry | {"message": "FOR $USER$"}
    }


@pytest.mark.parametrize(
    ("source", "language", "expected"),
    [
        ("a_one a_other", "ru", "a_one a_few a_many a_other"),
        ("a_zero a_one a_other", "ja", "a_zero a_other"),
        ("a_ordinal_one a_ordinal_two a_ordinal_few a_ordinal_other", "fr", "a_ordinal_one a_ordinal_other"),
        ("one other", "fr", "one many other"),
        ("step_one step_two step_other", "ja", None),
        ("one other name", "ja", None),
    ],
)
def test_plural_keys_follow_the_target_language(source, language, expected):
    text = json.dumps(dict.fromkeys(source.split(), "{{count}} files"), indent=1)
    assert " ".join(json.loads(translate("a.json", text, target=language))) == (expected or source)


@pytest.mark.parametrize(("language", "added"), [("fr", []), ("ru", ["a_few", "a_many"])])
def test_a_person_s_plural_gains_only_the_forms_that_everyday_numbers_need(language, added):
    source, existing = '{"a_one": "{{count}} a", "a_other": "{{count}} b"}', '{"a_one": "x", "a_other": "y"}'
    assert list(json.loads(onto("a.json", existing, source, target=language))) == ["a_one", *added, "a_other"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("ja", "=0 {NONE} other {# FILES~c}"),
        ("de", "=0 {NONE} one {A FILE} other {# FILES~c}"),
        ("pl", "=0 {NONE} one {A FILE} few {# FILES~c} many {# FILES~f} other {# FILES~f}"),
    ],
)
def test_so_do_an_icu_message_s_branches(language, expected):
    text = '["{n, plural, =0 {none} one {a file} other {# files}}"]'
    assert translate("a.json", text, agreeing, target=language) == f'["{{n, plural, {expected}}}"]'


def test_the_number_that_stood_for_the_count_never_stays():
    text = '{"a_one": "{{count}} file", "a_other": "{{count}} files"}'
    assert translate("a.json", text, saying("2 x 2 y"), target="ja") == '{"a_other": "{{count}} x y"}'


def test_and_a_po_entry_s_forms():
    text = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    assert units("a.pot", text, target="ru") == ["1 file", "2 files", "5 files"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.xml",
            '<resources>\n<string name="a"/>\n<string name="a"/></resources>',
            "line 3: the key 'a' is also on line 2",
        ),
        ("a.json", '{"a": {"b": "x"},\n"a.b": "y"}', "line 2: the key 'a.b'"),
        ("a.yml", "en:\n  a: x\n  a: y", "line 3: the key 'a'"),
        ("a.yml", "en:\n  a: x\n b: y", "line 3: not valid YAML"),
        ("a.yml", "en:\n  a: *b", "line 2: the alias"),
        ("a.yml", "fr:\n  a: x", "is in fr"),
        ("a.properties", "a=x\na=y", "line 2: the key 'a'"),
        ("a.properties", "a=x\nb=c:\\users", "line 2: .u needs four"),
        ("a.strings", '"a" = "x";\n"b" = "y"\n', "line 2: expected"),
        ("a.ts", QT.replace('"en"', '"fr"'), "is a catalogue for fr"),
        ("a.xcstrings", "[]", "line 1: a string catalogue has"),
    ],
)
def test_a_fault_is_named_with_its_line(name, text, message):
    with pytest.raises(NmtError, match=message):
        read(name, text)


@pytest.mark.parametrize("name", SOURCES)
def test_a_damaged_file_gives_a_message_or_a_translation_that_needs_nothing_more(name):
    chance, whole = random.Random(name), SOURCES[name].encode()
    for data in [whole, *(damaged(whole, chance) for _ in range(60))]:
        try:
            read(name, data, target="ru")
        except NmtError:
            continue
        result = translate(name, data, hostile, target="ru")
        assert not units(name, data, target="ru", existing=result) or name.endswith((".ts", ".xcstrings"))


@pytest.mark.skipif(not shutil.which("aapt2"), reason="needs aapt2")
def test_aapt2_accepts_any_translation(tmp_path):
    (path := tmp_path / "values-ru" / "strings.xml").parent.mkdir()
    for stand_in in hostile, saying("@a ? ' \" 5% ]]>"):
        path.write_text(translate("a.xml", ANDROID, stand_in, target="ru"))
        subprocess.run(["aapt2", "compile", path, "-o", tmp_path], check=True)


@pytest.mark.skipif(not Path("/usr/lib/qt5/bin/lrelease").exists(), reason="needs Qt's tools")
@pytest.mark.parametrize(
    "language",
    [
        "ar",
        "br",
        "cs",
        "cy",
        "fa",
        "fr",
        "ga",
        "gd",
        "he",
        "hu",
        "is",
        "ja",
        "lt",
        "lv",
        "mk",
        "mt",
        "pl",
        "ro",
        "ru",
        "sl",
        "fil",
        "tr",
    ],
)
def test_a_plural_has_as_many_forms_as_qt_gives_it(tmp_path, language):
    (path := tmp_path / "a.ts").write_text(
        ours := translate("a.ts", QT, target=language, destination=Path(f"a_{language}.ts"))
    )
    theirs = subprocess.run(["/usr/lib/qt5/bin/lconvert", path], capture_output=True, text=True, check=True)
    assert theirs.stdout.count("<numerusform") == ours.count("<numerusform")


@pytest.mark.parametrize(
    ("ending", "source", "existing"),
    [
        ("json", '{"weekend": [0], "days": {"off": [1]}}', '{"weekend": [5, 6], "days": {"off": ["", 7]}}'),
        ("yml", "en:\n  weekend: [0]\n", "de:\n  weekend: [5, 6]\n"),
    ],
)
def test_a_persons_list_of_other_values_than_strings_stays(
    command, toy_model, tmp_path, ending, source, existing
):
    english, german = tmp_path / f"en.{ending}", tmp_path / f"de.{ending}"
    english.write_text(source)
    german.write_text(existing)
    assert command("translate", toy_model, english, "-o", german).status == 0
    assert german.read_text() == existing
