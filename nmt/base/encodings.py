"""Which encoding a file is read in: the one that it declares or that the user names. Nothing is guessed."""

import codecs
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from nmt.base.errors import NmtError

# What `--encoding` was given, once or several times: NAME for every file, or FILE=NAME for one.
Encodings = str | Sequence[str] | None

STANDARD_INPUT = Path("-")
# UTF-32's come first, because one of them begins like UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class WrongEncoding(NmtError):
    """A file is not in the encoding that it was read in. The remedy is `encoding_advice`."""


def encoding_of(path: Path, encodings: Encodings) -> str | None:
    """The encoding named for this file, or else the one named for every file. The last word counts."""
    general = [choice for choice in as_choices(encodings) if "=" not in choice]
    return own_encoding(path, encodings) or (_checked(general[-1]) if general else None)


def own_encoding(path: Path, encodings: Encodings) -> str | None:
    """The encoding named for this file alone."""
    found = None
    for choice in as_choices(encodings):
        file, equals, name = choice.rpartition("=")
        if not equals:
            continue
        named = os.path.expanduser(file)  # noqa: PTH111 (Path's own raises for an unknown user)
        if file != str(STANDARD_INPUT) and (not os.path.exists(named) or Path(named).is_dir()):  # noqa: PTH110
            raise NmtError(f"--encoding {choice}: there is no file {file}. Give the file's whole path.")
        if os.path.realpath(named) == os.path.realpath(path):
            found = _checked(name)
    return found


def as_choices(encodings: Encodings) -> list[str]:
    return [choice for choice in ([encodings] if isinstance(encodings, str) else encodings or []) if choice]


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark declares. Decoding keeps the mark, as U+FEFF."""
    return next((name for mark, name in BYTE_ORDER_MARKS.items() if start.startswith(mark)), None)


def is_utf_8(data: bytes) -> bool:
    """Text in UTF-16 may be valid UTF-8 too, but it has NULs."""
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def encoding_advice(path: Path, tried: str | None, wide: bool = False) -> str:
    """The flag that mends this file and leaves the others as they are. `wide` text is half NUL."""
    other = "cp1252" if codecs.lookup(tried or "utf-8").name == "utf-8" else "utf-8"
    example = "utf-16-le" if wide else other
    # Without the =, the file's name "-" would look like another flag.
    flag = "--encoding=" if str(path).startswith("-") else "--encoding "
    return f"Name this file's encoding, as in {flag}{shlex.quote(f'{path}={example}')}"


def _checked(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError) as error:
        raise NmtError(
            f"--encoding {name} is not a text encoding. Try utf-8, utf-16, cp1252, cp949 or shift_jis."
        ) from error
    return name
