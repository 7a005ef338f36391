"""A source is translated onto a catalogue that is there already."""

from pathlib import Path

import pytest

from nmt.base.errors import NmtError
from tests.documents.test_po_document import HEADER
from tests.documents.test_xliff_document import OURS
from tests.stand_ins import translate


def onto(existing, source, name="de.po", **options):
    existing = existing.encode() if isinstance(existing, str) else existing
    return translate(
        f"source{Path(name).suffix}", source, existing=existing, destination=Path(name), **options
    )


def template(*messages):
    return "\n".join(f'msgid "{message}"\nmsgstr ""\n' for message in messages)


def ours(message):
    return f'#, fuzzy\nmsgid "{message}"\nmsgstr "{message.upper()}"\n'


@pytest.mark.parametrize("retranslate", [False, True])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_catalogue_keeps_all_that_people_wrote_and_gains_what_is_new(retranslate, newline):
    header = "# Kim, 2020\n" + HEADER.rstrip() + "\n"
    draft = '# Ask Kim\n#, fuzzy\n#| msgid "old"\nmsgid "b"\nmsgstr "draft"\n'
    gone, obsolete = 'msgid "gone"\nmsgstr "weg"\n', '#~ msgid "old"\n#~ msgstr "alt"\n'
    existing = "\n".join([header, draft, gone, "# Hard\n" + template("d"), obsolete]).replace("\n", newline)
    expected = "\n".join([header, ours("a"), draft, ours("c"), gone, "# Hard\n" + ours("d"), obsolete])
    source = template("a", "b", "c", "d")
    assert onto(existing, source, retranslate=retranslate) == expected.replace("\n", newline)
    once = onto(existing, source, checksums=True)
    assert onto(once, source, checksums=True, retranslate=retranslate) == once


def test_a_message_that_comes_back_has_its_old_translation():
    existing = HEADER + '# Mine\n#~ msgctxt "c"\n#~ msgid "a"\n#~ msgstr "alt"\n'
    assert onto(existing, 'msgctxt "c"\n' + template("a")) == existing.replace("#~ ", "")


def test_a_person_s_translation_in_the_source_beats_ours_but_not_another_person_s():
    existing = translate(
        "a.po", f'{HEADER}# Mine\n{template("a")}\nmsgid "b"\nmsgstr "here"\n', checksums=True
    )
    problems = []
    result = onto(
        existing, HEADER + 'msgid "a"\nmsgstr "x"\n\nmsgid "b"\nmsgstr "there"\n', problems=problems
    )
    assert result == HEADER + '# Mine\nmsgid "a"\nmsgstr "x"\n\nmsgid "b"\nmsgstr "here"\n'
    assert [problem.endswith("Check 'b'.") for problem in problems] == [True]


def test_a_new_message_that_the_catalogue_s_charset_lacks_makes_it_utf_8():
    entry = 'msgid "a"\nmsgstr "ä"\n'
    existing = (HEADER.replace("UTF-8", "ISO-8859-1") + entry).encode("latin-1")
    assert onto(existing, template("a", "я")) == f"{HEADER}{entry}\n{ours('я')}"


def test_a_string_that_lacks_a_quote_is_still_a_person_s():
    existing = HEADER + 'msgid "a"\nmsgstr meins"\n'
    assert onto(existing, HEADER + 'msgid "a"\nmsgstr "x"\n') == existing


def test_the_source_s_encoding_is_not_forced_on_a_catalogue_in_utf_8():
    existing, source = HEADER + 'msgid "a"\nmsgstr "ä"\n', template("a", "é").encode("latin-1")
    assert onto(existing, source, encodings="latin-1").decode() == f"{existing}\n{ours('é')}"
    source = '{"a": "a", "b": "é"}'.encode("latin-1")
    for encoding in "utf-8", "latin-1":
        result = onto('{"a": "ä"}'.encode(encoding), source, "de.json", encodings="latin-1")
        assert result.decode(encoding) == '{"a": "ä","b": "É"}'


