import pytest

from nmt.base.errors import NmtError
from nmt.base.translation import Match
from nmt.corpora.readers.bilingual import read_xliff
from nmt.corpora.readers.request import Request, with_tags
from tests.stand_ins import read, saying, translate, units

OURS = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def one(content, attributes="", languages='source-language="en-US" target-language="de"'):
    return (
        f'<xliff version="1.2" xmlns:sdl="s" xmlns:mq="m"><file {languages}><body>'
        f'<trans-unit id="u"{attributes}>{content}</trans-unit></body></file></xliff>'
    )


def two(content, languages='srcLang="en" trgLang="de"'):
    return f'<xliff version="2.0" {languages}><file id="f"><unit id="u">{content}</unit></file></xliff>'


def segmented(*texts):
    return " ".join(f'<mrk mtype="seg" mid="{number}">{text}</mrk>' for number, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\n  <source>é &amp; b</source>\n",
            f"\n  <source>é &amp; b</source>\n  <target {OURS}>É &amp; B</target>\n",
        ),
        ("<source>a</source><target/>", f"<source>a</source><target {OURS}>A</target>"),
        (
            "<source><![CDATA[a<b]]></source><target xml:lang='de'> </target >",
            f"<source><![CDATA[a<b]]></source><target xml:lang='de' {OURS}>A&lt;B</target >",
        ),
        ('<source>a</source><target state="new">a</target>', f"<source>a</source><target {OURS}>A</target>"),
        (
            f"<source>a b</source><seg-source>{segmented('a', 'b')}</seg-source><note/>",
            f"<source>a b</source><seg-source>{segmented('a', 'b')}</seg-source>"
            f"<target {OURS}>{segmented('A', 'B')}</target><note/>",
        ),
        (
            "<source>a</source><alt-trans><target>x</target></alt-trans>",
            f"<source>a</source><target {OURS}>A</target><alt-trans><target>x</target></alt-trans>",
        ),
    ],
)
def test_version_1_gets_a_target_to_review(before, after):
    assert translate("a.xlf", one(before)) == one(after)


def test_version_2_gets_a_target_a_state_and_a_language():
    before = two(
        "<segment><source>a</source></segment><ignorable><source> </source></ignorable>", 'srcLang="en"'
    )
    assert translate("a.xlf", before) == two(
        '<segment state="translated" subState="nmt:machine-translated-needs-review">'
        "<source>a</source><target>A</target></segment><ignorable><source> </source></ignorable>"
    )


@pytest.mark.parametrize("text", [one("<source>a</source>"), two("<segment><source>a</source></segment>")])
def test_training_skips_what_a_machine_wrote_and_retranslate_replaces_it(tmp_path, text):
    (tmp_path / "a.xlf").write_text(result := translate("a.xlf", text, checksums=True))
    request = Request("en", "de")
    assert (list(read_xliff(tmp_path / "a.xlf", request)), request.skipped) == ([], {"fuzzy": 1})
    assert translate("a.xlf", result, saying("B"), checksums=True) == result
    assert translate("a.xlf", result, saying("B"), retranslate=True) == translate("a.xlf", text, saying("B"))
    edited = result.replace(">A<", ">mine<")
    assert translate("a.xlf", edited, checksums=True, retranslate=True) == edited
    assert ">B<" in translate("a.xlf", edited, saying("B"), retranslate=True, overwrite=True)


@pytest.mark.parametrize(
    "text",
    [
        one("<source>a</source><target>a</target>"),
        one('<source>a</source><target state="new">typed</target>'),
        one('<source>a</source><target state="final"/>'),
        one('<source>a</source><target state="needs-review-translation">x</target>', ' approved="yes"'),
        one("<source>a</source>", ' translate="no"'),
        one("<source>a</source>", ' mq:locked="locked"'),
        one("<source>a</source>")
        .replace("<body>", '<body><group translate="no">')
        .replace("</body>", "</group></body>"),
        two("<segment><source>a</source><target>x</target></segment>"),
        two("<segment><source>a</source></segment>").replace('id="u"', 'id="u" translate="no"'),
    ],
)
def test_finished_and_locked_units_are_kept(text):
    assert translate("a.xlf", text, retranslate=True) == text
    assert read("a.xlf", text).kept == 1


def test_trados_segments_are_filled_and_marked_one_by_one():
    def studio(second, status):
        return one(
            f"<source>a b c</source><seg-source>{segmented('a', 'b', 'c')}</seg-source>"
            f'<target>{segmented("x")}<mrk mtype="seg" mid="2"{second}<mrk mtype="seg" mid="3"/></target>'
            f'<sdl:seg-defs><sdl:seg id="1" conf="Translated"/><sdl:seg id="2"{status}/>'
            '<sdl:seg id="3" locked="true"/></sdl:seg-defs>'
        )

    expected = studio(">B</mrk>", ' conf="Draft" origin="mt" origin-system="nmt"')
    assert translate("a.sdlxliff", studio("/>", ""), retranslate=True) == expected


