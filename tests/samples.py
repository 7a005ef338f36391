"""A small file of each format, with the toy model's sentences in much markup."""

import io
import zipfile

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def word_file(body, **parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {
            "document": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
            **parts,
        }.items():
            archive.writestr(zipfile.ZipInfo(f"word/{name}.xml"), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


WORD_BODY = (
    '<w:p><w:pPr><w:jc w:val="center"/></w:pPr><w:bookmarkStart w:id="1"/>'
    "<w:r><w:t>The man sees a </w:t></w:r>"
    '<w:hyperlink w:anchor="a"><w:r><w:rPr><w:b/></w:rPr><w:t>red</w:t></w:r></w:hyperlink>'
    '<w:r><w:t> ball.</w:t><w:footnoteReference w:id="1"/><w:tab/></w:r><w:bookmarkEnd w:id="1"/>'
    '<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>PAGE</w:instrText>'
    '<w:fldChar w:fldCharType="end"/></w:r>'
    "</w:p><w:tbl><w:tr><w:tc><w:p><w:r><w:t>The woman finds the key.</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
)
TEXTS = {
    "a.po": r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

#: app.c:1
msgctxt "café"
msgid "The man sees a <b>red</b> ball.\n"
msgstr ""

#, c-format
msgid "The woman finds %d key."
msgid_plural "The woman finds %d keys."
msgstr[0] ""
msgstr[1] ""

msgid "Open"
msgstr "Öffnen"
""",
    "a.xlf": """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file source-language="en" target-language="de" original='café'><body>
    <trans-unit id="1">
      <source>The <bpt id="1">&lt;i></bpt>man<ept id="1"/> sees a <g id="2">red</g> ball.<x id="3"/></source>
    </trans-unit>
    <trans-unit id="2"><source>Open</source><target>&#214;ffnen</target></trans-unit>
  </body></file>
</xliff>
""",
    "b.xliff": """<xliff version="2.0" srcLang="en" trgLang="de"><file id="f"><unit id="1">
<segment><source>The man sees a <pc id="1">red</pc> ball.<ph id="2"/></source></segment>
</unit></file></xliff>
""",
    "a.html": """<!DOCTYPE html>
<html lang=en><meta charset="utf-8"><title>The woman finds the key.</title>
<script>let café = "<p>";</script>
<ul><li>The man sees a
  <a href='x?a=1&amp;b' title="The man">red</a> ball&#46; <img src=a.png alt="The key"><br>
<li>The <b>woman</b> finds <code>a &lt; b</code>.<!-- note --></ul>
""",
    "a.md": """---
title: café
---
# The woman finds the key. #

> - The man sees a
>   [red](/x "y") ball. ![The key](k.png)
> - The **woman** finds `code` and [the key].

| The man | The *key* |
|---|--:|

<p align="center">The <b>man</b></p>

```
The man
```

[the key]: /key
""",
    "a.json": """{
  "café": ["The man sees a red ball\\u002e", 1],
  "b": {"c": "{n, plural, one {The woman finds the key.} other {The woman finds # keys.}}",
        "d": "The man sees {{name}}."}
}
""",
    "a.srt": """1
00:00:01,000 --> 00:00:02,000
{\\an8}The man sees
a <i>red</i> ball.

2
00:00:03,000 --> 00:00:04,000
- The woman finds the key.
- The man…
""",
    "a.vtt": """WEBVTT café

first
00:01.000 --> 00:02.000 align:start
<v Ann>The man sees
a <c.loud>red</c> ball&#46;
""",
}
SAMPLES = {name: text.encode() for name, text in TEXTS.items()} | {
    "a.docx": word_file(
        WORD_BODY,
        footnotes=f"<w:footnotes {WORD}><w:p><w:r><w:footnoteRef/>"
        "<w:t> The man</w:t></w:r></w:p></w:footnotes>",
        styles="<styles>The man</styles>",
    )
}
