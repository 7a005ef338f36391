"""TMX, XLIFF, and the limits that they share."""

import pytest

from nmt.base.errors import NmtError


def tmx(*units, doctype="", original="*all*"):
    body = "".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{code}"><seg>{seg}</seg></tuv>' for code, seg in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'<?xml version="1.0"?>\n{doctype}\n<tmx><header srclang="{original}"/><body>{body}</body></tmx>'


XLIFF_1 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en-US" target-language="de"><body><group>
 <trans-unit><source>A <g id="1">big</g><x id="2"/> dog<ph>&lt;br/></ph>runs</source>
  <target state="final">Ein <bpt>&lt;b></bpt>Hund<ept>&lt;/b></ept></target><note>not text</note></trans-unit>
 <trans-unit><source>a</source><alt-trans><target>a suggestion</target></alt-trans></trans-unit>
 <trans-unit><source>b</source><target state="new">b</target></trans-unit>
 <trans-unit><source>c</source><target state="needs-review-translation">x</target></trans-unit>
 <trans-unit><source>d</source><target state-qualifier="fuzzy-match">x</target></trans-unit>
 <trans-unit><source>One. Two.</source>
  <seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></seg-source>
  <target><mrk mtype="seg" mid="2">Zwei.</mrk> <mrk mtype="seg" mid="1">Eins.</mrk></target></trans-unit>
 </group><group translate="no"><trans-unit><source>e</source><target>e</target></trans-unit></group>
</body></file>
<file source-language="en" target-language="fr"><body>
 <trans-unit><source>dog</source><target>chien</target></trans-unit>
</body></file></xliff>"""

XLIFF_2 = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="de" trgLang="en">
<x:file><x:unit><x:originalData><x:data id="d">&lt;b></x:data></x:originalData>
 <x:segment><x:source>Ein <x:pc>Hund</x:pc><x:ph/></x:source>
  <x:target><![CDATA[A dog]]></x:target></x:segment>
 <x:ignorable><x:source> </x:source></x:ignorable>
 <x:segment state="initial"><x:source>a</x:source><x:target>a</x:target></x:segment>
</x:unit></x:file></x:xliff>"""


def test_tmx_markup_and_untranslated_units(read, skipped):
    marked = {"DE": "<hi>Hund</hi>", "en-gb": "<bpt>&lt;a <sub>tip</sub>></bpt>dog<ept>&lt;/a></ept> &amp;"}
    assert read("a.tmx", tmx(marked, {"en": "a", "fr": "b"}, {"en": "a", "de": ""})) == [("dog &", "Hund")]
    assert skipped == {"untranslated": 2}


def test_tmx_variants_of_one_language(read):
    unit = {"en-US": "color", "en-GB": "colour", "de": "Farbe"}
    with pytest.raises(NmtError, match=r"line 3: en-us and en-gb match.*--columns"):
        read("a.tmx", tmx(unit))
    assert read("a.tmx", tmx(unit, original="en-GB")) == [("colour", "Farbe")]
    assert read("a.tmx", tmx(unit), columns=("en-GB", "de")) == [("colour", "Farbe")]
    assert read("a.tmx", tmx(unit), ("en-US", "en-GB")) == [("color", "colour")]
    with pytest.raises(NmtError, match="languages are de, en-gb, en-us"):
        read("a.tmx", tmx(unit), ("ko", "de"))


def test_xml_declares_its_own_encoding(read):
    text = tmx({"en": "sweet", "de": "süß"})
    assert read("a.tmx", text.encode("utf-16")) == [("sweet", "süß")]
    assert read("a.tmx", text.replace("?>", ' encoding="latin1"?>').encode("latin1")) == [("sweet", "süß")]
    korean = tmx({"en": "dog", "de": "개"}).replace("?>", ' encoding="EUC-KR"?>').encode("euc-kr")
    with pytest.raises(NmtError, match="--encoding"):
        read("a.tmx", korean)
    assert read("a.tmx", korean, encoding="euc-kr") == [("dog", "개")]


def test_xliff_1(read, skipped):
    assert read("a.xlf", XLIFF_1) == [
        ("A big{x3} dog runs", "Ein Hund"),
        ("One.", "Eins."),
        ("Two.", "Zwei."),
    ]
    assert skipped == {"untranslated": 2, "fuzzy": 2, "not for translation": 1, "other languages": 1}


def test_xliff_2_against_its_direction(read, skipped):
    assert read("a.xliff", XLIFF_2) == [("A dog", "Ein Hund")]
    assert skipped == {"untranslated": 1}
    with pytest.raises(NmtError, match="translates de to en, not en to ko"):
        read("a.xliff", XLIFF_2, ("en", "ko"))