def test_a_person_s_segment_beside_a_new_one_is_never_taken_for_fuzzy():
    source = f"<source>a b</source><seg-source>{segmented('a', 'b')}</seg-source>"
    result = translate("a.xlf", one(f"{source}<target>{segmented('x')}</target>"), checksums=True)
    assert segmented("x", "B") in result
    second = '<target><mrk mtype="seg" mid="2">x</mrk></target>'
    assert segmented("A", "x") in translate("a.xlf", one(source + second))
    assert segmented("x", "y") in translate("a.xlf", result, saying("y"), retranslate=True, overwrite=True)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ('<g id="1">', "</g>"),
        ('<pc id="1">', "</pc>"),
        ('<bpt id="1" rid="r">&lt;b&gt;</bpt>', '<ept id="2" rid="r">&lt;/b&gt;</ept>'),
        ('<sc id="1"/>', '<ec startRef="1"/>'),
        ('<ph id="1">&lt;b&gt;</ph>', '<ph id="2">&lt;/b&gt;</ph>'),
        ('<x id="START_BOLD_TEXT"/>', '<x id="CLOSE_BOLD_TEXT"/>'),
    ],
)
def test_codes_move_with_their_words_and_stay_in_pairs(opening, closing):
    text = one(f'<source>a {opening}b{closing} <x id="3"/></source>')
    assert f'<x id="3"/> {opening}B{closing} A</target>' in translate("a.xlf", text, saying("[2] [0]B[1] A"))
    problems = []
    result = translate("a.xlf", text, saying("[1]B[0] [2]"), problems)
    assert f'{OURS}>a {opening}b{closing} <x id="3"/></target>' in result
    assert problems == [
        "a.xlf, line 1, unit u: the translation lacks some of the markup, so the source was kept"
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('a <mrk mtype="protected">b</mrk> c', ["a [0] c"]),
        ('a <sm id="1" translate="no"/>b<em startRef="1"/> c', ["a [0] c"]),
        ("\n   a\n   b\n  ", ["a b"]),
        ('{VAR_PLURAL, plural, =0 {none} other {<x id="N"/> left}}', ["[0]", "none", "[0] left", "[0] left"]),
    ],
)
def test_what_the_translator_reads(source, expected):
    assert units("a.xlf", one(f"<source>{source}</source>")) == expected


def test_notes_are_the_unit_s_own_and_not_a_match_s():
    matches = "<mtc:matches><mtc:match><originalData/><source>b</source></mtc:match></mtc:matches>"
    result = translate("a.xlf", two(f"{matches}<segment><source>a</source></segment>"), checksums=True)
    assert f'{matches}<notes><note category="nmt">' in result


@pytest.mark.parametrize(
    ("remembered", "source", "expected"),
    [
        (
            ('<x id="A"/> has "<x id="B"/>"', '« <x id="B"/> » est à <x id="A"/>'),
            ' <ph id="1">%s</ph> has "<x id="2"/>" ',
            ' « <x id="2"/> » est à <ph id="1">%s</ph> ',
        ),
        (
            ('<bpt id="1"/>red<ept id="1"/> car', 'auto &amp; <bpt id="1"/>rouge<ept id="1"/>'),
            '<g id="7">red</g> car',
            'auto &amp; <g id="7">rouge</g>',
        ),
        (
            (
                '{N, plural, =1 {a} other {<x id="I"/> b}}',
                '{N, plural, few {<x id="I"/> c} other {<x id="I"/> d}}',
            ),
            '{N, plural, =1 {a} other {<x id="I"/> b}}',
            '{N, plural, few {<x id="I"/> c} other {<x id="I"/> d}}',
        ),
        (('<bx id="1"/>a<ex id="1"/>', '<ex id="1"/>b<bx id="1"/>'), '<g id="1">a</g>', '<g id="1">A</g>'),
    ],
)
def test_an_identical_unit_gets_the_person_s_translation_with_its_own_codes(
    tmp_path, remembered, source, expected
):
    (tmp_path / "memory.xlf").write_text(one("<source>{}</source><target>{}</target>".format(*remembered)))
    memory = dict(
        with_tags(pair) or pair for pair in read_xliff(tmp_path / "memory.xlf", Request("en", "de"))
    )

    def find(text, context):
        return Match(text, memory[text.strip()], 1.0)

    assert f">{expected}</target>" in translate("a.xlf", one(f"<source>{source}</source>"), find=find)


def test_other_languages_are_refused():
    with pytest.raises(NmtError, match=r"a\.xlf translates en-US to de, and the model en to es"):
        read("a.xlf", one("<source>a</source>"), target="es")


def test_a_character_that_the_declared_encoding_lacks_is_a_reference():
    data = ('<?xml version="1.0" encoding="ISO-8859-1"?>' + one("<source>é</source>")).encode("latin-1")
    assert f"<source>é</source><target {OURS}>ä&#1103;<".encode("latin-1") in translate(
        "a.xlf", data, saying("äя")
    )
