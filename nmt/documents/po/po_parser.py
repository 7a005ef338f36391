"""The syntax of gettext's PO files. Entries keep their places, so that a file can be changed by splicing."""

import gettext
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import Encodings, WrongEncoding, encoding_advice, encoding_of, marked_encoding
from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH, read_blocks, refuse_carriage_returns
from nmt.documents.catalogues import AUTHOR, Wording, checksum, checksums_in
from nmt.documents.plurals import NUMBERS, Form, form_for
from nmt.documents.po.mo_file import MAGIC, as_po

# A backslash at the end of a line joins the next line to it, anywhere.
SPACE = r"(?:[\s\ufeff]|\\\r?\n)*+"
STRING = re.compile(r'"((?:[^"\\\n]++|\\\r?\n|\\.)*+)"')
UNOPENED = r'[ \t]++(?:[^"\n]|(?<=\\)")++"(?=[ \t\r]*+(?:\n|\Z))'  # the rest of the line: msgstr Hund"
TOKEN = re.compile(
    rf"{SPACE}(?P<token>(?P<comment>#(?:\\\r?\n|[^\r\n]|\r(?!\n))*+)"
    r"|(?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr)(?:\s*+\[\s*+(?P<index>[0-9]{1,9})\s*+\])?"
    rf"(?P<strings>(?:(?P<unopened>{UNOPENED})|{SPACE}{STRING.pattern})(?:{SPACE}{STRING.pattern})*+)"
    r"|(?P<fault>.+)|\Z)"
)
ESCAPE = re.compile(r"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9A-Fa-f]+)|(?P<letter>\r?\n|.))")
RAW_BYTE = re.compile(r"[\udc80-\udcff]")  # of an escape such as \303, which may be part of a character
LETTERS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True)) | {"\n": "", "\r\n": ""}
OBSOLETE = re.compile(r'#~\s*msgid\s*(?:"|$)')
OWN_NOTE = re.compile(rf"# {AUTHOR}: (?:confidence|match|checksum|warning:) ")
MOST_FORMS = 99
# The keywords that may follow each one. An entry may end where nothing, "", may follow.
FIRST = ("msgctxt", "msgid", "domain", "")
FOLLOWERS = {
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[0]",),
}


class Part(NamedTuple):
    """A comment line as written, or the value of a keyword. Its place takes in the `#` or the keyword."""

    text: str
    start: int  # offsets into `Catalogue.text`
    end: int


@dataclass(frozen=True, eq=False)
class Entry:
    comments: list[Part]
    parts: dict[str, Part]  # by keyword, in the file's order: msgid, msgstr[0] and so on
    unopened: list[int]  # the offsets of strings that lack their first quote, whose text is not to be trusted

    @property
    def is_header(self) -> bool:
        return self.key == (None, "")

    @property
    def key(self) -> tuple[str | None, str]:
        """An empty context is not the same as none."""
        return self.context if "msgctxt" in self.parts else None, self.parts["msgid"].text

    @property
    def span(self) -> tuple[int, int]:
        """Without its comments."""
        parts = list(self.parts.values())
        return parts[0].start, parts[-1].end

    @property
    def plural(self) -> str | None:
        return self.parts["msgid_plural"].text if "msgid_plural" in self.parts else None

    @property
    def remarks(self) -> list[Part]:
        """A translator's comments, and not those that tools write, such as `#:` and `#,`."""
        return [comment for comment in self.comments if comment.text[1:2] not in tuple(".:,|!")]

    @property
    def context(self) -> str:
        return self.parts["msgctxt"].text if "msgctxt" in self.parts else ""

    @property
    def flags(self) -> list[str]:
        lines = [comment.text[2:] for comment in self.comments if comment.text.startswith(("#,", "#!"))]
        return " ".join(lines).replace(",", " ").split()

    @property
    def translations(self) -> list[str]:
        """One for each plural form."""
        return [part.text for keyword, part in self.parts.items() if keyword.startswith("msgstr")]

    def forms(self, numbers: list[list[int]]) -> list[tuple[str, Form]]:
        """Of a plural: what is translated for each list of numbers. To gettext, msgid is for 1 alone."""
        sources = {"one": self.parts["msgid"].text, "other": self.plural or ""}
        return [(sources[form.source], form) for form in (form_for(own, sources, "en") for own in numbers)]

    def untouched(self) -> dict[str, str]:
        """The checksum of each form that nmt wrote, and that nobody has changed or confirmed since."""
        noted = checksums_in(one.text for one in self.comments if OWN_NOTE.match(one.text))
        found = {key: checksum(key, part.text) for key, part in self.parts.items() if noted}
        return {key: one for key, one in found.items() if one in noted and "fuzzy" in self.flags}

    def wording(self) -> Wording:
        """Any other translation is a person's, and so is a string that cannot be read."""
        is_persons = bool(self.unopened) or sum(map(bool, self.translations)) > len(self.untouched())
        return Wording(self.plural, self.translations, is_persons)


