"""What a translation must not change in a file, as parsers other than ours see it."""

import io
import json
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import html5lib
from babel.messages.pofile import read_po
from markdown_it import MarkdownIt

TRANSLATED_ATTRIBUTES = {
    "xml:lang",
    "alt",
    "title",
    "placeholder",
    "aria-label",
    "content",
    "value",
    "lang",
    "dir",
}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def html_structure(data):
    """Each element with its ancestors and attributes, and the text of code."""
    found = Counter()

    def visit(element, path):
        tag = element.tag if isinstance(element.tag, str) else "comment"
        attributes = sorted(
            (key, value) for key, value in element.items() if key not in TRANSLATED_ATTRIBUTES
        )
        is_code = tag in ("script", "style", "code", "pre", "comment")
        found[path, tag, str(attributes), "".join(element.itertext()) if is_code else ""] += 1
        for child in element:
            visit(child, (*path, tag))

    visit(html5lib.parse(data, namespaceHTMLElements=False), ())
    return found


def markdown_structure(data):
    """The blocks in their order, each with its inline markup in any order, and the references."""
    environment, found = {}, []
    for token in MARKDOWN.parse(data.decode(), environment):
        if token.type == "html_block":
            found.append((token.level, html_structure(token.content)))
        elif token.type == "inline":
            found.append(Counter(_inline_markup(token.children)))
        else:
            found.append((token.type, token.tag, token.attrs, token.info, token.content, token.hidden))
    return found, {label: one["href"] for label, one in environment.get("references", {}).items()}


def _inline_markup(tokens):
    for token in tokens or []:
        if token.type == "html_inline":
            yield re.sub(r"""(alt|title)=("[^"]*"|'[^']*')|\s""", "", token.content)
        elif token.type not in ("text", "softbreak", "text_special"):
            yield token.type, str(token.attrs), token.content if token.type == "code_inline" else ""
        yield from _inline_markup(token.children)


def json_structure(data):
    def shape(value):
        if isinstance(value, str):
            return sorted(re.findall(r"\{\{\w+\}\}|\{\w+[,}]", value)), value.count("{"), value.count("}")
        return [shape(one) for one in value] if isinstance(value, list) else value

    return json.loads(data, object_pairs_hook=lambda pairs: {"": [(key, shape(one)) for key, one in pairs]})


def subtitle_structure(data):
    """Each block's lines up to the times, and its tags."""
    blocks = [
        re.split(r"(?<=\d) --> .*", block) for block in re.split(r"(?:\r?\n){2,}", data.decode().strip())
    ]
    assert all("-->" not in block[-1] for block in blocks)
    tags = [sorted(re.findall(r"</?\w[^<>]*>|\{\\[^{}]*\}", block[-1])) for block in blocks]
    return [block[0] for block in blocks], re.findall(r".*-->.*", data.decode()), tags


def po_structure(data):
    return [
        (one.id, one.context, one.flags - {"fuzzy"}, one.locations, one.auto_comments, _people_s(one))
        for one in read_po(io.BytesIO(re.sub(rb"(?m)^#~.*", b"", data)), abort_invalid=True)
        if one.id
    ]


def _people_s(message):
    return [comment for comment in message.user_comments if not comment.startswith("nmt: warning: ")]


def xliff_structure(data):
    """All but the targets and the states, and our warnings. Each target must have the codes of its source."""
    root = ElementTree.fromstring(data)
    for parent in reversed(list(root.iter())):
        for one in parent.findall("{*}note") + parent.findall("{*}notes"):
            if "nmt" in one.attrib.values() or (one.tag.endswith("notes") and not len(one)):
                parent.remove(one)
    for unit in root.iter():
        source, target = (unit.findall("{*}seg-source") or unit.findall("{*}source")), unit.find("{*}target")
        if source and target is not None:
            if "machine" in unit.get("subState", "") or "mt-" in target.get("state-qualifier", ""):
                assert _codes(source[0]) == _codes(target)
            unit.remove(target)
    marks = "state", "subState", "conf", "origin", "origin-system", "trgLang", "target-language"
    return [
        (one.tag, {key: value for key, value in one.items() if key not in marks}, (one.text or "").strip())
        for one in root.iter()
    ]


def _codes(element):
    return Counter((one.tag, str(one.attrib)) for child in element for one in child.iter())


def docx_structure(data):
    """Each part's bytes, or for one with text, every element but runs and their formatting.

    The language is left out.
    """
    found = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            found[name] = re.sub(rb"<w:lang [^<>]*>", b"", archive.read(name))
            if re.fullmatch(r"word/(document|header|footer|\w+notes|comments)\d*\.xml", name):
                root = ElementTree.fromstring(found[name])
                skipped = {one for run in root.iterfind(".//{*}r/{*}rPr") for one in run.iter()}
                found[name] = Counter(
                    (one.tag, str(one.attrib))
                    for one in root.iter()
                    if one not in skipped and one.tag.rpartition("}")[2] not in ("r", "t", "proofErr")
                )
    return found


JUDGES = {
    ".html": html_structure,
    ".md": markdown_structure,
    ".json": json_structure,
    ".docx": docx_structure,
    **dict.fromkeys([".srt", ".vtt"], subtitle_structure),
    **dict.fromkeys([".po", ".pot"], po_structure),
    **dict.fromkeys([".xlf", ".xliff", ".sdlxliff"], xliff_structure),
}


def without_targets(data):
    """A bilingual file, before anyone translated it."""
    if b"<xliff" in data:
        return re.sub(rb"(?s)\s*<target\b.*?</target>", b"", data)
    start = data.index(b"\n\n", data.index(b"msgstr"))
    return data[:start] + re.sub(rb'(?m)^(msgstr(?:\[\d\])?) ".*"(?:\n".*")*', rb'\1 ""', data[start:])
