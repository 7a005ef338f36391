"""What a catalogue's header must say before the catalogue can hold translations."""

import re

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from nmt.documents.document import Splicer
from nmt.documents.po_parser import Catalogue, Entry
from nmt.text.languages import primary_language, shortest_code

TWO_FORMS = "nplurals=2; plural=(n != 1);"
UTF_8 = {"Content-Type": "text/plain; charset=UTF-8"}
# What a template has in the place of a value.
BLANK = re.compile(r"|YEAR-MO-DA.*|FULL NAME.*|LANGUAGE <.*|ENCODING")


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
    """The catalogue's text. The header's other fields keep their spelling, and their lines."""
    newline = splicer.newline
    if header:
        _, start, end = [*header.parts.values()][-1]
        splicer.replace(start, end, _changed(splicer.text[start:end], fields, newline))
    text = splicer.result()
    if header or not fields:
        return text
    body, msgstr = text.removeprefix("\ufeff"), _changed('msgstr ""', fields, newline)
    return f'{text[: len(text) - len(body)]}msgid ""{newline}{msgstr}{newline}{newline}{body}'


def _changed(written: str, fields: dict[str, str], newline: str) -> str:
    for name, value in fields.items():
        field = f"{name}: " + re.sub(r'["\\]', "", value)
        old = re.search(
            rf'(?:(?<=")|(?<=\\n))[ \t]*{name}[ \t]*:(?:[^\\]|\\[^n])*?(?=\\n|"\Z)', written, re.I
        )
        if old:
            written = written[: old.start()] + field + written[old.end() :]
        else:
            written = written if written.endswith(('\\n"', '""')) else written[:-1] + '\\n"'
            written += f'{newline}"{field}\\n"'
    return written
