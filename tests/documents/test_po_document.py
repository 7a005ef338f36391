import shutil
import subprocess

import pytest

from nmt.base.errors import NmtError
from tests.stand_ins import hostile, identity, read, saying, shouting, translate, units

HEADER = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
TEMPLATE = r"""# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: app 1\n"
"POT-Creation-Date: 2024-01-02 03:04+0000\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Content-Transfer-Encoding: 8bit\n"
"Plural-Forms: nplurals=INTEGER; "
"plural=EXPRESSION;\n"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, c-format
msgid "\nCopy %s to %s: 5%% of %<PRIu64>\n"
msgstr ""

#, python-brace-format
msgid "Hello {name}"
msgstr ""
"""


def body(entries, stand_in=shouting, **options):
    result = translate("a.po", HEADER + entries, stand_in, **options)
    assert result.startswith(HEADER)
    return result.removeprefix(HEADER)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '# note\n#: a.c:1\nmsgid "Open"\nmsgstr ""',
            '# note\n#: a.c:1\n#, fuzzy\nmsgid "Open"\nmsgstr "OPEN"',
        ),
        ('#, no-wrap\nmsgid "Open"\nmsgstr ""\n', '#, fuzzy, no-wrap\nmsgid "Open"\nmsgstr "OPEN"\n'),
        (
            '#| msgid "Old"\nmsgctxt "menu"\nmsgid "Open"\nmsgstr ""\n""\n\n#~ msgid "x"\n#~ msgstr ""\n',
            '#, fuzzy\n#| msgid "Old"\nmsgctxt "menu"\nmsgid "Open"\nmsgstr "OPEN"\n'
            '\n#~ msgid "x"\n#~ msgstr ""\n',
        ),
        (
            'msgid "\\n a\\t\\"b\\" \\n"\nmsgstr ""\n',
            '#, fuzzy\nmsgid "\\n a\\t\\"b\\" \\n"\nmsgstr ""\n"\\n"\n" A\\t\\"B\\" \\n"\n',
        ),
        (
            'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "mine"\nmsgstr[1] ""\n',
            '#, fuzzy\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] "mine"\nmsgstr[1] "B"\n',
        ),
    ],
)
def test_an_entry_gets_a_fuzzy_translation_and_nothing_else_changes(before, after):
    assert body(before) == after


def test_a_long_translation_is_wrapped_as_gettext_does():
    result = body(f'msgid "{"word " * 20}end"\nmsgstr ""\n')
    assert result.endswith(f'msgstr ""\n"{"WORD " * 15}"\n"{"WORD " * 5}END"\n')


def test_a_human_translation_is_replaced_only_if_it_is_fuzzy_and_that_was_asked():
    entries = 'msgid "a"\nmsgstr "x"\n\nmsgid "b"\nmsgstr " "\n\n#, fuzzy\nmsgid "c"\nmsgstr "y"\n'
    assert body(entries) == entries
    assert read("a.po", HEADER + entries).kept == 3
    assert body(entries, retranslate=True) == entries.replace('"y"', '"C"')


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["ONE FILE", "%d FILES"]),
        ("ru", ["%d FILES"] * 3),
        ("ja", ["%d FILES"]),
        ("ar", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
    ],
)
def test_a_template_becomes_a_catalogue_with_the_plurals_of_its_language(language, forms):
    result = translate("a.pot", TEMPLATE, target=language)
    assert "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(forms)) + "\n" in result
    assert result.startswith(
        '# SOME DESCRIPTIVE TITLE.\nmsgid ""\nmsgstr ""\n"Project-Id-Version: app 1\\n"\n'
    )
    for field in (f"Language: {language}\\n", "charset=UTF-8\\n", f"nplurals={len(forms)};"):
        assert field in result


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="no gettext")
@pytest.mark.parametrize("language", ["fr", "ru", "ja", "pt-BR", "xx"])
@pytest.mark.parametrize("stand_in", [identity, hostile, saying("100% {x} %s\n")])
@pytest.mark.parametrize("template", [TEMPLATE, TEMPLATE.partition("\n\n")[2]], ids=["header", "none"])
def test_msgfmt_accepts_the_result(language, stand_in, template):
    result = translate("a.pot", template.encode(), stand_in, target=language)
    checked = subprocess.run(
        ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"], input=result, capture_output=True
    )
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize(
    ("flag", "said", "written"),
    [
        ("c-format", "%2$d in %1$s", "%2$d in %1$s"),
        ("c-format", "%1$s zu 100% sicher %2$d", "%s zu 100%% sicher %d"),
        ("python-format", "%d in %s", "%s has %d"),
        ("python-format", "%s hat", "%s has %d"),
    ],
)
def test_a_format_string_still_works(flag, said, written):
    problems = []
    result = body(f'#, {flag}\nmsgid "%s has %d"\nmsgstr ""\n', saying(said), problems=problems)
    assert result.endswith(f'msgstr "{written}"\n')
    assert bool(problems) == (flag == "python-format")
    assert all(problem.startswith("a.po, line 8: ") for problem in problems)


