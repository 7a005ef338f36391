"""Where the syntax of a site's builder ends: Hugo's shortcodes, Jekyll's Liquid tags, and MDX's JavaScript.

Each function looks at one place in a page, and gives an offset, or None if no such syntax begins there.
"""

import re
from typing import NamedTuple

from nmt.documents.document import MAX_DEPTH
from nmt.text.markup import NOT_PROSE

REACH = 100_000  # characters, within which an end is sought
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""

TEMPLATE_TAG = re.compile(
    r"\{(?P<sign>\{[<%]|%)-?\s*+(?P<closing>/\s*+|end)?(?P<name>[\w./-]*+)"
    r"""(?P<parameters>(?>"[^"\n]*+"|`[^`]*+`|(?!\{[{%]).){0,5000}?)(?:[>%]\}\}|%\})""",
    re.DOTALL,
)
CODE_NAME = re.compile(
    r"(?i)highlight|code(?:[-_]?block)?|comment|mermaid|plantuml|goat|chart|katex|math|script|style|.*\.inline"
)
CODE_PARAMETER = re.compile(r'\scode="?true')
LANGUAGE_PARAMETER = re.compile(r"\s(?:lang|language|codelang)=")
# These may hold anything, even in prose.
NO_EVIDENCE = re.compile(
    r"(?s)(`++).*?\1|\{\{.*?\}\}|\{%.*?%\}|</?[a-z][^<>\n]*+>(?!$)|\]\([^()]*+\)|\S*://\S*+"
)
LIKE_CODE = re.compile(r"(?m)[{};]$|\w\(|=|\s--?[a-z]|^\s*+[$<]|^#.*\n[a-z]|(?:\A|\n\n)[\W\d_]*+[a-z]")
LIKE_PROSE = re.compile(
    r"""[^\W\d_][)"”*_]*+[.!?…。！？।؟](?![!-~])|\A\W*+[^\W\d_][^\WA-Z]*+(?:[\s,*]++\w++)*+\W*+\Z"""
)

STATEMENT = re.compile(
    r"""import\s++(?:['"]|(?:type\s++)?(?:\w++\s*+,?\s*+)?(?:\{[^{}]*+\}|\*\s++as\s++\w++)?\s*+from\s*+['"])"""
    r"|export\s++(?:(?:const|let|var|function|async|class|default)\b|[{*])"
)
# An apostrophe after a letter is in the text of an element, and begins no string.
SCRIPT_TOKEN = re.compile(
    rf"(?s)/\*.*?\*/|(?<![:\w])//[^\n]*+|(?<!\w)(?:{_QUOTED})|[{{}}]|\n(?=[ \t]*+\n)|\Z"
)
JSX_NAME = re.compile(r"</?(?P<name>[A-Za-z][\w.-]*+(?![:@])|(?=>))")
JSX_ATTRIBUTES = re.compile(r"""(?:[\s\w:.=@-]++|"[^"]*+"|'[^']*+')*+(?P<end>/?>)?""")
COMPONENT = re.compile(r"[A-Z]\w*[a-z]|\w++\.|\Z")  # a name that HTML cannot have
CODE_COMPONENTS = "Code", "CodeBlock", "Kbd", "Math", "Mermaid", "SyntaxHighlighter"


class Shortcode(NamedTuple):
    end: int  # of the closing tag, if what lies between is kept, and otherwise of this one
    has_body: bool = False
    is_code: bool = False
    is_doubtful: bool = False  # the body was kept only because it may be code


def shortcode_at(text: str, start: int) -> Shortcode | None:
    """Only a theme's templates know whether a body is code, so its name, parameters and looks must tell."""
    if not (tag := TEMPLATE_TAG.match(text, start)):
        return None
    if tag["closing"] or tag["parameters"].endswith("/") or not (closing := _partner(tag)):
        return Shortcode(tag.end())
    is_raw = tag["sign"] == "{<" or tag["name"] == "raw"  # the builder does not read it as Markdown itself
    if (
        CODE_NAME.fullmatch(tag["name"])
        or CODE_PARAMETER.search(tag["parameters"])
        or (is_raw and LANGUAGE_PARAMETER.search(tag["parameters"]))
    ):
        return Shortcode(closing.end(), has_body=True, is_code=True)
    if is_raw and not _is_markdown(text[tag.end() : closing.start()]):
        return Shortcode(closing.end(), has_body=True, is_code=True, is_doubtful=True)
    return Shortcode(tag.end(), has_body=True)


def _partner(tag: re.Match[str]) -> re.Match[str] | None:
    opening = re.compile(rf"\{{(?:\{{[<%]|%)-?\s*+(?:/\s*+|end)?{re.escape(tag['name'])}(?![\w./-])")
    found = opening.search(tag.string, tag.end(), tag.end() + REACH)
    namesake = found and TEMPLATE_TAG.match(tag.string, found.start())
    return namesake if namesake and namesake["closing"] else None


def _is_markdown(body: str) -> bool:
    """A body with fences or with shortcodes of its own sets its code apart itself."""
    if re.search(r"(?m)^\s*+(?:```|~~~|\{\{[<%]\s*+/?\s*+\w)|\{\{[<%]\s*+/\w", body):
        return True
    text = NO_EVIDENCE.sub(lambda found: "X" * (found[0][0] not in "<]"), body).strip()
    return not LIKE_CODE.search(text) and bool(LIKE_PROSE.search(text) or not text.strip("X"))


def end_of_script(text: str, start: int) -> int | None:
    """An expression ends with the brace that closes it, and a statement at a blank line outside braces."""
    is_expression, depth = text.startswith("{", start), 0
    if not is_expression and not STATEMENT.match(text, start):
        return None
    for token in SCRIPT_TOKEN.finditer(text, start, start + REACH):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth > MAX_DEPTH:
            break
        if depth <= 0 and token[0] in (("}",) if is_expression else ("\n", "")):
            return token.end() if is_expression else token.start()
    return None


def end_of_jsx(text: str, start: int) -> int | None:
    """Of a tag that is not plain HTML: a component's, or one with an expression. Code goes with it."""
    if not (name := JSX_NAME.match(text, start)):
        return None
    is_jsx, place = bool(COMPONENT.match(name["name"])), name.end()
    while (attributes := JSX_ATTRIBUTES.match(text, place)) and not attributes["end"]:
        if not text.startswith("{", attributes.end()) or not (end := end_of_script(text, attributes.end())):
            return None
        is_jsx, place = True, end
    if not (attributes and is_jsx):
        return None
    end, closing = attributes.end(), f"</{name['name']}>"
    is_code = name["name"] in NOT_PROSE or name["name"] in CODE_COMPONENTS
    if is_code and name[0][1] != "/" and attributes["end"] == ">" and closing in text[end : end + REACH]:
        return text.index(closing, end) + len(closing)
    return end
