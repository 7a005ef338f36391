import re
import shutil
import subprocess

import pytest

from nmt.base.errors import NmtError
from nmt.base.translation import Match
from nmt.documents.catalogues import notes_on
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


@pytest.mark.skipif(not shutil.which("msgcat"), reason="no gettext")
@pytest.mark.parametrize(
    "sentence",
    [
        'Öffnen Sie die "Konfigurations-Datei" (unter /usr/share/doc) mit 50% mehr %s : so !',
        "ファイルを開けません。「設定」を、もう一度確認してください。",
        "Не удалось открыть файл — проверьте os.path и/или -1,5 «права».",
    ],
)
def test_msgcat_finds_nothing_to_change(sentence):
    entries = [f'\n#, c-format\nmsgid "a{"b" * number} %s"\nmsgstr ""\n' for number in range(60)]
    template = TEMPLATE.partition("\n#, c-format")[0] + "".join(entries)
    said = lambda unit: " ".join([unit.text, sentence, sentence, sentence])  # noqa: E731
    result = translate("a.pot", template.encode(), said, checksums=True, target="ru")
    assert (
        subprocess.run(["msgcat", "-"], input=result, capture_output=True).stdout.decode() == result.decode()
    )


def test_retranslating_redoes_only_what_nmt_wrote_and_nobody_changed():
    entries = [
        'msgid "confirmed"\nmsgstr "x"\n',
        '#, fuzzy\nmsgid "draft"\nmsgstr "y"\n',
        'msgid "one"\nmsgid_plural "many"\nmsgstr[0] "mine"\nmsgstr[1] ""\n',
        'msgid "edited"\nmsgstr ""\n',
        'msgid "ours"\nmsgstr ""\n',
    ]
    filled = body("\n".join(entries), checksums=True).replace("EDITED", "better")
    assert body(filled, saying("new"), checksums=True) == filled

    def translations(**options):
        return re.findall(r'msgstr\S* "(.*)"', body(filled, saying("new"), retranslate=True, **options))

    problems = []
    assert translations(problems=problems) == ["x", "y", "mine", "new", "better", "new"]
    assert ["--overwrite" in problem for problem in problems] == [True]
    assert translations(overwrite=True) == ["x", *["new"] * 5]


def test_a_plural_has_one_confidence_which_is_that_of_its_worst_form():
    document = read("a.po", HEADER + 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""\nmsgstr[1] ""\n')
    for passage, confidence in zip(document.passages, (0.9, 0.4), strict=True):
        passage.notes = notes_on(confidence, Match("secret", "geheim", 0.8))
    assert re.findall("# nmt: (?!checksum)(.*)", document.to_bytes().decode()) == [
        "confidence 0.40",
        "match 80%",
    ]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="no gettext")
@pytest.mark.parametrize(
    ("flag", "source"),
    [
        ("c", "give %s %d and %<PRIu64> of 5%%"),
        ("python-brace", "give {user.name} {n:>3} and {{a dog}}"),
        ("qt", "give %1 %L2"),
        ("java", "it''s {0,choice,0#no dogs|1#one dog|1<{0} dogs} in '{'{1}"),
        ("csharp", "give {0} {1,5:N2}"),
        ("sh", "give $name a ${color}"),
        ("boost", "give %1% a %2%"),
        ("gcc-internal", "give %qs a %<red%> ball"),
        ("scheme", "give ~a a ~s ball~%"),
        ("ruby", "give %<name>s a %{color}"),
        ("object-pascal", "give %1:s a %0:s"),
        ("php", "give %'.10d to %s"),
    ],
)
@pytest.mark.parametrize(
    "stand_in", [hostile, lambda unit: f"l'eau 5% ~ {unit.text} $x {{"], ids=["hostile", "strays"]
)
def test_an_entry_follows_its_flag(flag, source, stand_in):
    result = translate("a.po", f'{HEADER}#, {flag}-format\nmsgid "{source}"\nmsgstr ""\n'.encode(), stand_in)
    checked = subprocess.run(["msgfmt", "-cf", "-o", "-", "-"], input=result, capture_output=True)
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize(
    ("source", "read_as", "said", "written"),
    [
        ("The man''s {0}", "The man's {0}", "l'homme d'{0}", "l''homme d''{0}"),
        ("Open {0}", "Open {0}", "l'ouvrir '{0}'", "l''ouvrir ''{0}''"),
        ("A '{' in {0}", "A [0] in {0}", "[0] d'{0}", "'{' d''{0}"),
    ],
)
def test_java_s_apostrophes_are_doubled(source, read_as, said, written):
    entry = f'#, java-format\nmsgid "{source}"\nmsgstr ""\n'
    assert units("a.po", HEADER + entry) == [read_as]
    assert body(entry, saying(said)).endswith(f'msgstr "{written}"\n')


def test_the_forms_of_a_java_choice_are_translated():
    entry = '#, java-format\nmsgid "it\'\'s {0,choice,0#none|1<{0} dogs}"\nmsgstr ""\n'
    assert units("a.po", HEADER + entry) == ["it's [0]", "none", "{0} dogs"]
    assert body(entry).endswith("msgstr \"IT''S {0,choice,0#NONE|1<{0} DOGS}\"\n")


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
    for language, target in [("zh_TW", "zh"), ("sr_RS.UTF-8@latin", "sr"), ("sr", "sr-Latn")]:
        with pytest.raises(NmtError, match="is a catalogue for"):
            read("a.po", HEADER.replace(": de", f": {language}") + entry, target=target)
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
