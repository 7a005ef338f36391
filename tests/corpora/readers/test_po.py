import gettext
import random
import shutil
import subprocess
from contextlib import suppress

import pytest

from nmt.base.errors import NmtError
from nmt.documents.po.po_parser import Catalogue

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


def test_only_the_singular_of_many_forms_without_a_rule(read):
    text = 'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "plik"\nmsgstr[1] "pliki"\nmsgstr[2] "plików"\n'
    assert read("a.po", 'msgid ""\nmsgstr "Language: pl\\n"\n\n' + text, ("en", "pl")) == [("file", "plik")]


ARABIC = "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5"
RUSSIAN = "n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2"


@pytest.mark.parametrize(
    ("rule", "forms", "expected"),
    [
        (ARABIC, ["zero", "one", "two", "%d few", "%d many", "%d other"], ["one", "%d many"]),
        (RUSSIAN, ["%d файл", "%d файла", "%1$d файлов"], [None, "%1$d файлов"]),
        ("0", ["%d 個のファイル"], [None, "%d 個のファイル"]),
    ],
)
def test_plurals_follow_the_headers_rule(read, skipped, rule, forms, expected):
    text = f'msgid ""\nmsgstr "Plural-Forms: nplurals={len(forms)}; plural={rule};\\n"\n'
    text += 'msgid "One file"\nmsgid_plural "%d files"\n'
    text += "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(forms))
    pairs = zip(["One file", "%d files"], expected, strict=True)
    found = read("a.po", text)
    assert [pair for pair in found if not pair[0][0].isdigit()] == [pair for pair in pairs if pair[1]]
    assert (("2 files", "2 файла") in found) == (rule == RUSSIAN)
    assert skipped["plural forms with other placeholders"] == expected.count(None)


def header(charset):
    return f'# J\udcf6rg\nmsgid ""\nmsgstr "Content-Type: text/plain; char"\n"set={charset}\\n"\n'


@pytest.mark.parametrize(
    ("charset", "text", "translation"),
    [
        ("UTF-8", '#, fuzzy\n#~| msgid "b"\n#~ msgid "c"\n#~ msgstr "d"\n\nmsgid\t"a"\nmsgstr\t"ä"', "ä"),
        ("UTF-8", 'msgid"" "a" msgstr "b" "c" # a note', "bc"),
        ("UTF-8", 'domain "messages"\n  msgctxt "x"\n  msgid "a"\n  msgstr "b\\\nc"', "bc"),
        ("UTF-8", r'msgid "a" msgstr "\303\244\x41\t\\n\""', 'äA\t\\n"'),
        ("UTF-8", '#,c-format fuzzy\nmsgid "b"\nmsgstr "c"\n#| msgid "d"\nmsgid "a"\nmsgstr "e"', "e"),
        ("ISO-8859-1", r'msgid "a" msgstr "süß \344"', "süß ä"),
        ("SHIFT_JIS", 'msgid "a" msgstr "表"', "表"),  # its second byte is a backslash
    ],
)
def test_what_msgfmt_accepts_is_read_as_it_reads_it(read, tmp_path, charset, text, translation):
    data = (header(charset) + text).encode(charset, "surrogateescape")
    assert read("a.po", data) == [("a", translation)]
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-o", "a.mo", "a.po"], cwd=tmp_path, check=True)
        with (tmp_path / "a.mo").open("rb") as file:
            compiled = gettext.GNUTranslations(file)
        assert translation in (compiled.gettext("a"), compiled.pgettext("x", "a"))


def test_the_flag_mends_a_wrong_charset(read, tmp_path):
    data = (header("UTF-8") + 'msgid "a"\nmsgstr "ä"').encode("cp1252", "surrogateescape")
    with pytest.raises(NmtError, match=r"line 6: not valid UTF-8.*--encoding .*a\.po=cp1252"):
        read("a.po", data)
    assert read("a.po", data, encoding=f"{tmp_path}/a.po=cp1252") == [("a", "ä")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_entries_know_their_places(tmp_path, encoding):
    data = CATALOGUE.replace("\n", "\r\n").encode(encoding)
    (tmp_path / "a.po").write_bytes(data)
    catalogue = Catalogue(tmp_path / "a.po")
    assert catalogue.text.encode(catalogue.encoding, "surrogateescape") == data
    entry = list(catalogue.entries())[3]
    written = [catalogue.text[start:end] for _, start, end in [*entry.comments, *entry.parts.values()]]
    assert written == ["#, fuzzy, c-format", 'msgid "Close"', 'msgstr "Öffnen"']
    assert catalogue.line_of(entry.parts["msgstr"].start) == 20


def test_a_damaged_file_gives_pairs_or_a_message(read):
    chance = random.Random(1)
    for _ in range(300):
        data = bytearray(CATALOGUE.encode())
        for _ in range(3):
            at = chance.randrange(len(data))
            data[at : at + chance.randrange(9)] = chance.choices(b'"\\\n\r#~[]0x=(%/ \0\xff', k=2)
        with suppress(NmtError):
            assert read("a.po", bytes(data))


def test_an_entry_that_lacks_its_first_quote_is_named_and_skipped(read, skipped, caplog):
    assert read("a.po", CATALOGUE.replace('msgstr[1] "Dateien"', 'msgstr[1] Dateien"')) == PAIRS[:1]
    assert skipped["broken entries"] == 1 and "a.po, line 16" in caplog.text


def test_another_language(read):
    with pytest.raises(NmtError, match="into de_DE, which is neither en nor fr"):
        read("a.po", CATALOGUE, ("en", "fr"))


@pytest.mark.parametrize("line", ['msgstr "Hun', 'mgsstr "Hund"', 'msgid "cat"', 'msgstr[0] "Hund"'])
def test_broken_entry(read, line):
    with pytest.raises(NmtError, match=r"a\.po, line 2: "):
        read("a.po", f'msgid "dog"\n{line}\n')
