"""JSON for i18n: the string values, at any depth."""

import json
import re
from collections.abc import Iterator

from nmt.base.errors import NmtError
from nmt.base.pieces import Span
from nmt.documents.document import Original, TextDocument
from nmt.documents.message import message_of
from nmt.documents.passage import hidden, with_codes
from nmt.documents.xml_units import MAX_DEPTH
from nmt.text.unit import Kind

TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.?)*+"?)(?P<colon>\s*+:)?|[][{}]')
PLURAL_BAR = re.compile(r"( \| )")  # between the forms, in Vue I18n
ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")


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
        self._spans: list[Span] = []
        for key, value in values:
            pieces = with_codes([json.loads(value[0])], PLURAL_BAR, lambda bar: hidden(bar, Kind.BREAK))
            if (message := message_of(pieces, self.address(value.start()), key)).has_words:
                self.passages.append(message)
                self._spans.append(value.span())

    def to_bytes(self) -> bytes:
        only_ascii = self.text.isascii() and bool(ESCAPED_LETTER.search(self.text))
        for span, message in zip(self._spans, self.passages, strict=True):
            if message.is_changed:
                text = message.written()
                fits = text.encode(self.encoding, "replace").decode(self.encoding) == text
                self.splicer.replace(*span, json.dumps(text, ensure_ascii=only_ascii or not fits))
        return self.encoded()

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
