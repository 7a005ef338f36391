import pytest

from nmt.errors import NmtError

CATALOGUE = r"""#, fuzzy
msgid ""
msgstr ""
"Language: de_DE\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

msgctxt "menu"
msgid "Open "
"\"it\""
msgstr "Öffnen"

msgid "a file"
msgid_plural "files"
msgstr[0] "eine Datei"
msgstr[1] "Dateien"

#, fuzzy, c-format
msgid "Close"
msgstr "Öffnen"

msgid "Save"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""
PAIRS = [('Open "it"', "Öffnen"), ("a file", "eine Datei"), ("files", "Dateien")]


def test_entries(read, skipped):
    assert read("a.po", CATALOGUE) == PAIRS
    assert skipped == {"fuzzy": 1, "untranslated": 1, "obsolete": 1}


@pytest.mark.parametrize("header", ["Language: de_DE", "Language: ", "X-Other: 1"])
def test_either_direction(read, header):
    text = CATALOGUE.replace("Language: de_DE", header)
    assert read("a.po", text) == PAIRS
    assert read("a.po", text, ("de", "en")) == [(target, source) for source, target in PAIRS]


@pytest.mark.parametrize("date", ["", "2024-01-02", "2024-01-02T10:00:00Z", "2024-01-02 10:00:00+0100"])
def test_a_date_in_any_form_does_not_matter(read, date):
    assert read("a.po", CATALOGUE.replace("YEAR-MO-DA HO:MI+ZONE", date)) == PAIRS


def test_a_templates_placeholder_for_plural_forms_does_not_matter(read):
    text = CATALOGUE.replace("nplurals=2; plural=(n != 1)", "nplurals=INTEGER; plural=EXPRESSION")
    assert read("a.po", text) == PAIRS


def test_only_the_singular_where_there_are_more_plural_forms(read):
    text = 'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "plik"\nmsgstr[1] "pliki"\nmsgstr[2] "plików"\n'
    assert read("a.po", 'msgid ""\nmsgstr "Language: pl\\n"\n\n' + text, ("en", "pl")) == [("file", "plik")]


def test_another_language(read):
    with pytest.raises(NmtError, match="into de_DE, which is neither en nor fr"):
        read("a.po", CATALOGUE, ("en", "fr"))


@pytest.mark.parametrize("line", ['msgstr "Hun', 'mgsstr "Hund"'])
def test_broken_entry(read, line):
    with pytest.raises(NmtError, match=r"a\.po, line 2: "):
        read("a.po", f'msgid "dog"\n{line}\n')