class Catalogue:
    """`text.encode(encoding, "surrogateescape")` gives the file's bytes back."""

    def __init__(self, path: Path, encodings: Encodings = None, data: bytes | None = None) -> None:
        data = b"".join(read_blocks(path)) if data is None else data
        data = as_po(data, path) if data[:4] in MAGIC else data
        self.path = path
        self._listed: tuple[str, list[Entry]] = "", []
        self._header: str | None = None
        self.encoding = marked_encoding(data) or encoding_of(path, encodings) or self._declared_charset(data)
        self._header = None  # it may have been read in the wrong encoding
        try:
            # Like msgfmt, mind bad bytes in a string and not in a comment.
            self.text = data.decode(self.encoding, "surrogateescape")
        except UnicodeError as error:
            raise WrongEncoding(
                f"{path} is not valid {self.encoding}.", encoding_advice(path, self.encoding)
            ) from error
        if "\n" not in self.text:
            refuse_carriage_returns(self.text, str(path))

    def entries(self, excerpt: str = "") -> Iterator[Entry]:
        """Of the file, or of an excerpt. Obsolete ones are only comments."""
        entry = Entry([], {}, [])
        comments: list[Part] = []
        expected: tuple[str, ...] = FIRST
        for token in TOKEN.finditer(excerpt or self.text):
            start, end = token.span("token")
            if comment := token["comment"]:
                if comment.startswith("#~"):  # the comments above an obsolete entry are its own
                    comments.clear()
                elif "" in expected:
                    comments.append(Part(comment, start, end))
                continue
            keyword = (token["keyword"] or "") + (f"[{int(token['index'])}]" if token["index"] else "")
            if token["fault"] or keyword not in expected:
                raise self._syntax_error(token, expected)
            if "" in expected and keyword in FIRST:
                if "msgid" in entry.parts:
                    yield entry
                entry, comments = Entry(comments, {}, []), []
            if not keyword:
                return
            entry.parts[keyword] = Part(self._value(token["strings"], start), start, end)
            if token["unopened"]:
                entry.unopened.append(start)
            next_form = (f"msgstr[{int(token['index']) + 1}]",) if token["index"] else ()
            expected = FOLLOWERS.get(keyword, (*next_form, *FIRST))

    def all_entries(self) -> list[Entry]:
        """They are read again only if the text has changed."""
        if self._listed[0] != self.text:
            self._listed = self.text, list(self.entries())
        return self._listed[1]

    def header(self, field: str) -> str:
        """The value of a field such as `Language`, or nothing."""
        if self._header is None:
            self._header = next((entry.translations[0] for entry in self.entries() if entry.is_header), "")
        match = re.search(rf"^[ \t]*{field}[ \t]*:(.*)", self._header, re.MULTILINE | re.IGNORECASE)
        return match[1].strip() if match else ""

    def charset(self) -> str:
        found = re.search(r"charset=\s*([\w.:-]+)", self.header("Content-Type"), re.IGNORECASE)
        return found[1] if found else ""

    def language(self) -> str | None:
        """The header's, or that of the file's folder."""
        declared = self.header("Language") or language_of_folder(self.path)
        return re.split(r"[^\w@-]", re.sub(r"\.[\w-]+", "", declared))[0] or None  # no charset: de_DE.UTF-8

    def count_obsolete(self) -> int:
        return sum(bool(OBSOLETE.match(line.strip())) for line in self.text.split("\n"))

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _declared_charset(self, data: bytes) -> str:
        """The header is found before the encoding is known, since the syntax is ASCII in every charset."""
        self.encoding, self.text = "latin-1", data.decode("latin-1")
        with suppress(NmtError, LookupError, ValueError):  # a template has the word CHARSET there
            charset = self.charset()
            if "ascii" not in charset.lower() and b"msgid".decode(charset) == "msgid":
                return charset
        return "UTF-8"

    def _value(self, strings: str, start: int) -> str:
        text = "".join(ESCAPE.sub(_unescaped, string) for string in STRING.findall(strings))
        if len(text) > MAX_LINE_LENGTH:
            raise self._error(start, f"longer than the limit of {MAX_LINE_LENGTH:,} characters. Split it.")
        if not RAW_BYTE.search(text):
            return text.partition("\0")[0]
        try:
            return text.encode(self.encoding, "surrogateescape").decode(self.encoding).partition("\0")[0]
        except UnicodeError as error:
            advice = encoding_advice(self.path, self.encoding)
            raise self._wrong_encoding(start, advice) from error

    def _syntax_error(self, token: re.Match[str], expected: tuple[str, ...]) -> NmtError:
        start, found = token.start("token"), token["token"].partition("\n")[0].strip()
        if "\0" in found:
            return self._wrong_encoding(start, encoding_advice(self.path, None, wide=True))
        if '"' in STRING.sub("", found):
            return self._error(start, 'a string lacks a ". Add it, and write a " inside it as \\".')
        return self._error(
            start,
            f"expected {' or '.join(name for name in expected if name not in ('domain', ''))} and a string, "
            f"not {repr(found[:40]) if found else 'the end of the file'}. Mend the entry there.",
        )

    def _wrong_encoding(self, offset: int, advice: str) -> WrongEncoding:
        return WrongEncoding(f"{self.path}, line {self.line_of(offset)}: not valid {self.encoding}.", advice)

    def _error(self, offset: int, message: str) -> NmtError:
        return NmtError(f"{self.path}, line {self.line_of(offset)}: {message}")


