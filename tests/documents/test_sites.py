"""Pages for MkDocs, Hugo, Jekyll and MDX. `benchmarks/check_sites.py` asks the builders themselves."""

import re
import tomllib

import pytest
import yaml

import nmt
from tests.stand_ins import saying, translate, units

SENTENCE = "The man sees a red ball."


def check(name, page):
    """The text between « and » is translated, and not one other character changes."""
    problems = []
    expected = re.sub("«(.*?)»", lambda found: found[1].upper(), page)
    source = re.sub("[«»]", "", page)
    assert translate(name, source, problems=problems) == expected
    assert translate(name, source.replace("\n", "\r\n")) == expected.replace("\n", "\r\n")
    assert problems == []


@pytest.mark.parametrize(
    "page",
    [
        '!!! note "«a title»"\n\n    «one»\n\n\n    «two»\n\n        code\n\n«three»\n',
        '!!! info inline end ""\n    «one»\n???+ tip\n    «two»\n',
        '=== "«a»"\n\n    ===+ ":smile: «b»"\n\n        ``` c\n        code\n        ```\n\n        «c»\n',
        '- «item»\n\n    !!! note "«note»"\n\n        «one»\n\n> !!! tip\n>\n>     «two»\n',
        "«term»\n:   !!! note\n\n        «one»\n\n    «two»\n\n: «three»\n",
        "«text»[^1]\n\n  [^1]:\n    «one»\n\n    «two»\n",
        '--8<-- "a file.md"\n\n--8<--\none.md\ntwo.md\n--8<--\n«text»\n',
        "/// note | «a title»\n    type: warning\n\n«text»\n///\n\n::: package.module\n    options: none\n",
        '## «title» <small>«new»</small> { #id data-toc-label="label" }\n\n«text»\n{: .wide }\n',
        '[«text»](a){ .md-button } «and» ![«ball»](b){ width="3" }',
        '++ctrl+"my key"++ h~2~o ==«new»== {++«word»++}',
        '<figure markdown="span">\n  ![«ball»](b){ width="3" }\n</figure>\n',
        "\\begin{align}\nsum of\n\nall\n\\end{align}\n",
        "{{< highlight go >}}\nA sentence.\n\n    more\n{{< /highlight >}}\n«text»\n",
        '{{< tab lang="sh" >}}\ncd site\nls\n{{< /tab >}}\n{{% tab lang="en" %}}\n«text»\n{{% /tab %}}\n',
        '{{< card\n  title="a > b"\n>}}\n«This is prose.»\n{{< /card >}}\n',
        "«before» {{< highlight go >}}\none\n\ntwo\n{{< /highlight >}} «after»\n",
        "<div>\n{{< highlight go >}}\none\ntwo\n{{< /highlight >}}\n</div>\n",
        "{{< pane >}} {{< card code=true >}} int a =\nb; {{< /card >}}\n{{< /pane >}}\n",
        '«see» [«this»]({{< ref "a page.md#b" >}}) «or» [«that»]({{ site.url }}/c) {{< param name >}} «too»',
        "- «item»\n\n  {% highlight ruby %}\n  def feed\n  end\n  {% endhighlight %}\n",
        "{% if a %}\n«text»\n{% endif %}\n",
        ":::tip «a title»\n«text»\n:::\n\n::::note[«a title»]{#id}\n\n::::\n",
        "> [!NOTE] «a title»\n> «text»\n",
        "import {\n  a,\n} from 'b'\nimport 'c.css'\n\n«import duties are high»\n",
        "export function A() {\n  const b = '}';\n\n  return <p>it's text</p>;\n}\n\n«text»\n",
        '<Tabs>\n  <TabItem value="a" label="label">\n\n    «text»\n\n  </TabItem>\n</Tabs>\n',
        '<Banner items={[\n  {label: "a > b"},\n\n]}\n/>\n\n{/* a\n\ncomment */}\n',
        "# «title»[[title]]\n",
        "[«a»][package.Class] [«b»][c] {# a comment #}\n\n[c]: javascript:alert()\n",
        '<CodeBlock language="sh">\nmake all\n</CodeBlock>\n\n«press» <Kbd>Enter</Kbd>\n',
    ],
)
def test_syntax_and_code_stay_and_all_prose_is_translated(page):
    check("a.md", page)


def test_mdx_has_expressions_and_markdown_in_elements():
    check("a.mdx", "«a» {count + {b: 1}.b} <Mark color={{c: 1}}>«d»</Mark>\n\n{list.map(one => one)}\n")
    check("a.mdx", '<div>\n<img alt="«a»" src="b" />\n    **«c»** [«d»](e)\n</div>\n')
    assert translate("a.mdx", "a", saying("{b} <3")) == "\\{b} \\<3"


def test_a_wrapped_line_is_no_statement():
    assert translate("a.md", "you can\nexport default values") == "YOU CAN EXPORT DEFAULT VALUES"


def test_stray_stars_are_escaped_since_mkdocs_would_pair_them():
    assert translate("a.md", "a", saying("b * c*")) == "b \\* c\\*"


def test_attributes_move_with_what_they_describe():
    assert translate("a.md", "a [b](c){ .d } e", saying("[0]x[1] y")) == "[x](c){ .d } y"


def test_a_shortcode_in_a_sentence_stands_for_a_word():
    assert translate("a.md", "a\n{{< b >}} c", saying("x y [0]")) == "x y {{< b >}}"


