"""JSON for i18n: the string values that are prose, at any depth. An existing file gets only what it lacks."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nmt.base.errors import NmtError
from nmt.documents.catalogues import Pairing
from nmt.documents.document import LINE_END, MAX_DEPTH, FindIdentical, Original, Splicer, TextDocument
from nmt.documents.message import Message, message_of
from nmt.text.languages import is_language_code, suits

TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.?)*+"?)(?P<colon>\s*+:)?|[][{}]')
ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")
SPACE = re.compile(r"\s*+")
BETWEEN = re.compile(r"[\s,:]*+")  # a key and its value, or two members
INDENTATION = re.compile(r"(?<=[\r\n])[ \t]++")

# A field of a date's pattern is one letter, repeated: MMM d, yyyy. Some are written together: yyyyMMdd.
_FIELD = r"[yY]{2,4}|M{2,5}|L{2,4}|d{2,4}|D{2,4}|E{2,5}|HH|hh|mm|ss|S{2,3}|Z{2,5}|z{2,4}|X{2,3}"
_DATE_WORD = rf"(?:(?:(?:{_FIELD})T?)++[ZXz]?|[yE]*MMMM?[Ed]*|Do|[yMdDEHhmsaAzZ])(?![A-Za-z])"
_DATE = rf"(?=[^'\[]*(?:{_FIELD}|[Mdh][/:. ][Mdma]))(?:{_DATE_WORD}|'[^']*+'|\[[^]]*+\]|[ ,./:()-])++"
MACHINE_VALUE = re.compile(
    r"true|false|null|undefined|ltr|rtl|(?i:utf-?\d++)"
    r"|(?:application|audio|font|image|multipart|text|video)/[a-z\d*][\w.+*-]*+(?:;.*)?"
    r"|(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)/[\w/+-]++"
    r"|#[\da-fA-F]{3,8}|(?:rgb|hsl)a?\([^()]*+\)|(?:-?[\d.]++(?:px|r?em|pt|vh|vw) ?)++"
    rf"|{_DATE}"
)
# Under these keys, a single word that is not written as a label names something: "icon": "home".
NAMING_KEY = re.compile(
    r"(?:(?:.*_)?(?:icon|id|url|href|src|class|slug|locale|lang|mime)(?:_(?:name|code|type))?"
    r"|language(?:_code)?|type|kind|key|code|path|route|format|colou?r|theme|variant|size|align|dir|direction"
    r"|mode|target|method|layout|position|font|currency|encoding|charset|time_?zone)s?"
)


class _Member(NamedTuple):
    """Of an object."""

    start: int
    value: int  # where that starts
    end: int


class JsonDocument(TextDocument):
    def __init__(self, original: Original) -> None:
        super().__init__(original.at_destination() if original.existing else original)
        values = list(self._values())  # first, because `json` has no limit on nesting
        try:
            json.loads(self.text if self.text.strip() else "{}", parse_int=str)
        except json.JSONDecodeError as error:
            raise NmtError(
                f"{self.address(error.pos)}: not valid JSON: {error.msg.removesuffix(' at')}. Mend it there. "
                "JSON has no comments, and no comma before a closing bracket."
            ) from error
        self._only_ascii = self.text.isascii() and bool(ESCAPED_LETTER.search(self.text))
        translated = set()
        if original.existing:
            translated = {(keys, value[0]) for keys, value in values}
            self._merge(JsonDocument(replace(original, existing=b"")).text)
            values = list(self._values())
        self._messages: dict[re.Match[str], Message] = {}
        for keys, value in values:
            text, key = json.loads(value[0]), ".".join(keys)
            if (keys, value[0]) in translated or not _is_prose(text, key, original.source_lang):
                self.kept += 1
            elif (message := message_of([text], self.address(value.start()), key)).has_text:
                self.passages.append(message)
                self._messages[value] = message

    def remember(self, find: FindIdentical) -> None:
        for value, message in self._messages.items():
            if match := find(json.loads(value[0]), message.context):
                message.reuse([match.target], match)

    def to_bytes(self) -> bytes:
        for value, message in self._messages.items():
            if message.is_changed:
                text = message.written()
                needs_escapes = text.encode(self.encoding, "replace").decode(self.encoding) != text
                string = json.dumps(text, ensure_ascii=self._only_ascii or needs_escapes)
                self.splicer.replace(*value.span(), string)
        return self.encoded()

    def _values(self) -> Iterator[tuple[tuple[str, ...], re.Match[str]]]:
        """Each string value with its keys, but for those under a key such as @metadata or $schema."""
        keys = [""]  # the latest at each level
        for token in TOKEN.finditer(self.text):
            if token["colon"]:
                keys[-1] = token["string"][1:-1]
            elif token["string"]:
                if not any(key.startswith("@") or key == "$schema" for key in keys):
                    yield tuple(filter(None, keys)), token
            elif token[0] in "]}":
                keys = keys[:-1] or [""]
            elif len(keys) <= MAX_DEPTH:
                keys.append("")
            else:
                raise NmtError(
                    f"{self.address(token.start())}: nested deeper than the limit of {MAX_DEPTH} levels. "
                    "Flatten the data."
                )

    def _merge(self, source: str) -> None:
        """Copy in what only the source has, in this file's indentation and with its line ends."""
        indent, own_indent = (found and found[0] for found in map(INDENTATION.search, (source, self.text)))
        source = LINE_END.sub(self.splicer.newline, source)
        if indent and own_indent:
            source = INDENTATION.sub(lambda margin: margin[0].replace(indent, own_indent), source)
        if not source.strip():
            return
        if not source.lstrip().startswith("{") or not self.text.lstrip().startswith("{"):
            raise NmtError("Only an object has keys to match the translations by.")
        new, old = (_Member(0, text.index("{"), len(text.rstrip())) for text in (source, self.text))
        self._merge_value(source, new, old)
        self.text = self.splicer.result()
        self.splicer = Splicer(self.text)

    def _merge_value(self, source: str, new: _Member, old: _Member) -> None:
        """Of one key. A list has no keys, and stays whole."""
        wanted, present = source[new.value : new.end], self.text[old.value : old.end]
        if wanted[0] == present[0] and re.fullmatch(r'""|\{\s*\}|\[\s*\]', present):
            self.splicer.replace(old.value, old.end, wanted)
        elif wanted[0] == present[0] == "{":
            pairing = Pairing(_members(source, new.value), _members(self.text, old.value))
            for pair in pairing.pairs:
                self._merge_value(source, *pair)
            first = _after(SPACE, self.text, old.value + 1)
            comma = "," + self.text[old.value + 1 : first]
            for previous, members in pairing.missing.items():
                copies = comma.join(source[member.start : member.end] for member in members)
                if previous:
                    self.splicer.insert(previous.end, comma + copies)
                else:
                    self.splicer.insert(first, copies + comma)
        elif _shape(wanted) != _shape(present):
            self.warnings.append(
                f"{self.address(old.start)}: the source's value has another shape, so this one is unchanged."
            )


