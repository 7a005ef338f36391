"""Word's DOCX: a ZIP archive, of which the parts with text are translated and the others copied."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from nmt.base.errors import NmtError
from nmt.documents.document import Document, Original
from nmt.documents.docx_part import DocxPart

MAX_UNPACKED_SIZE = 200_000_000  # bytes
MAX_PARTS = 10_000
TEXT_PART = re.compile(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml")
ROOTS = {"header": "hdr", "footer": "ftr"}  # any other part's root has the part's name
REMEDY = "Open it in Word, and save it as .docx with no password."


class DocxDocument(Document):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        try:
            self._members = self._unpack()
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise NmtError(f"{original.path} cannot be read as a DOCX file: {error}. {REMEDY}") from error
        self._parts: dict[zipfile.ZipInfo, DocxPart] = {}
        for member, data in self._members.items():
            if kind := TEXT_PART.fullmatch(member.filename):
                part = replace(
                    original, path=Path(f"{original.path}:{member.filename}"), data=data, encodings=None
                )
                self._parts[member] = DocxPart(part, ROOTS.get(kind[1], kind[1]), REMEDY)
                self.passages += self._parts[member].passages
        if not any(member.filename.startswith("word/document") for member in self._parts):
            raise NmtError(f"{original.path} has no word/document.xml, so it is no Word document. {REMEDY}")

    def to_bytes(self) -> bytes:
        if not any(passage.is_changed for passage in self.passages):
            return self.original.data
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for member, data in self._members.items():
                archive.writestr(member, self._parts[member].to_bytes() if member in self._parts else data)
        return packed.getvalue()

    def _unpack(self) -> dict[zipfile.ZipInfo, bytes]:
        with zipfile.ZipFile(io.BytesIO(self.original.data)) as archive:
            members = archive.infolist()
            if len(members) > MAX_PARTS or sum(member.file_size for member in members) > MAX_UNPACKED_SIZE:
                raise NmtError(
                    f"{self.original.path} unpacks to more than the limit of {MAX_UNPACKED_SIZE // 10**6} MB "
                    f"or {MAX_PARTS:,} parts. Split the document, or compress its pictures."
                )
            unpacked = {}
            for member in members:
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("it is compressed in a way that Word does not use")
                with archive.open(member) as stream:  # no more than it admits to, whatever it holds
                    unpacked[member] = stream.read(member.file_size + 1)
            return unpacked
