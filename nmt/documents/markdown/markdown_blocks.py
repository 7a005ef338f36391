"""The parser of Markdown, with the blocks that the builders of sites add to CommonMark.

A rule passes over syntax and code, and gives a `title` token for any text in the same line.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from nmt.documents import html_syntax
from nmt.documents.markdown.markdown_inline import add_inline_rules
from nmt.documents.markdown.site_syntax import end_of_jsx, end_of_script, shortcode_at

Rule = Callable[[StateBlock, int, int, bool], bool]

MAX_NESTING = 40  # lists and quotations; the time for a row of open brackets grows with it

# MkDocs' admonitions and tabs, and a definition. The plugin for the first knows no tabs, makes titles up, and
# ends a body at two blank lines.
BEFORE_INDENTED = re.compile(
    r'(?:(?:!!!|\?\?\?\+?) ?[\w-][\w -]*+|===[!+]{0,2} ++(?="))(?:"(?P<title>.*)")?[ \t]*+$'
    r"|:[ \t]++(?=(?P<body>\S))"
)
OWN_LINES = [
    re.compile(r":{3,}[\w-]++\[(?P<title>.*)\](?:\{.*\})?\s*+$"),  # Docusaurus
    re.compile(r":{3,} ?[\w-]++[ \t]++(?P<title>[^{\s].*?)\s*+$"),
    re.compile(r"/{3,} ?[\w-]++ *+\| *+(?P<title>.*?)\s*+$"),  # PyMdown's blocks
    re.compile(r"\[![A-Za-z]++\][+-]?(?:[ \t]++(?P<title>.*?))?\s*+$"),  # GitHub's alerts
    re.compile(r":::|///|!!!|;?-+8<-+|\[\[?_?TOC_?\]|\*\[[^\]\n]++\]:"),
]
SNIPPETS = re.compile(r"(-+8<-+)[ \t]*+\n(?:.*+\n){1,200}?[ \t]*+\1")
# Markdown in an element, or the signs of it.
HOLDS_MARKDOWN = re.compile(
    r"<[^<>]*\smarkdown(?!=.?0)[\s=>]"
    r"|<.*+(?:\n.++){0,50}?\n[ >]*+(?::[a-z][\w-]++:|\{[{%]<? *+(?:highlight|code|tab|mermaid))"
)
CODE_SPAN_OR_SHORTCODE = re.compile(r"(`++).*?\1|\{\{[<%]|\{%")
SPACES = re.compile(r"[ \t]*+")


@cache
def markdown_parser(is_mdx: bool) -> MarkdownIt:
    """In MDX, indentation makes no code, braces hold JavaScript, and an element holds Markdown."""
    levels = 2 * MAX_NESTING + 2  # a list and its item are two, and the parser passes over what lies deeper
    parser = MarkdownIt("commonmark", {"maxNesting": levels, "is_mdx": is_mdx})
    parser.enable(["table", "strikethrough"]).use(amsmath_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.disable(["footnote_ref", "text_join"])  # they would forget how the source is spelt
    if is_mdx:
        parser.disable("code")
        parser.block.ruler.at("html_block", _raw_html, {"alt": ["paragraph"]})
    for rule in (_indented, _own_line, _tags, _code_in_text):
        parser.block.ruler.before(
            "html_block", rule.__name__, _unless_code(rule), {"alt": ["paragraph", "reference", "blockquote"]}
        )
    add_inline_rules(parser)
    return parser


def _unless_code(rule: Rule) -> Rule:
    return lambda state, line, *rest: not state.is_code_block(line) and rule(state, line, *rest)


def _indented(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """A line whose body is indented, and yet no code."""
    found = BEFORE_INDENTED.match(state.src, _start(state, line), state.eMarks[line])
    if silent or not found:
        return bool(found)
    before = state.blkIndent, state.tShift[line], state.sCount[line]
    state.push("body_open", "", 1)
    _add_title(state, *found.span("title"))
    state.blkIndent += min(4, len(found[0])) if found["body"] else 4
    state.line = line + (not found["body"])
    state.tShift[line], state.sCount[line] = state.tShift[line] + len(found[0]), state.blkIndent
    state.md.block.tokenize(state, state.line, last)
    state.push("body_close", "", -1)
    state.blkIndent, state.tShift[line], state.sCount[line] = before
    return True


def _own_line(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """Syntax that takes a whole line, with or without a title."""
    start = _start(state, line)
    matches = (pattern.match(state.src, start, state.eMarks[line]) for pattern in OWN_LINES)
    found = SNIPPETS.match(state.src, start) or next(filter(None, matches), None)
    if found and not silent:
        _pass(state, found.end())
        if found.groupdict().get("title"):
            _add_title(state, *found.span("title"))
    return bool(found)


def _tags(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """Lines of nothing but tags, with any code between them, or statements and expressions of MDX."""
    text, start = state.src, _start(state, line)
    is_mdx, end, doubts = state.md.options["is_mdx"], start, []
    is_html, shortcode = True, None
    while end < len(text) and text[end] != "\n":
        tag = html_syntax.TAG.match(text, end) if is_mdx or HOLDS_MARKDOWN.match(text, start) else None
        if shortcode := shortcode_at(text, end):
            doubts += [end] * shortcode.is_doubtful
            end, is_html = shortcode.end, False
        elif script := end_of_jsx(text, end) or _script_at(state, end, is_mdx, silent):
            end, is_html = script, False
        elif tag and tag[1].lower() not in ("pre", "script", "style") and tag[1][0].isalpha():
            end = tag.end()
        else:
            return False
        end = _after_spaces(text, end)
    if not silent:
        _pass(state, end, doubts)
        body = state.skipEmptyLines(state.line)
        if (
            shortcode
            and shortcode.has_body
            and not shortcode.is_code
            and body < last
            and state.is_code_block(body)
        ):
            _pass(state, end, [_start(state, body)])  # the shortcode may take the indentation away
        is_script = text[start] in "ie" or re.search(r"=\{|^</[A-Z]\w*[a-z]", text[start:end])
        state.env["is_mdx"] = state.env.get("is_mdx") or bool(is_script and text[start] != "{")
        if is_html:
            token = state.push("html_block", "", 0)
            token.map, token.content = (
                [line, state.line],
                state.getLines(line, state.line, state.blkIndent, True),
            )
    return end > start


def _script_at(state: StateBlock, start: int, is_mdx: bool, is_in_paragraph: bool) -> int | None:
    if state.src[start] == "{":
        return end_of_script(state.src, start) if is_mdx or state.src.startswith("{/*", start) else None
    is_statement = not is_in_paragraph and (start == 0 or state.src[start - 1] == "\n")
    return end_of_script(state.src, start) if is_statement else None


def _code_in_text(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """Several lines of code between shortcodes, whose first or last line has text too."""
    start = _start(state, line)
    for found in CODE_SPAN_OR_SHORTCODE.finditer(state.src, start, state.eMarks[line]):
        code = shortcode_at(state.src, found.start())
        if code and code.end > state.eMarks[line] and code.is_code:
            if not silent:
                _add_title(state, start, found.start())
                _pass(state, code.end, [found.start()] * code.is_doubtful)
                _add_title(state, code.end, state.eMarks[state.line - 1])
            return True
    return False


def _raw_html(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    is_raw = state.src.startswith(("<!--", "<pre", "<script", "<style"), _start(state, line))
    return is_raw and rules_block.html_block(state, line, last, silent)


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _after_spaces(text: str, start: int) -> int:
    spaces = SPACES.match(text, start)
    assert spaces
    return spaces.end()


def _line_of(state: StateBlock, offset: int) -> int:
    return bisect_left(state.eMarks, offset)


def _pass(state: StateBlock, end: int, doubts: Sequence[int] = ()) -> None:
    """Go on after the line that has this offset. `doubts` are where bodies begin that may not be code."""
    state.line = _line_of(state, end) + 1
    for doubt in doubts:
        state.push("doubt", "", 0).map = [_line_of(state, doubt), state.line]


def _add_title(state: StateBlock, start: int, end: int) -> None:
    if title := state.src[start:end].strip():
        start, line = _after_spaces(state.src, start), _line_of(state, start)
        state.push("title", "", 0)
        token = state.push("inline", "", 0)
        token.content, token.map, token.children = title, [line, line + 1], []
        token.meta["column"] = start - state.src.rfind("\n", 0, start) - 1