def language_of_folder(path: Path) -> str:
    """In gettext's layout, de/LC_MESSAGES/app.po. Otherwise nothing."""
    return path.parent.parent.name if path.parent.name == "LC_MESSAGES" else ""


class PluralRule(NamedTuple):
    forms: int
    form_for: Callable[[int], int]

    def numbers(self) -> list[list[int]]:
        """Some of those that take each form."""
        return [[number for number in NUMBERS if self.form_for(number) == form] for form in range(self.forms)]


def plural_rule(plural_forms: str) -> PluralRule | None:
    """None if the header's field has no rule that works, as in a template."""
    try:
        rule = gettext.c2py(re.findall(r"\bplural\s*=([^;]*)", plural_forms)[0])
        reached = 1 + max(map(rule, range(200)))
    except (IndexError, ValueError, SyntaxError, ArithmeticError):
        return None
    declared = re.search(r"\bnplurals\s*=\s*([1-9]\d?)\b", plural_forms)
    return PluralRule(int(declared[1]) if declared else min(reached, MOST_FORMS), rule)


def _unescaped(escape: re.Match[str]) -> str:
    if escape["letter"]:
        return LETTERS.get(escape["letter"], escape[0])
    byte = (int(escape["octal"], 8) if escape["octal"] else int(escape["hex"], 16)) % 256
    return bytes([byte]).decode("ascii", "surrogateescape")
