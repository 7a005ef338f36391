"""JSON for i18n: the string values, at any depth. An existing translation gets only what it lacks."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from nmt.base.errors import NmtError
from nmt.base.pieces import Span
from nmt.documents.document import LINE_END, FindIdentical, Original, TextDocument
from nmt.documents.message import Message, message_of
from nmt.documents.prose import is_prose
from nmt.documents.xml_units import MAX_DEPTH

TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.?)*+"?)(?P<colon>\s*+:)?|[][{}]')
ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")
SPACE = re.compile(r"\s*+")
BETWEEN = re.compile(r"[\s,:]*+")  # a key and its value, or two members
INDENTATION = re.compile(r"(?<=[\r\n])[ \t]++")


class _Member(NamedTuple):
    """Of an object."""

    start: int
    value: int  # where that starts
    end: int


class _Gap(NamedTuple):
    """A part of the source that the existing translation lacks."""

    source: Span
    place: Span  # in the existing file
    before: str = ""
    after: str = ""


class JsonDocument(TextDocument):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        values = list(self._values())  # first, because `json` has no limit on nesting
        try:
            json.loads(self.text if self.text.strip() else "{}", parse_int=str)
        except json.JSONDecodeError as error:
            raise NmtError(
                f"{self.address(error.pos)}: not valid JSON: {error.msg.removesuffix(' at')}. Mend it there. "
                "JSON has no comments, and no comma before a closing bracket."
            ) from error
        self._output = self
        if original.existing:
            self._output = JsonDocument(original.at_destination(original.existing))
            self._gaps = sorted(self._gaps_in_root())
            missing = [(key, value) for key, value in values if self._is_in_gap(value.start())]
            self.kept, values = len(values) - len(missing), missing
        self._messages: list[tuple[re.Match[str], Message]] = []
        for key, value in values:
            text = json.loads(value[0])
            if not is_prose(text, key, original.source_lang):
                self.kept += 1
            elif (message := message_of([text], self.address(value.start()), key)).has_words:
                self.passages.append(message)
                self._messages.append((value, message))

    def remember(self, find: FindIdentical) -> None:
        for value, message in self._messages:
            if match := find(json.loads(value[0]), message.context):
                message.reuse([match.target], match)

    def to_bytes(self) -> bytes:
        output = self._output
        only_ascii = output.text.isascii() and bool(ESCAPED_LETTER.search(output.text))
        for value, message in self._messages:
            if message.is_changed:
                text = message.written()
                fits = text.encode(output.encoding, "replace").decode(output.encoding) == text
                self.splicer.replace(*value.span(), json.dumps(text, ensure_ascii=only_ascii or not fits))
        if output is not self:
            self._fill_gaps()
        return output.encoded()

    def _values(self) -> Iterator[tuple[str, re.Match[str]]]:
        """Each string value with its key, but for those under a key such as @metadata or $schema."""
        keys = [""]  # the latest at each level
        for token in TOKEN.finditer(self.text):
            if token["colon"]:
                keys[-1] = token["string"][1:-1]
            elif token["string"]:
                if not any(key.startswith("@") or key == "$schema" for key in keys):
                    yield ".".join(filter(None, keys)), token
            elif token[0] in "]}":
                keys = keys[:-1] or [""]
            elif len(keys) <= MAX_DEPTH:
                keys.append("")
            else:
                raise NmtError(
                    f"{self.address(token.start())}: nested deeper than the limit of {MAX_DEPTH} levels. "
                    "Flatten the data."
                )

    def _gaps_in_root(self) -> Iterator[_Gap]:
        if not self.text.strip():
            return
        ours, theirs = (
            _Member(0, _after(SPACE, text, 0), len(text.rstrip())) for text in (self.text, self._output.text)
        )
        if self.text[ours.value] != "{" or not self._output.text.startswith("{", theirs.value):
            raise NmtError("Only an object has keys to match the translations by.")
        yield from self._gaps_in(ours, theirs)

    def _gaps_in(self, ours: _Member, theirs: _Member) -> Iterator[_Gap]:
        """One key's value in the source, and in the existing file. A list has no keys, and stays whole."""
        text = self._output.text
        source, existing = self.text[ours.value : ours.end], text[theirs.value : theirs.end]
        if source[0] == existing[0] and re.fullmatch(r'""|\{\s*\}|\[\s*\]', existing):
            yield _Gap((ours.value, ours.end), (theirs.value, theirs.end))
        elif source[0] == existing[0] == "{":
            members, first = _members(text, theirs.value), _after(SPACE, text, theirs.value + 1)
            margin, previous = text[theirs.value + 1 : first], None
            for key, member in _members(self.text, ours.value).items():
                if key in members:
                    yield from self._gaps_in(member, previous := members[key])
                elif previous:
                    yield _Gap((member.start, member.end), (previous.end, previous.end), before=f",{margin}")
                else:
                    yield _Gap((member.start, member.end), (first, first), after=f",{margin}")
        elif _shape(source) != _shape(existing):
            address = self._output.address(theirs.start)
            self.warnings.append(
                f"{address}: the source's value has another shape, so this one is unchanged."
            )

    def _is_in_gap(self, offset: int) -> bool:
        number = bisect_right(self._gaps, offset, key=lambda gap: gap.source[0])
        return bool(number) and offset < self._gaps[number - 1].source[1]

    def _fill_gaps(self) -> None:
        """In the existing file's indentation, and with its line ends."""
        splicer = self._output.splicer
        ours, theirs = (found and found[0] for found in map(INDENTATION.search, (self.text, splicer.text)))
        for source, place, before, after in self._gaps:
            text = LINE_END.sub(splicer.newline, self.splicer.between(*source))
            if ours and theirs:
                text = INDENTATION.sub(lambda margin: margin[0].replace(ours, theirs), text)
            splicer.replace(*place, before + text + after)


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
