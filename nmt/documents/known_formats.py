"""The formats that can be translated. A format's parser is imported only when a file needs it."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.base.errors import NmtError

if TYPE_CHECKING:
    from nmt.documents.document import Document, Original


class Format(NamedTuple):
    endings: tuple[str, ...]
    module: str
    reader: str


LINES = "lines"
BILINGUAL = "po", "xliff"
FORMATS = {
    "po": Format((".po", ".pot"), "po_document", "PoDocument"),
    "xliff": Format((".xliff", ".xlf", ".sdlxliff", ".mqxliff"), "xliff_document", "XliffDocument"),
    "html": Format((".html", ".htm", ".xhtml"), "html_document", "HtmlDocument"),
    "markdown": Format((".md", ".markdown"), "markdown_document", "MarkdownDocument"),
    "json": Format((".json",), "json_document", "JsonDocument"),
    "srt": Format((".srt",), "subtitles", "SrtDocument"),
    "vtt": Format((".vtt",), "subtitles", "VttDocument"),
    "docx": Format((".docx",), "docx_document", "DocxDocument"),
    LINES: Format((), "document", "LinesDocument"),
}


def format_of(path: Path | None) -> str | None:
    """The name of the format that has this ending."""
    ending = path.suffix.lower() if path else ""
    return next((name for name, known in FORMATS.items() if ending in known.endings), None)


def format_called(name: str) -> str:
    """The proper name of a format, which may also go by one of its endings."""
    if found := name.lower() if name.lower() in FORMATS else format_of(Path(f"file.{name}")):
        return found
    raise NmtError(f"There is no format '{name}'. Choose from {', '.join(FORMATS)}.")


def read_document(original: "Original", format_name: str) -> "Document":
    """Find what there is to translate. Nothing is read from the disk."""
    known = FORMATS[format_name]
    return getattr(import_module(f"{__package__}.{known.module}"), known.reader)(original)
