"""The inside of a Markdown paragraph: reading it as text and codes, and spelling those as Markdown again."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

from markdown_it import MarkdownIt, helpers, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from nmt.documents import html_syntax
from nmt.documents.markdown.site_syntax import end_of_jsx, end_of_script, shortcode_at
from nmt.documents.passage import Code, Passage, Piece, flattened, joined
from nmt.text.markup import INLINE
from nmt.text.unit import Kind

Rule = Callable[[StateInline, bool], bool]

# What common dialects add to CommonMark, and would not survive being translated or joined to the next line.
_ATTRIBUTES = r"\{(?::|[ ]*+(?:[#.][\w-]|[\w-]++=))[^{}\n]*+\}"
ATTRIBUTES = re.compile(_ATTRIBUTES)
EXTENSION = re.compile(
    rf"(?P<BREAK>(?:\A|\n[ \t]*+){_ATTRIBUTES}(?:\n[ \t]*+|\Z)|{_ATTRIBUTES}|\A\[[ xX]\][ \t]++"
    r"|(?<=\S)\[\[[\w-]++\]\]\Z|\n?\$\$[^$]++\$\$\n?|\n[ \t]*+(?=</\w++>\Z)|\{~~|~>|~~\}|\{#[^{}]++\})"
    r"|(?P<POINT>\[\^[^\]\[\s]++\](?![(\[])|(?<![\w:]):[a-z][a-z0-9_+-]*+:(?![\w`])|\{/\*(?s:.*?)\*/\})"
    r"|(?P<VERBATIM>\{\{[^{}\n`]++\}\}|\[\[[^\[\]\n]++\]\](?![(\[])|\$(?![\s\d])[^$\n`]++(?<!\s)\$(?!\d)"
    r"""|(?<![\w+])\+\+(?:[\w-]++|"[^"\n]++")(?:\+(?:[\w-]++|"[^"\n]++"))*+\+\+"""  # keys
    r"|(?P<script>(?<!~)~\w++~(?!~)\w*+|(?<!\^)\^\w++\^(?!\^)\w*+))"  # H~2~O
    r"|(?P<OPENING>\{(?:\+\+|--|==|>>)|(?<![\w=^])(?:==|\^\^)(?=[^\s=^]))"
    r"|(?P<CLOSING>(?:\+\+|--|==|<<)\}|(?<=[^\s=^])(?:==|\^\^)(?![\w=^]))"
)
# An address with a template in it, which may have spaces.
TEMPLATED = re.compile(r"(?!<)(?:[^\s(){]*+\{[{%][^{}]*+\}\}?)++[^\s()]*+")
TAG_OR_SPACE = re.compile(r"<(?:\s|!--|/?[A-Za-z][^<>]*+>)")
EMPHASIS = {"em", "strong", "s"}
INLINE_SYNTAX = re.compile(r"[\\`*\[\]<~{$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!\Z|#(?=#*\Z)|:(?=[\w+-]+:)")
# GitHub makes a link of a bare address, and would keep a backslash in it.
ADDRESS_OR_SYNTAX = re.compile(rf"(?P<address>https?://[\w./~?=%+#:-]*[^\W_])|{INLINE_SYNTAX.pattern}")
BLOCK_SYNTAX = re.compile(r"\A(\d+(?=[.)])|(?=[-+=#>|:!?]))")


def add_inline_rules(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("text", "extension", _extension)
    spelt = {name: getattr(rules_inline, name) for name in ("link", "image", "autolink", "escape")}
    for name, rule in (spelt | {"backticks": rules_inline.backtick}).items():
        parser.inline.ruler.at(name, _keeping_spelling(name, rule))
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered here
    parser.helpers = SimpleNamespace(**vars(helpers) | {"parseLinkDestination": _destination})  # type: ignore[assignment]


def _destination(text: str, start: int, end: int) -> Any:
    if found := TEMPLATED.match(text, start, end):
        return SimpleNamespace(ok=True, pos=found.end(), str="#")
    return helpers.parseLinkDestination(text, start, end)


def _extension(state: StateInline, silent: bool) -> bool:
    start, before = state.pos, ""
    end, kind = _site_syntax(state)
    if not end and (found := EXTENSION.match(state.src, start, state.posMax)):
        end, kind = found.end(), Kind[str(found.lastgroup)]
        if found["script"] and not silent:  # it belongs to the word that it touches
            state.pending, before, _ = re.split(r"(?<!\w)(\w*+)\Z", state.pending, maxsplit=1)
    if not end or end > state.posMax:
        return False
    if not silent:
        state.push("extension", "", 0).meta = {"markup": before + state.src[start:end], "kind": kind}
    state.pos = end
    return True


def _site_syntax(state: StateInline) -> tuple[int | None, Kind]:
    """The end of a shortcode, a tag of JSX or an expression, and its part in the sentence."""
    text, start = state.src, state.pos
    if code := shortcode_at(text, start + (text[start] == "\n")):
        markup = text[start : code.end].lstrip()
        is_word = code.is_code or not (code.has_body or re.match(r"\{%|\{\{.\s*+/", markup))
        if is_word and start and code.end < len(text):
            return (None if text[start] == "\n" else code.end), Kind.VERBATIM
        return code.end + text.startswith("\n", code.end), Kind.BREAK
    if end := end_of_jsx(text, start):
        if text[end - 2] == "/" or "</" in text[start + 1 : end]:  # a whole element
            return end, Kind.VERBATIM
        return end, Kind.CLOSING if text[start + 1] == "/" else Kind.OPENING
    if state.md.options["is_mdx"] and not EXTENSION.match(text, start):
        if text[start] == "{":
            return end_of_script(text, start) or start + 1, Kind.VERBATIM
        if text[start] == "<" and not TAG_OR_SPACE.match(text, start):
            return start + 1, Kind.VERBATIM  # it would not compile, so a translation must escape it
    return None, Kind.BREAK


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
        last = pieces[-1] if pieces else ""
        if isinstance(last, Code) and isinstance(piece, Code) and _has_attributes(last, piece):
            pieces[-1] = replace(last, content=(*(last.content or [last]), piece))
            continue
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


def _has_attributes(code: Code, following: Code) -> bool:
    """As in [a](b){ .c }, where they must stay behind it wherever it moves."""
    is_whole = code.kind is not Kind.OPENING and not code.name.startswith("<")
    return is_whole and bool(ATTRIBUTES.fullmatch(following.markup))


def _copied(pieces: list[Piece], kind: Kind) -> Code:
    content = list(flattened(pieces))
    markup = "".join(one if isinstance(one, str) else one.markup for one in content)
    return Code(kind, markup, content=content)


def _pieces(tokens: Sequence[Token], address: str, source_lang: str) -> Iterator[Piece]:
    remaining = iter(tokens)
    for token in remaining:
        if token.type == "text" and not token.content:
            continue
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
            yield Code(token.meta.get("kind", Kind.VERBATIM), token.meta["markup"], token.type)


def _tag(markup: str) -> Code:
    tag = next(html_syntax.tokens_of(markup))
    if not tag.name:
        return Code(Kind.POINT, markup)
    kind = {"start": Kind.OPENING, "end": Kind.CLOSING}.get(tag.kind, Kind.POINT)
    is_inline = tag.name in INLINE and tag.name != "br"
    return Code(kind if is_inline else Kind.BREAK, markup, f"<{tag.name}>")


def spellings(pieces: list[Piece], escapes: Mapping[int, str]) -> Iterator[str]:
    """From the plainest to the most guarded. `escapes` is how the source spelt some characters.

    Whether a `*` is text or emphasis depends on its neighbours and on the whole paragraph. So none is sure to
    be right, and the caller takes the first that parses back into the same pieces.
    """
    # Unlike CommonMark, MkDocs takes almost any two stars for emphasis.
    if sum(piece.count("*") for piece in pieces if isinstance(piece, str)) < 2:
        yield "".join(one.translate(escapes) if isinstance(one, str) else one.markup for one in pieces)
    parts: list[str] = []
    for piece in pieces:
        at_line_start = not parts or parts[-1].rstrip(" \t").endswith("\n")
        parts.append(_escaped(piece, at_line_start, escapes) if isinstance(piece, str) else piece.markup)
    yield "".join(parts)
    # An underscore is no emphasis inside a word, but a star is.
    starred = [
        part.replace("_", "*") if _is_emphasis(one) else part for one, part in zip(pieces, parts, strict=True)
    ]
    yield "".join(starred)
    yield _set_off(pieces, starred)
    yield _set_off(pieces, parts)


def tidied(pieces: list[Piece]) -> list[Piece]:
    """Emphasis cannot begin or end with a space, and a line cannot either."""
    result: list[Piece] = []
    for piece in pieces:
        space = ""
        if _is_emphasis(piece, Kind.CLOSING) and isinstance(last := result[-1], str):
            result[-1], space = last.rstrip(), last[len(last.rstrip()) :]
        elif isinstance(piece, str):
            index = len(result)
            while index and _is_emphasis(result[index - 1], Kind.OPENING):
                index -= 1
            result.insert(index, piece[: len(piece) - len(piece.lstrip())])
            piece = piece.lstrip()
        result += filter(None, [piece, space])
    result = joined(result)
    for index, piece in enumerate(result):
        if isinstance(piece, str):
            before, after = result[index - 1] if index else None, result[index + 1 : index + 2]
            if not isinstance(before, Code) or before.markup.endswith("\n"):
                piece = piece.lstrip(" ")
            if not after or (isinstance(after[0], Code) and after[0].markup.lstrip(" ").startswith("\n")):
                piece = piece.rstrip(" ")
            result[index] = piece.replace("\t", " ")
    return joined(result)


def spaced_out(pieces: list[Piece]) -> list[Piece]:
    """With a space wherever two codes touch that would merge, as `a``b` and *a**b* do."""
    result = pieces[:1]
    for before, piece in pairwise(pieces):
        if isinstance(before, Code) and isinstance(piece, Code):
            is_between = _is_emphasis(before, Kind.CLOSING) and piece.kind is not Kind.CLOSING
            is_between |= _is_emphasis(piece, Kind.OPENING) and before.kind is not Kind.OPENING
            result += [" "] * (is_between or before.markup[-1:] == piece.markup[:1] == "`")
        result.append(piece)
    return result


def _escaped(text: str, at_line_start: bool, escapes: Mapping[int, str]) -> str:
    text = ADDRESS_OR_SYNTAX.sub(lambda found: found["address"] or f"\\{found[0]}", text)
    text = BLOCK_SYNTAX.sub(r"\1\\", text) if at_line_start else text
    return text.translate({code: spelt for code, spelt in escapes.items() if code > 0x7F})


def _set_off(pieces: list[Piece], parts: list[str]) -> str:
    """A letter that touches emphasis from outside becomes an entity, which counts as punctuation."""
    parts = list(parts)
    for index, (piece, following) in enumerate(pairwise(pieces)):
        if isinstance(piece, str) and _is_emphasis(following, Kind.OPENING):
            parts[index] = re.sub(r"[^\W_]\Z", _entity, parts[index])
        if _is_emphasis(piece, Kind.CLOSING) and isinstance(following, str):
            parts[index + 1] = re.sub(r"\A[^\W_]", _entity, parts[index + 1])
    return "".join(parts)


def _entity(letter: re.Match[str]) -> str:
    return f"&#{ord(letter[0])};"


def _is_emphasis(piece: Piece, kind: Kind | None = None) -> bool:
    return isinstance(piece, Code) and piece.name in EMPHASIS and kind in (None, piece.kind)
