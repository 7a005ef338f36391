import io
import zipfile

import docx
import pytest

from tests.samples import word_file
from tests.stand_ins import saying, shouting, translate, units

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