def test_a_charset_stays_while_it_holds_the_translation():
    catalogue = (HEADER.replace("UTF-8", "ISO-8859-1") + '# café\nmsgid "a"\nmsgstr ""\n').encode("latin-1")
    assert translate("a.po", catalogue, saying("ä")).endswith(
        b'# caf\xe9\n#, fuzzy\nmsgid "a"\nmsgstr "\xe4"\n'
    )
    assert (
        translate("a.po", catalogue, saying("я")).decode()
        == HEADER + '# café\n#, fuzzy\nmsgid "a"\nmsgstr "я"\n'
    )


def test_a_catalogue_for_another_language_is_refused_but_the_source_s_own_is_a_template(tmp_path):
    entry = 'msgid "a"\nmsgstr ""\n'
    with pytest.raises(NmtError, match=r"a\.po is a catalogue for de, and the model translates into es"):
        read("a.po", HEADER + entry, target="es")
    assert read("a.po", HEADER.replace(": de", ": zh_CN") + entry, target="zh-Hans").passages
    english = HEADER.replace(": de", ": en") + entry
    assert '"Language: de\\n"' in translate("a.po", english, destination=tmp_path / "de/LC_MESSAGES/a.po")
    with pytest.raises(NmtError, match="a catalogue for en"):
        read("a.po", english, destination=tmp_path / "en/LC_MESSAGES/a.po")


def test_credits_and_broken_entries_are_left_alone():
    entries = 'msgid "translator-credits"\nmsgstr ""\n\nmsgid Open"\nmsgstr ""\n'
    assert units("a.po", HEADER + entries) == []


@pytest.mark.parametrize(
    ("label", "read_as", "said", "written"),
    [
        ("E&xit", "Exit", "Beenden", "&Beenden"),
        ("Save &As %s", "Save As %s", "%s speichern als", "%s speichern &als"),
        ("Pre_ferences…", "Preferences…", "設定…", "設定(_F)…"),
        ("R&D in file_name", "R&D in file_name", "a", "a"),
        ("Q&A", "Q&A", "a", "a"),
    ],
)
def test_an_access_key_is_lifted_out_and_put_back(label, read_as, said, written):
    entries = f'msgid "&Open"\nmsgstr "x"\nmsgid "_Open"\nmsgstr "x"\nmsgid "{label}"\nmsgstr ""\n'
    assert units("a.po", HEADER + entries) == [read_as]
    assert body(entries, saying(said)).endswith(f'msgstr "{written}"\n')


def test_a_sentence_runs_across_a_wrapped_line_whose_end_never_becomes_the_last_character():
    entry = 'msgid "A man in a blue shirt and a hat is standing\\non a ladder."\nmsgstr ""\n'
    assert units("a.po", HEADER + entry) == ["A man in a blue shirt and a hat is standing[0]on a ladder."]
    assert body(entry, saying("a[0] b")).endswith('msgstr ""\n"a\\n"\n"b"\n')
    assert body(entry, saying("a b[0]")).endswith('msgstr "a b"\n')
