import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml

from nmt.documents.document import Original
from nmt.documents.known_formats import read_document
from nmt.text.unit import Kind
from tests.samples import WORD, word_file
from tests.stand_ins import read, saying, shouting, translate, units

BOLD = "<w:rPr><w:b/></w:rPr>"


def run(text, properties=""):
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{one}"/></w:r>' for one in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


def paragraph(content, stand_in=shouting):
    result = translate("a.docx", word_file(f"<w:p>{content}</w:p>"), stand_in)
    text = zipfile.ZipFile(io.BytesIO(result)).read("word/document.xml").decode()
    return text.partition("<w:p>")[2].rpartition("</w:p>")[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("A d") + "<w:proofErr/>" + run("og", '<w:rPr><w:lang w:val="en"/></w:rPr>'), ["A dog"]),
        (run("A big ") + run("d", BOLD) + run("og", BOLD), ["A big [0]dog[1]"]),
        (run("a") + run(" hidden", "<w:rPr><w:vanish/></w:rPr>") + run(" b"), ["a[0] b"]),
        (run("Page ") + field("PAGE", "one") + run(" of it"), ["Page [0] of it"]),
        (run("See ") + field('HYPERLINK "x"', "this"), ["See [0]this[1]"]),
        (
            run("a ") + "<w:del><w:r><w:delText>x</w:delText></w:r></w:del><w:ins>" + run("b") + "</w:ins>",
            ["a [0][1]b[2]"],
        ),
        ("<w:sdt><w:sdtPr/><w:sdtContent>" + run("a") + "</w:sdtContent></w:sdt>", ["[0]a[1]"]),
        (run("Call ") + run("main", '<w:rPr><w:rStyle w:val="VerbatimChar"/></w:rPr>'), ["Call [0]"]),
    ],
)
def test_what_the_translator_reads(content, expected):
    assert units("a.docx", word_file(f"<w:p>{content}</w:p>")) == expected


def test_formatting_and_links_land_where_their_codes_do():
    style, linked = '<w:pPr><w:pStyle w:val="Title"/></w:pPr>', '<w:rPr><w:u w:val="single"/></w:rPr>'

    def link(text):
        return f'<w:hyperlink w:anchor="a">{run(text, linked)}</w:hyperlink>'

    result = paragraph(
        style + run("A very ") + run("red", BOLD) + run(" ") + link("car"), saying("[2]Auto[3] <[0]rot[1]")
    )
    assert result == style + link("Auto") + run(" &lt;") + run("rot", BOLD)


def test_what_shares_a_run_with_text_keeps_its_place_and_formatting():
    content = f"<w:r>{BOLD}<w:t>a</w:t><w:tab/><w:t>b</w:t><w:noBreakHyphen/><w:t>c</w:t></w:r>"
    hyphenated = run('B</w:t><w:noBreakHyphen/><w:t xml:space="preserve">C', BOLD)
    assert paragraph(content) == f"{run('A', BOLD)}<w:r>{BOLD}<w:tab/></w:r>{hyphenated}"


def test_a_text_box_is_translated_and_moves():
    def box(text):
        return f"<w:r><w:pict><w:txbxContent><w:p>{run(text)}</w:p></w:txbxContent></w:pict></w:r>"

    def stand_in(unit):
        return saying("[0]B")(unit) if unit.stretches else "A"

    assert paragraph(run("b") + box("a"), stand_in) == box("A") + run("B")


def test_python_docx_finds_the_translation_in_body_table_header_and_footer():
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("a long ").add_run("b").bold = True
    document.add_table(1, 1).cell(0, 0).text = "c"
    document.sections[0].header.paragraphs[0].text = "d"
    document.sections[0].footer.paragraphs[0].text = "e"
    document.save(saved)
    result = docx.Document(io.BytesIO(translate("a.docx", saved.getvalue())))
    assert [(one.text, one.bold) for one in result.paragraphs[0].runs] == [("A LONG ", None), ("B", True)]
    parts = result.tables[0].cell(0, 0), result.sections[0].header, result.sections[0].footer
    assert [part.paragraphs[0].text for part in parts] == ["C", "D", "E"]


def word_document(body):
    """With all the parts that Word writes."""
    document, saved = docx.Document(), io.BytesIO()
    for index, element in enumerate(list(parse_xml(f"<w:body {WORD}>{body}</w:body>"))):
        document.element.body.insert(index, element)
    document.save(saved)
    return saved.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return saved.getvalue()


