"""Plain text, in which each line is a unit."""

import re

from nmt.formats.documents.document import Original, TextDocument
from nmt.formats.documents.passage import PRIVATE, Passage


class _Line(Passage):
    unprotect = ()
    _kept_from_model = re.compile(f"({PRIVATE}++)")


class LinesDocument(TextDocument):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        self._lines = list(re.finditer(r"\S[^\n]*", self.text))
        self.passages = [_Line([line[0]], self.address(line.start())) for line in self._lines]

    def to_bytes(self) -> bytes:
        for line, passage in zip(self._lines, self.passages, strict=True):
            self.splicer.replace(*line.span(), passage.written())
        return self.encoded()
