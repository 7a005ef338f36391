from xml.etree import ElementTree

import pytest

HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
MEMORY = r"""msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgctxt "state"
msgid "Open"
msgstr "Offen"

msgid "%s has\n%d <hats> & more"
msgstr "%2$d <Hüte> & mehr\nhat %1$s"

msgid "%d balls"
msgstr "%s Bälle"
"""
VERSION_1 = """<xliff version="1.2"><file source-language="en" target-language="de"><body>
  <trans-unit id="1" resname="verb">
    <source>Open</source>
    <note>Mine</note>
  </trans-unit>
</body></file></xliff>"""
VERSION_2 = """<xliff version="2.0" srcLang="en" trgLang="de"><file id="f">
  <unit id="verb">{}<segment><source>Open</source></segment></unit>
</file></xliff>"""


@pytest.fixture
def fill_in(command, taught_model, tmp_path):
    (tmp_path / "memory.po").write_text(HEADER + MEMORY)

    def run(name, text):
        (path := tmp_path / name).write_text(text)
        assert not command(
            "translate", taught_model, path, "-o", path, "--retranslate", "--memory", tmp_path
        ).status
        return path.read_text()

    return run


def test_a_catalogue_gets_the_translation_of_its_context_and_says_so(fill_in):
    entries = [
        '# Mine\n#: a.c:1\nmsgctxt "verb"\nmsgid "Open"\nmsgstr ""\n',
        'msgctxt "state"\nmsgid "Open"\nmsgstr ""\n',
        '#, c-format\nmsgid "%s has\\n%d <hats> & more"\nmsgstr ""\n',
        '#, c-format\nmsgid "%d balls"\nmsgstr ""\n',
    ]
    result = fill_in("new.po", HEADER + "\n".join(entries))
    _, verb, state, hats, balls = result.split("\n\n")
    assert verb == (
        "# Mine\n# nmt: confidence 1.00\n# nmt: match 100%\n# nmt: checksum c015e480\n#: a.c:1\n#, fuzzy\n"
        'msgctxt "verb"\nmsgid "Open"\nmsgstr "Öffnen"'
    )
    assert state.endswith('msgstr "Offen"') and hats.endswith('"%2$d <Hüte> & mehr\\n"\n"hat %1$s"')
    assert "%s" not in balls.split("msgstr")[1]  # it would crash the program
    assert fill_in("new.po", result) == result


@pytest.mark.parametrize(
    ("text", "parent", "others"),
    [
        (VERSION_1, "trans-unit", ["Mine"]),
        (VERSION_2.format(""), "unit/notes", []),
        (VERSION_2.format("<notes><note>Mine</note></notes>"), "unit/notes", ["Mine"]),
    ],
)
def test_xliff_gets_notes_once(fill_in, text, parent, others):
    result = fill_in("new.xliff", text)
    root = ElementTree.fromstring(result)
    assert root.findtext(".//target") == "Öffnen"
    assert sorted(note.text for note in root.iterfind(f".//{parent}/note")) == [
        *others,
        "checksum e809cd84",
        "confidence 1.00",
        "match 100%",
    ]
    assert fill_in("new.xliff", result) == result


def test_an_identical_unit_keeps_the_codes_that_a_tmx_file_has_for_it(fill_in, tmp_path):
    bold, name = '<bpt i="1" x="1">&lt;b></bpt>{}<ept i="1">&lt;/b></ept>', '<ph x="2">%s</ph>'
    (tmp_path / "memory.tmx").write_text(
        f'<tmx><body><tu><tuv xml:lang="en"><seg>{bold.format("Delete")} "{name}"</seg></tuv>'
        f'<tuv xml:lang="de"><seg>„{name}“ {bold.format("löschen")}</seg></tuv></tu></body></tmx>'
    )
    result = fill_in("new.xliff", VERSION_1.replace("Open", '<g id="4">Delete</g> "<x id="5"/>"'))
    assert '>„<x id="5"/>“ <g id="4">löschen</g></target>' in result
