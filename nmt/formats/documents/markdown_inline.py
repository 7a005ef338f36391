"""Markdown's inline markup as codes. markdown-it-py parses, and a few added rules keep the spelling."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from nmt.formats.documents import html_syntax
from nmt.formats.documents.passage import Code, Passage, Piece, flattened
from nmt.text.stretches import Kind

Rule = Callable[[StateInline, bool], bool]

MAX_NESTING = 40  # a list takes two levels; the time for a row of open brackets grows with it

# What common dialects add to CommonMark, and would not survive being translated or joined to the next line.
_OWN_LINE = (
    r"(?::::|!!!|\?\?\?|\[![A-Z]++\]|\[\[?_?TOC_?\]|\*\[[^\]\n]++\]:|\{:|import [^'\"\n]++(?<= from ))[^\n]*+"
)
_FOOTNOTE = r"\[\^[^\]\[\s]++\]"
EXTENSION = re.compile(
    rf"(?P<BREAK>(?:(?:\A|\n)[ \t]*+{_OWN_LINE})++(?:\n[ \t]*+)?"
    rf"|(?:\A|\n)(?:{_FOOTNOTE}:|:(?= ))[ \t]*+|\A\[[ xX]\][ \t]++"
    r"|\{[#:.][^{}\n]++\}|\n?(?:\$\$[^$]++\$\$|\{%[^{}]++\}|\{\{[<%][^{}]++\}\})\n?)"
    rf"|(?P<POINT>{_FOOTNOTE}(?![(\[])|(?<![\w:]):[a-z][a-z0-9_+-]*+:(?![\w`]))"
    r"|(?P<VERBATIM>\{\{[^{}\n`]++\}\}|\[\[[^\[\]\n]++\]\](?![(\[])|\$(?![\s\d])[^$\n`]++(?<!\s)\$(?!\d))"
)
EMPHASIS = {"em", "strong", "s"}


@cache
def markdown_parser() -> MarkdownIt:
    """CommonMark with GitHub's tables and strikethrough."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.disable("text_join")  # which would forget how a character was escaped
    parser.inline.ruler.before("text", "extension", _extension)
    spelt = {name: getattr(rules_inline, name) for name in ("link", "image", "autolink", "escape")}
    for name, rule in (spelt | {"backticks": rules_inline.backtick}).items():
        parser.inline.ruler.at(name, _keeping_spelling(name, rule))
    return parser


def _extension(state: StateInline, silent: bool) -> bool:
    if not (found := EXTENSION.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("extension", "", 0).meta = {"markup": found[0], "kind": Kind[str(found.lastgroup)]}
    state.pos = found.end()
    return True


def _keeping_spelling(name: str, rule: Rule) -> Rule:
    """The last token that the rule makes gets its `markup`. For a link, that is what follows the text."""

    def wrapped(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            markup = state.src[start : state.pos]
            if name in ("link", "image"):
                bracket = start + (name == "image")
                end = state.md.helpers.parseLinkLabel(state, bracket)
                markup = state.src[end : state.pos]
                if markup in ("]", "][]"):  # the text is also the reference, which must stay
                    markup = f"][{state.src[bracket + 1 : end]}]"
            state.tokens[-1].meta["markup"] = markup
        return True

    return wrapped


def inline_pieces(tokens: Sequence[Token], address: str, source_lang: str) -> list[Piece]:
    """The text and the codes of one paragraph, heading or cell."""
    pieces: list[Piece] = []
    around = html_syntax.OpenElements(source_lang)
    copied_from: int | None = None  # the first piece of an element such as <kbd>
    for piece in _pieces(tokens, address, source_lang):
        pieces.append(piece)
        if not isinstance(piece, Code) or not piece.name.startswith("<"):
            continue
        tag = next(html_syntax.tokens_of(piece.markup))
        if tag.kind == "end":
            around.leave(tag.name)
        elif len(around.path) < html_syntax.MAX_OPEN_ELEMENTS:
            around.enter(tag)
        if copied_from is None and not around.path[-1].is_translated:
            copied_from = len(pieces) - 1
        elif copied_from is not None and around.path[-1].is_translated:
            pieces[copied_from:] = [_copied(pieces[copied_from:], Kind.VERBATIM)]
            copied_from = None
    if copied_from is not None:
        pieces[copied_from:] = [_copied(pieces[copied_from:], Kind.BREAK)]
    return pieces


def _copied(pieces: list[Piece], kind: Kind) -> Code:
    content = list(flattened(pieces))
    return Code(
        kind, "".join(one if isinstance(one, str) else one.markup for one in content), content=content
    )


def _pieces(tokens: Sequence[Token], address: str, source_lang: str) -> Iterator[Piece]:
    remaining = iter(tokens)
    for token in remaining:
        if token.type in ("text", "text_special"):
            yield re.sub(r"[\t\r\n]", " ", token.content)
        elif token.type == "softbreak":
            yield " "
        elif token.type == "hardbreak":
            yield Code(Kind.BREAK, "\\\n" if token.meta else "  \n")
        elif token.tag in EMPHASIS:
            yield Code(Kind.OPENING if token.nesting > 0 else Kind.CLOSING, token.markup, token.tag)
        elif token.markup == "autolink":
            closing = next(one for one in remaining if one.type == "link_close")
            yield Code(Kind.VERBATIM, closing.meta["markup"])
        elif token.type == "link_open":
            yield Code(Kind.OPENING, "[", "link")
        elif token.type == "link_close":
            yield Code(Kind.CLOSING, token.meta["markup"], "link")
        elif token.type == "image":
            description = Passage(inline_pieces(token.children or [], address, source_lang), address)
            content = Code(Kind.OPENING, "!["), description, Code(Kind.CLOSING, token.meta["markup"])
            yield Code(Kind.POINT, f"![{token.content}]", content=content)
        elif token.type == "html_inline":
            yield _tag(token.content)
        else:
            yield Code(token.meta.get("kind", Kind.VERBATIM), token.meta["markup"])


def _tag(markup: str) -> Code:
    tag = next(html_syntax.tokens_of(markup))
    if not tag.name:
        return Code(Kind.POINT, markup)
    kind = {"start": Kind.OPENING, "end": Kind.CLOSING}.get(tag.kind, Kind.POINT)
    is_inline = tag.name in html_syntax.INLINE and tag.name != "br"
    return Code(kind if is_inline else Kind.BREAK, markup, f"<{tag.name}>")
