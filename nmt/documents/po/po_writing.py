"""Writing as gettext does, so that its tools find nothing to change: a string's lines, and the header."""

import re
from itertools import pairwise

import regex
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from nmt.documents.document import Splicer, display_width
from nmt.documents.po.po_parser import LETTERS, Catalogue, Entry
from nmt.text.languages import primary_language, shortest_code
from nmt.text.placeholders import dialects_of, directives

WIDTH = 77  # columns between the quotes
ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in LETTERS.items() if character})
TWO_FORMS = "nplurals=2; plural=(n != 1);"
UTF_8 = {"Content-Type": "text/plain; charset=UTF-8"}
# What a template has in the place of a value.
BLANK = re.compile(r"|YEAR-MO-DA.*|FULL NAME.*|LANGUAGE <.*|ENCODING")


def _any_of(classes: re.Match[str]) -> str:
    return "[" + "".join(rf"\p{{Line_Break={name}}}" for name in classes[1].split()) + "]"


# Where a line may not end, by Unicode's algorithm (UAX 14) and in the names of its classes.
_LETTER = "AL HL AI SA XX CM"
_JOINED = [
    "(?=[SP ZW CL CP EX IS SY WJ])",
    "(?<=[OP] *)|(?<=[QU] *)(?=[OP])|(?<=[CL CP] *)(?=[NS CJ])|(?<=[B2] *)(?=[B2])",
    "(?<![SP ZW])(?=[GL QU BA HY NS CJ IN CM ZWJ EM])|(?<=[GL WJ QU BB ZWJ])",
    f"(?<=[{_LETTER} NU])(?=[{_LETTER} NU PR PO]|[OP](?<!\\p{{ea=W}}|\\p{{ea=F}}))",
    f"(?<=[CP])(?=[{_LETTER} NU])",
    f"(?<=[CL CP])(?=[PR PO])|(?<=[HY IS SY])(?=[NU])|(?<=[PR PO])(?=[OP NU {_LETTER}])",
    "(?<=[PR])(?=[ID H2 H3 EB])|(?<=[ID H2 H3 EB])(?=[PO])|(?<=[HL][HY BA])|(?<=[SY])(?=[HL])",
]
LINE_MAY_END = regex.compile(re.sub(r"\[(.+?)\]", _any_of, f"(?!{'|'.join(_JOINED)})"))


def lines_of(keyword: str, text: str, flags: list[str]) -> list[str]:
    """A keyword and its strings."""
    paragraphs = [one.translate(ESCAPES) for one in re.findall(r"[^\n]*\n|[^\n]+", text)] or [""]
    if len(paragraphs) == 1 and len(_wrapped(paragraphs[0], flags, len(keyword) + 1)) == 1:
        return [f'{keyword} "{paragraphs[0]}"']
    return [f'{keyword} ""', *(f'"{line}"' for one in paragraphs for line in _wrapped(one, flags, 0))]


def _wrapped(text: str, flags: list[str], column: int) -> list[str]:
    if "no-wrap" in flags or column + display_width(text) <= WIDTH:
        return [text]
    ends = {found.start() for found in LINE_MAY_END.finditer(text)}
    # No line ends inside an escape or a directive, or just before its own \n.
    for pattern in filter(None, [re.compile(r"[^\\]?\\n\Z|\\."), directives(dialects_of(flags))]):
        ends -= {inside for one in pattern.finditer(text) for inside in range(one.start() + 1, one.end())}
    lines = [""]
    for start, end in pairwise(sorted({0, *ends, len(text)})):
        width = display_width(text[start:end])
        if lines[-1] and column + width > WIDTH:
            lines.append("")
            column = 0
        lines[-1] += text[start:end]
        column += width
    return lines


def plural_forms_of(language: str) -> str:
    """CLDR's rule, in gettext's spelling."""
    for code in (language.replace("-", "_"), primary_language(language)):
        try:
            return str(get_plural(code)).removesuffix(";") + ";"
        except (UnknownLocaleError, ValueError):
            continue
    return TWO_FORMS


def new_fields(template: Catalogue, language: str) -> dict[str, str]:
    """Those of a catalogue that is begun from a template."""
    usual = {
        "Project-Id-Version": "PACKAGE VERSION",
        "PO-Revision-Date": template.header("POT-Creation-Date"),  # so that two runs give the same file
        "Last-Translator": "Automatically generated",
        "Language-Team": "none",
        "MIME-Version": "1.0",
        "Content-Transfer-Encoding": "8bit",
    }
    missing = {
        name: value for name, value in usual.items() if value and BLANK.fullmatch(template.header(name))
    }
    return missing | {"Language": shortest_code(language, "_"), "Plural-Forms": plural_forms_of(language)}


def with_fields(splicer: Splicer, header: Entry | None, fields: dict[str, str]) -> str:
    """The catalogue's text, with these fields in its header. The others keep their values and their order."""
    if not fields:
        return splicer.result()
    lines = header.translations[0].removesuffix("\n").split("\n") if header and header.translations[0] else []
    for name, value in fields.items():
        names = [line.partition(":")[0].strip().lower() for line in lines]
        place = names.index(name.lower()) if name.lower() in names else len(lines)
        lines[place : place + 1] = [f"{name}: {value}"]
    newline = splicer.newline
    msgstr = newline.join(lines_of("msgstr", "".join(f"{line}\n" for line in lines), []))
    if header:
        _, start, end = [*header.parts.values()][-1]
        splicer.replace(start, end, msgstr)
        return splicer.result()
    text = splicer.result()
    body = text.removeprefix("\ufeff")
    return f'{text[: len(text) - len(body)]}msgid ""{newline}{msgstr}{newline}{newline}{body}'