def xliff(*parts, language="de", namespaces=""):
    return (
        f'<xliff version="1.2"{namespaces}><file source-language="en" target-language="{language}"><body>'
        + "".join(f"\n {part}" for part in parts)
        + "\n</body></file></xliff>"
    )


def unit(name, source, rest=""):
    return f'<trans-unit id="{name}"><source>{source}</source>{rest}</trans-unit>'


def filled(name, source, rest=""):
    return unit(name, source, f"<target {OURS}>{source.upper()}</target>{rest}")


@pytest.mark.parametrize("retranslate", [False, True])
def test_an_xliff_file_keeps_all_that_people_wrote_and_gains_what_is_new(retranslate):
    typed, gone = unit(2, "b", '<target state="new">typed</target>'), unit(9, "z", "<target>weg</target>")
    source = xliff(unit(1, "a"), unit(2, "b"), unit(3, "c"), unit(4, "d"))
    existing = xliff(typed, gone, unit(4, "d", "<note>Hard</note>"))
    expected = xliff(filled(1, "a"), typed, filled(3, "c"), gone, filled(4, "d", "<note>Hard</note>"))
    assert onto(existing, source, "de.xlf", retranslate=retranslate) == expected
    once = onto(existing, source, "de.xlf", checksums=True)
    assert onto(once, source, "de.xlf", checksums=True, retranslate=retranslate) == once


def test_a_changed_source_is_translated_again_unless_a_person_translated_it():
    theirs = unit(2, "b", "<target>mine</target>")
    existing = translate("a.xlf", xliff(unit(1, "a", "<note>Hard</note>"), theirs), checksums=True)
    problems = []
    result = onto(existing, xliff(unit(1, "new a"), unit(2, "new b")), "de.xlf", problems=problems)
    assert result == xliff(filled(1, "new a", "<note>Hard</note>"), theirs)
    assert [problem.endswith("Check unit 2.") for problem in problems] == [True]


def test_a_new_group_comes_with_its_namespace_and_without_the_units_that_only_moved():
    theirs, namespaces = unit(1, "a", "<target>mine</target>"), ' xmlns:my="urn:my"'
    source = xliff(f'<group my:id="g">{unit(1, "a")}{unit(2, "b")}</group>', namespaces=namespaces)
    expected = xliff(f'<group my:id="g">{filled(2, "b")}</group>', theirs, namespaces=namespaces)
    assert onto(xliff(theirs), source, "de.xlf") == expected


def test_version_2_is_merged_by_its_units():
    def two(*units):
        return f'<xliff version="2.0" srcLang="en" trgLang="de"><file id="f">{"".join(units)}</file></xliff>'

    first = '<unit id="1"><segment><source>a</source>{}</segment></unit>'
    second = '<unit id="2"><segment><source>b</source></segment></unit>'
    theirs = first.format("<target>mine</target>")
    assert onto(two(theirs), two(first.format(""), second), "de.xlf") == translate(
        "a.xlf", two(theirs, second)
    )
    with pytest.raises(NmtError, match="another version"):
        onto(two(theirs), xliff(unit(1, "a")), "de.xlf")


@pytest.mark.parametrize(
    ("name", "existing", "message"),
    [
        ("de.po", HEADER.replace(": de", ": fr"), "de.po is a catalogue for fr"),
        ("de.po", HEADER.replace(": de", ": en") + template("a"), "de.po is a catalogue for en"),
        ("de.po", "My notes", "de.po, line 1: expected"),
        ("de.xlf", xliff(unit(1, "a"), language="fr"), "de.xlf translates en to fr"),
        ("de.xlf", "<xliff>", "de.xlf, line 1: cannot be read"),
    ],
)
def test_a_file_that_is_no_catalogue_for_the_target_is_refused(name, existing, message):
    with pytest.raises(NmtError, match=message):
        onto(existing, template("a") if name == "de.po" else xliff(unit(1, "a")), name)
