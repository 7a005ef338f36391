"""Which format a file is in, by its name. A format's parser is imported only when a file needs it."""

import re
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.base.errors import NmtError
from nmt.base.lines import read_lines

if TYPE_CHECKING:
    from nmt.documents.document import Document, Original


class Format(NamedTuple):
    endings: tuple[str, ...]
    module: str
    reader: str


LINES = "lines"
FORMATS = {
    "po": Format((".po", ".pot"), "po_document", "PoDocument"),
    "xliff": Format((".xliff", ".xlf", ".sdlxliff", ".mqxliff"), "xliff_document", "XliffDocument"),
    "html": Format((".html", ".htm", ".xhtml"), "html_document", "HtmlDocument"),
    "markdown": Format((".md", ".markdown", ".mdx"), "markdown_document", "MarkdownDocument"),
    "json": Format((".json",), "json_document", "JsonDocument"),
    "srt": Format((".srt",), "subtitles", "SrtDocument"),
    "vtt": Format((".vtt",), "subtitles", "VttDocument"),
    "docx": Format((".docx",), "docx_document", "DocxDocument"),
    LINES: Format((), "document", "LinesDocument"),
}
ENDINGS = [ending for known in FORMATS.values() for ending in known.endings]
PAGES = "markdown", "html"  # a folder that has some is a site
BILINGUAL = "po", "xliff"  # they keep the source beside its translation
CATALOGUES = *BILINGUAL, "json"  # an existing one is filled in

# Read as lines, these would come out destroyed. Endings that far more often name a corpus's language, such as
# .pl, .cs and .ml, are not among them.
UNSUPPORTED = """
    .arb .ts .yml .yaml .toml .ini .cfg .properties .strings .stringsdict .xcstrings .plist .resx .resw .xaml
    .rc .wxl .ftl .dtd .mo .qm .json5 .jsonc .hjson .xml .tmx .tbx .ttx .txlf .mxliff .sdlppx .sgm .sgml
    .rst .tex .bib .adoc .asciidoc .org .textile .wiki .typ .texi .pod .rmd .qmd .ipynb .dita .ditamap
    .pdf .rtf .doc .docm .dotx .odt .fodt .pages .epub .idml .mif .eml .mht .svg
    .csv .tsv .xls .xlsx .xlsm .ods .ppt .pptx .odp .ass .ssa .sub .sbv .smi .ttml .dfxp .lrc
    .py .js .mjs .jsx .tsx .vue .svelte .php .rb .java .kt .swift .dart .go .c .cpp .h .css .sql
    .j2 .jinja .njk .twig .liquid .hbs .erb .jsp .aspx .cshtml
""".split()  # noqa: SIM905
# Nor are these text to translate, but they are no documents either.
DATA = ".jsonl .ndjson .parquet .png .jpg .jpeg .gif .webp .wav .mp3 .mp4 .zip .tar .xz .bz2".split()  # noqa: SIM905
# Tsonga and Standard Arabic. Here the first lines decide.
ALSO_LANGUAGES = ".ts", ".arb"
FIRST_LINES = 100
# A line of a catalogue, a page, subtitles or a program, and of no prose.
MARKUP = re.compile(
    r'\s*(msgid "|<\?xml|(?i:<!doctype|<html)|<TS\b|\{\s*"|[\d:,.]+ --> |export (default|const) |.*\{\s*$)'
)


def format_of(path: Path) -> str | None:
    """The name of the format that has this ending."""
    ending = _ending_of(path)
    return next((name for name, known in FORMATS.items() if ending in known.endings), None)


def format_called(name: str) -> str:
    """The proper name of a format, which may also go by one of its endings."""
    if found := name.lower() if name.lower() in FORMATS else format_of(Path(f"file.{name}")):
        return found
    raise NmtError(f"There is no format '{name}'. Choose from {', '.join(FORMATS)}.")


def format_to_read(path: Path) -> str:
    """That of its ending. Any name that says nothing else, such as `news.en` or `notes.txt`, means lines."""
    if found := format_of(path):
        return found
    if is_document(path) or _ending_of(path) in DATA:
        raise NmtError(
            f"{path}: {_ending_of(path)} files cannot be translated. These can: {', '.join(ENDINGS)}.",
            "Convert it to one of them, or add --format lines if it is plain text.",
        )
    return LINES


def is_document(path: Path) -> bool:
    """Whether its name is that of a document or a catalogue, in a format that is supported or not."""
    ending = _ending_of(path)
    if ending in ALSO_LANGUAGES and path.is_file():
        with suppress(NmtError):
            return any(map(MARKUP.match, islice(read_lines(path), FIRST_LINES)))
    return ending in ENDINGS or ending in UNSUPPORTED


def read_document(original: "Original", format_name: str) -> "Document":
    """Find what there is to translate. Nothing is read from the disk."""
    known = FORMATS[format_name]
    return getattr(import_module(f"{__package__}.{known.module}"), known.reader)(original)


def _ending_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
