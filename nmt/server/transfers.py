"""The files that clients send, and their translations, which wait in memory to be fetched."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from nmt.base.direction import Direction
from nmt.base.errors import NmtError, OtherLanguages
from nmt.documents.document import Document, Original
from nmt.documents.known_formats import ENDINGS, LINES, format_by_ending, read_document
from nmt.server import limits

UPLOAD_ENDINGS = [".txt", *ENDINGS]
LONGEST_NAME = 120  # characters
SAMPLED_PASSAGES = 100


@dataclass(frozen=True)
class Upload:
    """Its name gives its format and labels its messages, and is never opened."""

    name: str
    data: bytes
    format_name: str
    encoding: str | None = None  # in the place of what the file declares

    @classmethod
    def named(cls, given: str, data: bytes) -> "Upload":
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1]))[-LONGEST_NAME:].strip()
        if Path(name).suffix.lower() not in UPLOAD_ENDINGS:
            endings = ", ".join(UPLOAD_ENDINGS)
            raise NmtError(f"The format of '{name}' is not known. Give a file that ends in {endings}.")
        return cls(name, data, format_by_ending(Path(name)) or LINES)

    def read(self, source_lang: str, target_lang: str) -> Document:
        original = Original(Path(self.name), self.data, source_lang, target_lang, encodings=self.encoding)
        return read_document(original, self.format_name)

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


class Downloads:
    """Each is kept for a while, under an address that cannot be guessed."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, bytes]] = {}
        self._size = 0

    def require_room(self) -> None:
        if self._size >= limits.KEPT_BYTES:
            raise limits.busy("The server holds as many translated files as it can.")

    def keep(self, name: str, data: bytes) -> str:
        """Returns the last part of its address."""
        token = secrets.token_hex(16) + Path(name).suffix
        self._files[token] = name, data
        self._size += len(data)
        asyncio.get_running_loop().call_later(limits.KEPT_SECONDS, self._forget, token)
        return token

    def response(self, token: str) -> Response:
        if token not in self._files:
            raise HTTPException(404, "There is no such file, or it has expired. Translate it again.")
        name, data = self._files[token]
        # A browser must save an HTML file, and never run it as a page of this server.
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }
        return Response(data, headers=headers, media_type="application/octet-stream")

    def _forget(self, token: str) -> None:
        self._size -= len(self._files.pop(token)[1])