def test_sdlxliff_gives_confirmed_sentences_as_they_now_stand(read, skipped):
    statuses = {"1": "Translated", "2": "Draft", "3 a": "RejectedTranslation", "4": "ApprovedSignOff"}

    def side(text):
        return "".join(
            f'<mrk mtype="seg" mid="{key.replace(" ", "_x0020_")}">{text}</mrk>' for key in statuses
        )

    edited = '<mrk mtype="x-sdl-deleted">Kater</mrk><mrk mtype="x-sdl-added">Hund</mrk>'
    definitions = "".join(f'<sdl:seg id="{key}" conf="{conf}"/>' for key, conf in statuses.items())
    source = side('big<x id="7"/>dog')
    text = f"""<xliff><file><header><tag-defs><tag id="7"><ph>&lt;br/></ph></tag></tag-defs></header>
    <trans-unit><seg-source>{source}</seg-source><target>{side(edited)}</target>
    <sdl:seg-defs>{definitions}</sdl:seg-defs></trans-unit></file></xliff>"""
    assert read("a.sdlxliff", text) == [("big dog", "Hund")] * 2
    assert skipped == {"fuzzy": 1, "rejected": 1}


def test_unconfirmed_and_rejected_units(read, skipped):
    marks = [
        ('mq:status="ManuallyConfirmed"', ""),
        ('mq:status="PreTranslated"', ""),
        ("", 'state="translated" state-qualifier="rejected-inaccurate"'),
    ]
    units = "".join(
        f"<trans-unit {a}><source>a</source><target {b}>b</target></trans-unit>" for a, b in marks
    )
    assert read("a.mqxliff", f"<xliff>{units}</xliff>") == [("a", "b")]
    assert skipped == {"fuzzy": 1, "rejected": 1}


@pytest.mark.parametrize(
    ("code", "data", "expected"),
    [
        ('<ph dataRef="d1"/>', "'", "we're"),
        ('<ph dataRef="d1"/>', "&amp;#39;", "we're"),
        ('<ph dataRef="d1"/>', "&lt;br/>", "we re"),
        ('<ph dataRef="d1"/>', '<cp hex="000B"/>', "we re"),
        ('<ph dataRef="d1"/>', "&lt;img/>", "were"),
        ('<ph dataRef="d1"/>', "%s", "we{x1}re"),
        ('<ph equiv="-"/>', "", "we-re"),
        ('<cp hex="0001"/>', "", "we re"),
        ('<x equiv-text=" "/>', "", "we re"),
        ('<x equiv-text="{{name}}"/>', "", "we{x1}re"),
    ],
)
def test_a_code_that_stands_for_text(read, code, data, expected):
    originals = f'<originalData><data id="d1">{data}</data></originalData>'
    segment = f"<segment><source>we{code}re</source><target>wir</target></segment>"
    assert read("a.xlf", f"<xliff><unit>{originals}{segment}</unit></xliff>") == [(expected, "wir")]


def test_an_external_dtd_is_never_opened(read, tmp_path):
    (tmp_path / "tmx14.dtd").write_text('<!ENTITY word "from the DTD">')
    doctype = f'<!DOCTYPE tmx SYSTEM "{tmp_path}/tmx14.dtd">'
    assert read("a.tmx", tmx({"en": "a", "de": "b"}, doctype=doctype)) == [("a", "b")]
    with pytest.raises(NmtError, match="line 3: the entity 'word'"):
        read("a.tmx", tmx({"en": "&word;", "de": "b"}, doctype=doctype))


@pytest.mark.parametrize("declaration", ['e "text"', 'e SYSTEM "other.txt"', '% e SYSTEM "other.dtd"'])
def test_entities_are_refused_where_they_are_declared(read, declaration):
    with pytest.raises(NmtError, match=r"a\.tmx, line 2: the entity 'e'"):
        read("a.tmx", tmx({"en": "&e;", "de": "b"}, doctype=f"<!DOCTYPE tmx [<!ENTITY {declaration}>]>"))


@pytest.mark.parametrize(
    ("segment", "message"),
    [
        ("<hi>" * 100 + "</hi>" * 100, "nested deeper"),
        ("a" * 1_000_001, "longer than the limit"),
        ("<!--" + "a" * 5_000_000, "longer than the limit"),
        ("<hi>", "mismatched tag"),
    ],
    ids=["deep", "long text", "long comment", "malformed"],
)
def test_limits(read, segment, message):
    with pytest.raises(NmtError, match=f"line 3: .*{message}"):
        read("a.tmx", tmx({"en": segment, "de": "b"}))


def test_a_large_file_on_one_line_is_within_the_limits(read):
    assert len(read("a.tmx", tmx(*[{"en": "a" * 1000, "de": "b"}] * 5000))) == 5000


def test_the_wrong_kind_of_xml(read):
    with pytest.raises(NmtError, match="expected <tmx>, not <xliff>"):
        read("a.tmx", XLIFF_1)
