"""The one rule that keeps people's work.

An existing document, catalogue or picture is replaced only where nmt wrote it and nobody has changed it
since, or if the user says so. To know its own outputs, nmt keeps an empty file for each in the user's state
folder, named by one digest of the output's place and bytes. So that record gives nothing away, and whatever
it has forgotten counts as a person's work.
"""

import hashlib
import os
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TextIO

from platformdirs import user_state_path

from nmt.base.errors import NmtError
from nmt.base.files import DESCRIPTOR, is_standard_output, replacing, text_output
from nmt.documents.known_formats import is_document

RECORDS_IN_A_FOLDER = 400  # of 256, so that about 100,000 outputs are known
LONGEST_BLANK = 16  # bytes
PICTURES = ".png", ".gif"  # SVG and PDF count as documents


class Output:
    """The right to write a file. Get it before the slow work; it is checked again just before the rename."""

    def __init__(
        self, path: Path, overwrite: bool = False, *, gets_document: bool = False, may_fill_in: bool = False
    ) -> None:
        """Plain lines simply replace a file, unless its name is a document's or it `gets_document`.

        With `may_fill_in`, a person's file is not refused. The caller then keeps all that it holds.
        """
        self.path, self._place = path, Path(os.path.realpath(path))  # a link is written through
        is_stream = is_standard_output(path) or bool(DESCRIPTOR.fullmatch(str(path)))
        is_work = (is_document(one) or one.suffix.lower() in PICTURES for one in (path, self._place))
        self._is_guarded = not is_stream and (gets_document or any(is_work))
        self.is_file = not is_stream and (os.path.isfile(path) or not os.path.exists(path))  # noqa: PTH110, PTH113
        self._found = self._digest(path) if self._is_guarded else None
        self.holds_work = not overwrite and not _is_free(self._found)
        # Whether a later run may replace what is written now. Not if people's work goes into it.
        self.is_ours = not self.holds_work
        if self.holds_work and not may_fill_in:
            raise self.refusal("it is not an unchanged output of nmt, and may be a person's work.")

    def refusal(self, reason: str) -> NmtError:
        return NmtError(
            f"{self.path} is not replaced: {reason}", "Name another output, or add --overwrite to replace it."
        )

    def replacing(self) -> AbstractContextManager[Path]:
        return replacing(self.path, self._check_and_record)

    def text(self) -> AbstractContextManager[TextIO]:
        return text_output(self.path, self._check_and_record)

    def _check_and_record(self, finished: Path) -> None:
        if not self._is_guarded:
            return
        new = self._digest(finished)
        if new and self.is_ours:
            _record(new)
        old = self._digest(self.path)
        if old != self._found and not _is_free(old):
            raise NmtError(f"{self.path} was changed during the run, and is left as it is. Run this again.")
        if old and old != new:
            with suppress(OSError):
                _record_of(old).unlink()

    def _digest(self, content: Path) -> str | None:
        """Of these bytes in this output's place. None where there is nothing to lose."""
        try:
            if not content.is_file() or (
                content.stat().st_size <= LONGEST_BLANK and not content.read_bytes().strip()
            ):
                return None
            place = os.fsencode(self._place) + b"\0"
            with content.open("rb") as file:
                return hashlib.file_digest(file, lambda: hashlib.sha256(place)).hexdigest()
        except OSError as error:
            raise NmtError(
                f"Cannot read {self.path}: {error.strerror}. Check your right to use it."
            ) from error


def _is_free(digest: str | None) -> bool:
    return digest is None or os.path.exists(_record_of(digest))  # noqa: PTH110 (Path's own may raise)


def _record(digest: str) -> None:
    """If this fails, as with a read-only home, the worst that follows is a refusal."""
    record = _record_of(digest)
    with suppress(OSError):
        record.parent.mkdir(0o700, parents=True, exist_ok=True)
        record.touch(0o600)
        for oldest in sorted(record.parent.iterdir(), key=os.path.getmtime)[:-RECORDS_IN_A_FOLDER]:
            oldest.unlink()


def _record_of(digest: str) -> Path:
    return Path(os.environ.get("NMT_CACHE") or user_state_path("nmt"), "outputs", digest[:2], digest[2:])