@pytest.mark.parametrize(
    "body",
    ["cd site\nmkdir new", 'print "Hello world"', "SELECT a FROM b", "    Indented.", "# Do it.\nnpm i"],
)
def test_a_body_that_may_be_code_is_kept_with_a_warning(body):
    page, problems = f"\n{{{{< tab >}}}}\n{body}\n{{{{< /tab >}}}}\n", []
    assert translate("a.md", page, problems=problems) == page
    assert len(problems) == 1 and problems[0].startswith("a.md, line ") and "may be code" in problems[0]


@pytest.mark.parametrize(
    "page",
    [
        "---\nid: name\ntitle: «a title» # note\nsummary: false\nhero:\n  tagline: «text»\n---\n",
        '+++\nslug = "name"\ntitle = "«a title»"\n# description = "old"\n+++\n',
        '{\n  "slug": "name",\n  "title": "«a title»"\n}\n\n«text»\n',
    ],
)
def test_front_matter_s_text_for_readers_is_translated(page):
    check("a.md", page)


@pytest.mark.parametrize("said", ['b: "c" #d', "no", "- b, c", "'b\\"])
def test_front_matter_can_be_read_whatever_the_translation(said):
    page = "---\ntitle: a\ndescription: >\n  a\n  a\n\nseo: {title: a, b: c}\n---\n"
    values = yaml.safe_load(translate("a.md", page, saying(said))[4:-4])
    assert values == {"title": said, "description": said, "seo": {"title": said, "b": "c"}}
    assert tomllib.loads(translate("a.md", "+++\ntitle = '''a'''\n+++", saying(said))[4:-4]) == {
        "title": said
    }


def test_front_matter_that_cannot_be_read_is_kept_with_a_warning():
    problems = []
    assert translate("a.md", "---\ntitle: 'a\n---\nb", problems=problems) == "---\ntitle: 'a\n---\nB"
    assert problems == ["a.md, line 1: the front matter cannot be read, and was not translated."]


@pytest.mark.parametrize(
    ("page", "headings"),
    [
        ("[a](#b-c)\n# b `c`\n# d", ['# B `c`<a id="b-c"></a>', "# D"]),
        ("[a](#b-1) [a](#b_2)\n# b\n# b\n# b", ["# B", '# B<a id="b-1"></a>', '# B<a id="b_2"></a>']),
        ("[a]: #caf%C3%A9--b\n# café & b", ['# CAFÉ & B<a id="café--b"></a>']),
        ("[a](#cafe-b){ .c }\n# café & b { .d }", ["# CAFÉ & B {#cafe-b .d}"]),
        ('{{< a >}}\n[a]({{< ref "#b" >}})\n# b\n# b {#c}', ["# B {#b}", "# B {#c}"]),
        ("a ` b\n\n[a](#zap-b) `c`\n# :zap: b", ['# :zap: B<a id="zap-b"></a>']),
        ("[a](https://example.org/#b)\n# b", ["# B"]),
    ],
)
def test_a_heading_keeps_the_anchor_that_a_link_needs(page, headings):
    assert re.findall("(?m)^# .*", translate("a.md", page)) == headings
    assert not any("id=" in unit for unit in units("a.md", page))


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model, threads=1)


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs/deep").mkdir(parents=True)
    (tmp_path / "docs/index.md").write_text(f"[{SENTENCE}](deep/page.md#the-man)\n")
    (tmp_path / "docs/deep/page.md").write_text("# The man\n")
    (tmp_path / "docs/deep/ball.png").write_bytes(b"\x89PNG")
    (tmp_path / "docs/deep/_category_.json").write_text(f'{{"type": "{SENTENCE}"}}')
    return tmp_path / "docs"


@pytest.mark.parametrize(
    ("settings", "ending"), [("", '<a id="the-man"></a>\n'), ("- attr_list", " {#the-man}\n")]
)
def test_links_from_other_pages_count_even_if_one_page_is_translated(
    translator, docs, tmp_path, settings, ending
):
    (tmp_path / "mkdocs.yml").write_text(settings)
    translator.translate_file(docs, tmp_path / "out")
    translator.translate_file(docs / "deep/page.md", tmp_path / "page.md")
    for page in (tmp_path / "out/deep/page.md", tmp_path / "page.md"):
        assert page.read_text().endswith(ending) and "Mann" in page.read_text()


def test_other_files_are_copied_but_never_over_a_person_s(translator, docs, tmp_path):
    out = tmp_path / "out"
    report = translator.translate_file(docs, out)
    assert [path.read_bytes() for path in report.copied] == [
        (docs / "deep" / name).read_bytes() for name in ("_category_.json", "ball.png")
    ]
    (docs / "deep/ball.png").write_bytes(b"newer")
    (out / "deep/_category_.json").write_text("a person's")
    report = translator.translate_file(docs, out)
    assert (out / "deep/ball.png").read_bytes() == b"newer"
    assert (out / "deep/_category_.json").read_text() == "a person's"
    assert (report.left_out, report.failures) == ([docs / "deep/_category_.json"], [])
    translator.translate_file(docs, out, overwrite=True)
    assert SENTENCE in (out / "deep/_category_.json").read_text()


def test_nothing_is_copied_into_the_input(translator, docs):
    assert translator.translate_file(docs, docs / "de").copied == []
    assert [path.name for path in (docs / "de/deep").iterdir()] == ["page.md"]
