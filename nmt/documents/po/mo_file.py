"""gettext's compiled catalogue, as in /usr/share/locale: two tables of strings, and their places."""

import re
import struct
from pathlib import Path

from nmt.base.errors import NmtError

MAGIC = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}  # and the order of bytes that it shows
ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r"})


def as_po(data: bytes, path: Path) -> bytes:
    """As msgunfmt would write it, but in UTF-8 with a byte-order mark."""
    order = MAGIC[data[:4]]

    def strings(table: int, count: int) -> list[bytes]:
        places = struct.iter_unpack(f"{order}2I", data[table : table + 8 * count])
        spans = [(start, start + length) for length, start in places]
        if (
            len(spans) < count
            or any(end > len(data) for _, end in spans)
            or sum(b - a for a, b in spans) > len(data)
        ):
            raise ValueError
        return [data[start:end] for start, end in spans]

    try:
        count, *tables = struct.unpack_from(f"{order}3I", data, 8)
        messages = dict(zip(*(strings(table, count) for table in tables), strict=True))
        charset = re.search(rb"charset=\s*(?!CHARSET)([\w.:-]+)", messages.get(b"", b""))
        encoding = charset[1].decode() if charset else "utf-8"
        # A header may hold a translator's name in any encoding.
        entries = [
            _entry(key.decode(encoding), text.decode(encoding, "strict" if key else "replace"))
            for key, text in messages.items()
        ]
    except (struct.error, ValueError, LookupError) as error:
        raise NmtError(
            f"{path} is damaged, or not in the charset that it names. Compile it again."
        ) from error
    return "".join(entries).encode("utf-8-sig")


def _entry(key: str, translations: str) -> str:
    context, has_context, sources = key.rpartition("\4")
    singular, is_plural, plural = sources.partition("\0")
    parts = [("msgctxt", context)] * bool(has_context) + [("msgid", singular)]
    if is_plural:
        parts += [
            ("msgid_plural", plural),
            *((f"msgstr[{n}]", one) for n, one in enumerate(translations.split("\0"))),
        ]
    else:
        parts.append(("msgstr", translations))
    return "".join(f'{keyword} "{text.translate(ESCAPES)}"\n' for keyword, text in parts)
