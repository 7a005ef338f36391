"""A file that a client sent. Its name gives its format and labels its messages, and is never opened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.direction import OtherLanguages
from nmt.formats.documents.document import Document, Original
from nmt.formats.documents.known_formats import FORMATS, LINES, format_of, read_document
from nmt.values.language_pair import Direction

PLAIN_TEXT = ".txt"
ENDINGS = [PLAIN_TEXT, *(ending for known in FORMATS.values() for ending in known.endings)]
LONGEST_NAME = 120  # characters
SAMPLED_PASSAGES = 100
ADVICE_ON_A_FLAG = re.compile(r"Name this file's encoding, as in --encoding.*")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    format_name: str
    encoding: str | None = None  # in the place of what the file declares

    @classmethod
    def named(cls, given: str, data: bytes) -> "Upload":
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1]))[-LONGEST_NAME:].strip()
        if Path(name).suffix.lower() not in ENDINGS:
            raise NmtError(
                f"The format of '{name}' is not known. Give a file that ends in {', '.join(ENDINGS)}."
            )
        return cls(name, data, format_of(Path(name)) or LINES)

    def read(self, source_lang: str, target_lang: str) -> Document:
        original = Original(Path(self.name), self.data, source_lang, target_lang, encodings=self.encoding)
        try:
            return read_document(original, self.format_name)
        except NmtError as error:
            raise type(error)(ADVICE_ON_A_FLAG.sub("Save the file as UTF-8.", str(error))) from None

    def sample(self, directions: Sequence[Direction]) -> str:
        """Some of its text, without the markup. A file that names its languages hides it from the others."""
        refusals = []
        for direction in directions:
            try:
                if passages := self.read(*direction).passages:
                    return " ".join(one.unit.text for one in islice(passages, SAMPLED_PASSAGES))
            except OtherLanguages as error:
                refusals.append(error)
        if len(refusals) == len(directions):
            raise refusals[0]
        return ""

    def name_in(self, language: str) -> str:
        """What its translation is called. That of a template is a catalogue."""
        path = Path(self.name)
        return f"{path.stem}.{language}{'.po' if self.format_name == 'po' else path.suffix}"
