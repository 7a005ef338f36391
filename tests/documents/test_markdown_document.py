import re

import pytest

from nmt.base.errors import NmtError
from tests.judges import MARKDOWN, markdown_structure
from tests.stand_ins import careless, hostile, identity, saying, shouting, translate, units


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntitle: a\n---\n# b #\n\nc\n===\n", "---\ntitle: A\n---\n# B #\n\nC\n===\n"),
        ("---\n\n# a: b\n\nc\n\n---\n", "---\n\n# A: B\n\nC\n\n---\n"),
        ("> 1. a\n>    b *c*\\\n> d  \n>    e\n", "> 1. A B *C*\\\n>    D  \n>    E\n"),
        ("a `b` [c](d 'e') ![f *g*](h) <http://i.j>", "A `b` [C](d 'e') ![F *G*](h) <http://i.j>"),
        ("[a] [b][] [c][a]\n\n[a]: /x\n[b]: /y 'z'\n", "[A][a] [B][b] [C][a]\n\n[a]: /x\n[b]: /y 'z'\n"),
        ("```\na\n```\n\n    b\n\n<!-- c -->\n", "```\na\n```\n\n    b\n\n<!-- c -->\n"),
        ("| a | a \\| `b\\|` |\n|-|-|\n| 1 | a |\n", "| A | A \\| `b\\|` |\n|-|-|\n| 1 | A |\n"),
        ("a \\* b &copy; \\$5", "A \\* B &copy; \\$5"),
        ("- [ ] a\n- [x] b :smile:\n", "- [ ] A\n- [x] B :smile:\n"),
        ("> [!NOTE]\n> a\n> b\n", "> [!NOTE]\n> A B\n"),
        ("a[^n] $x_i$\n\n[^n]: b c\n[^m]: d e\n", "A[^n] $x_i$\n\n[^n]: B C\n[^m]: D E\n"),
        (":::tip\na\nb\n:::\n\n## c {#id}\n", ":::tip\nA B\n:::\n\n## C {#id}\n"),
        ("{% if a %}\nb {{< c >}}\n{% endif %}", "{% if a %}\nB {{< c >}}\n{% endif %}"),
        ("import A from './a'\n\nb", "import A from './a'\n\nB"),
        ('a <kbd>b</kbd> <img alt="c" src="d">', 'A <kbd>b</kbd> <img alt="C" src="d">'),
        ("- a\n\n   <div>\n    b\n   </div>\n", "- A\n\n   <div>\n    B\n   </div>\n"),
        ('<div translate="no">\n\na\n\n</div>\n\nb\n', '<div translate="no">\n\na\n\n</div>\n\nB\n'),
    ],
)
def test_only_the_text_is_translated(before, after):
    assert translate("a.md", before) == after


def test_wrapped_lines_are_one_unit():
    assert units("a.md", "- a\n  **b\n  c**\n- d\n") == ["a [0]b c[1]", "d"]


@pytest.mark.parametrize(
    ("source", "said", "written", "shown"),
    [
        ("a", "2 * 3 is a_b", "2 * 3 is a_b", "<p>2 * 3 is a_b</p>"),
        ("a", "1. *b*\n\n# c", "1\\. \\*b\\* # c", "<p>1. *b* # c</p>"),
        ("[a](b)", "![0]c][1]", "\\![c\\]](b)", '<p>!<a href="b">c]</a></p>'),
        ("_a_ b", "c[0]d[1]e", "c*d*e", "<p>c<em>d</em>e</p>"),
        ("*a* b", "c[0] d [1]e", "c *d* e", "<p>c <em>d</em> e</p>"),
        ("**a** b", "[0]「c」[1]で", "**「c」**&#12391;", "<p><strong>「c」</strong>で</p>"),
        ("`a` b `c`", "[0][1] d", "`a` `c` d", "<p><code>a</code> <code>c</code> d</p>"),
        ("# a", "b #", "# b \\#", "<h1>b #</h1>"),
    ],
)
def test_text_is_escaped_only_as_far_as_it_must_be(source, said, written, shown):
    assert translate("a.md", source, saying(said)) == written
    assert MARKDOWN.render(written).strip() == shown


def test_a_translation_that_markdown_cannot_spell_is_flagged_and_not_used():
    problems = []
    assert translate("a.md", "\n*a* b", saying("[0][1] c"), problems) == "\n*a* b"
    assert problems == ["a.md, line 2: the translation would change the markup, so the source was kept"]


def test_every_example_of_the_specification_keeps_its_structure(shared_data):
    specification = (shared_data / "documents/markdown/commonmark-spec.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?ms)^`{32} example\n(.*?)^\.\n", specification.replace("→", "\t"))
    assert len(examples) > 600
    for example in map(str.encode, examples):
        assert translate("a.md", example, identity) == example
        problems = []
        for stand_in in (shouting, hostile, careless):
            result = translate("a.md", example, stand_in, problems if stand_in is shouting else None)
            assert markdown_structure(result) == markdown_structure(example), example
        assert problems == []


def test_a_list_counts_as_one_level_of_the_limit():
    def nested(levels):
        return "".join(f"{'  ' * level}- a\n" for level in range(levels))

    assert translate("a.md", nested(40)) == nested(40).upper()
    with pytest.raises(NmtError, match="line 41: nested deeper than the limit of 40 levels"):
        translate("a.md", nested(41))