def _is_prose(value: str, key: str, language: str) -> bool:
    """Not a value that only the program reads. `key` is its path, and `language` that of the file."""
    if len(value) > 100:
        return True
    # Alone, "no" and "it" are words sooner than they are Norwegian and Italian.
    is_locale = is_language_code(value) and (re.search("[-_][A-Z]", value) or suits(language, value))
    if MACHINE_VALUE.fullmatch(value) or (is_locale and value[:2].islower()):
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.rpartition(".")[2]).lower()
    if not NAMING_KEY.fullmatch(name) or value.lower() == name or not value.isascii():
        return True
    is_one_word = re.fullmatch(r"[\w./:#+-]*\w", value) and not re.fullmatch(r"[A-Z][a-z-]*", value)
    return not (
        is_one_word or (re.search("class|icon", name) and re.fullmatch(r"[a-z\d ]*-[a-z\d -]*", value))
    )


def _members(text: str, opening: int) -> dict[str, _Member]:
    """Of the object that begins there, in a text that is known to be valid."""
    decoder, members, start = json.JSONDecoder(parse_int=str), {}, _after(SPACE, text, opening + 1)
    while text[start] != "}":
        key, colon = decoder.raw_decode(text, start)
        value = _after(BETWEEN, text, colon)
        members[key] = _Member(start, value, end := decoder.raw_decode(text, value)[1])
        start = _after(BETWEEN, text, end)
    return members


def _shape(value: str) -> str | int:
    """An object, a list of so many items, or a plain value."""
    return len(json.loads(value, parse_int=str)) if value[0] == "[" else "{" if value[0] == "{" else ""


def _after(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start
