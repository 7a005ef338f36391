"""What every format is given, and what it offers in return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.documents.passage import Passage
from nmt.formats.documents.splicing import Splicer
from nmt.formats.encodings import Encodings, encoding_of, marked_encoding
from nmt.formats.lines import decode_blocks
from nmt.system.messages import warn
from nmt.values.translation import Match

MAX_FILE_SIZE = 100_000_000  # bytes

FindIdentical = Callable[[str, str], Match | None]  # for a source and its context


@dataclass(frozen=True)
class Original:
    """A file's bytes, and what is wanted of them."""

    path: Path  # for messages; it need not exist
    data: bytes
    source_lang: str
    target_lang: str
    retranslate: bool = False  # fuzzy translations too
    encodings: Encodings = None
    destination: Path | None = None  # where the translation will go, if that is a file

    def __post_init__(self) -> None:
        if len(self.data) > MAX_FILE_SIZE:
            raise NmtError(
                f"{self.path} is larger than the limit of {MAX_FILE_SIZE // 10**6} MB. Split it into parts."
            )


class Document(ABC):
    """Give each of `passages` its translation, and then call `to_bytes`, once."""

    def __init__(self, original: Original) -> None:
        self.original = original
        self.passages: list[Passage] = []
        self.kept = 0  # units that have a translation already, or must not get one
        self.confirmed: set[Hashable] = set()  # the translations in a bilingual file that are not fuzzy

    def remember(self, find: FindIdentical) -> None:  # noqa: B027
        """For a format whose passages are not spelt as a memory has them."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The original, with the translations in it."""


class TextDocument(Document):
    """A file of text. It is written in the encoding that it was read in, with any byte-order mark."""

    def __init__(self, original: Original, declared_encoding: str | None = None) -> None:
        super().__init__(original)
        path, marked = original.path, marked_encoding(original.data)
        self.encoding = marked or encoding_of(path, original.encodings) or declared_encoding or "UTF-8"
        self._byte_order_mark = "\ufeff" if marked else ""
        self.text = "".join(decode_blocks(iter([original.data]), path, self.encoding))
        self.splicer = Splicer(self.text)

    def address(self, offset: int) -> str:
        return f"{self.original.path}, line {self.splicer.line_of(offset)}"

    def encoded(self, errors: str = "strict") -> bytes:
        """`errors` is how the format spells a character that the encoding lacks, if it can."""
        if not self.splicer.has_edits:
            return self.original.data
        text = self._byte_order_mark + self.splicer.result()
        try:
            return text.encode(self.encoding, errors)
        except UnicodeEncodeError:
            warn(f"{self.original.path}: {self.encoding} cannot hold the translation, so it is in UTF-8.")
            return text.encode(errors="replace")


def ascii_based(encoding: bytes) -> str | None:
    """A declared encoding counts if it exists, and if the declaration could be written in it."""
    try:
        name = encoding.decode("ascii")
        return name if b"<?ab".decode(name) == "<?ab" else None
    except (LookupError, ValueError):
        return None