def control(properties, text):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def test_an_index_entry_is_no_word_and_a_simple_link_is_translated():
    link = '<w:fldSimple w:instr=" HYPERLINK x">{}</w:fldSimple>'
    document = read("a.docx", word_file(f"<w:p>{run('a') + field(' XE b ', '')}</w:p>"))
    assert [one.kind for one in document.passages[0].unit.stretches] == [Kind.POINT]
    assert paragraph(link.format(run("a"))) == link.format(run("A"))


def test_descriptions_and_the_items_of_a_list_are_translated():
    def content(a, b):
        picture = f'<w:r><w:drawing><docPr name="name" descr="{a} &amp; &quot;"/></w:drawing></w:r>'
        return picture + control(
            f'<w:dropDownList><w:listItem w:displayText="{b}" w:value="b"/></w:dropDownList>', b
        )

    assert paragraph(content("a", "b")) == content("A", "B")


def test_parts_are_found_through_their_relationships():
    parts = parts_of(word_document(f"<w:p>{run('a')}</w:p>"))
    parts["_rels/.rels"] = parts["_rels/.rels"].replace(b"word/document.xml", b"/word/main.xml")
    parts["word/main.xml"] = parts.pop("word/document.xml")
    prompts = b'<Relationship Type="x/glossaryDocument" Target="prompts/b.xml"/></Relationships>'
    parts["word/_rels/main.xml.rels"] = parts.pop("word/_rels/document.xml.rels").replace(
        b"</Relationships>", prompts
    )
    parts["word/prompts/b.xml"] = f"<w:glossaryDocument {WORD}><w:p>{run('b')}</w:p></w:glossaryDocument>"
    assert units("a.docx", translate("a.docx", packed(parts))) == ["A", "B"]


def test_a_bound_control_s_value_changes_with_its_text():
    def bound(path, text, more=""):
        return control(f'{more}<w:dataBinding w:xpath="{path}" w:storeItemID="{{EF27}}"/>', text)

    body = (
        bound("/n:coreProperties[1]/d:title[1]", "a &amp; b")
        + bound("/r[1]/v[2]", "c")
        + bound("/r/@n:k", "d")
    )
    body += bound("/r/v[1]", "prompt", "<w:showingPlcHdr/>")
    parts = parts_of(word_document(f"<w:p>{body}</w:p>"))
    parts["customXml/item1.xml"], parts["customXml/itemProps1.xml"] = (
        '<r m:k="d"><v/><v>c</v></r>',
        '<i id="{ef27}"/>',
    )
    result = translate("a.docx", packed(parts))
    assert docx.Document(io.BytesIO(result)).core_properties.title == "A & B"
    assert parts_of(result)["customXml/item1.xml"] == b'<r m:k="D"><v/><v>C</v></r>'


@pytest.mark.parametrize(
    ("target", "attributes"),
    [
        ("de", {"val": "de-DE"}),
        ("pt_PT", {"val": "pt-PT"}),
        ("sr-Latn", {"val": "sr-Latn-RS"}),
        ("zh-Hant", {"val": "zh-TW", "eastAsia": "zh-TW"}),
        ("he", {"val": "he-IL", "bidi": "he-IL"}),
    ],
)
def test_the_proofing_language_is_the_target_s(target, attributes):
    expected = "".join(f' w:{name}="{code}"' for name, code in attributes.items())
    body = "<w:p>" + run("a", '<w:rPr><w:lang w:val="en-GB"/></w:rPr>') + "</w:p>"
    parts = parts_of(
        translate("a.docx", word_file(body, styles=f"<w:styles {WORD}></w:styles>"), target=target)
    )
    assert f"<w:lang{expected}/>" in parts["word/document.xml"].decode()
    assert f"<w:docDefaults><w:rPrDefault><w:rPr><w:lang{expected}/>" in parts["word/styles.xml"].decode()


def test_the_direction_of_writing_is_the_target_s():
    def body(text, bidi="", twin="", rtl=""):
        properties = f'<w:pPr><w:keepNext/>{bidi}<w:jc w:val="center"/></w:pPr>'
        return f"<w:p>{properties}{run(text, f'<w:rPr><w:b/>{twin}{rtl}</w:rPr>')}</w:p>"

    hebrew = translate("a.docx", word_file(body("a")), saying("כלב"), target="he")
    assert parts_of(hebrew) == parts_of(word_file(body("כלב", "<w:bidi/>", "<w:bCs/>", "<w:rtl/>")))
    back = read_document(Original(Path("a.docx"), hebrew, "he", "en"), "docx")
    back.passages[0].accept("a")
    assert parts_of(back.to_bytes()) == parts_of(word_file(body("a", twin="<w:bCs/>")))
