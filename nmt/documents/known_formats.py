"""Which format a file is in, by its name. A format's parser is imported only when a file needs it."""

import re
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.base.encodings import marked_encoding
from nmt.base.errors import NmtError
from nmt.base.lines import read_blocks, read_lines

if TYPE_CHECKING:
    from nmt.documents.document import Document, Original


class Format(NamedTuple):
    endings: tuple[str, ...]
    module: str
    reader: str


LINES = "lines"
FORMATS = {
    "po": Format((".po", ".pot"), "po.po_document", "PoDocument"),
    "xliff": Format((".xliff", ".xlf", ".sdlxliff", ".mqxliff"), "xliff.xliff_document", "XliffDocument"),
    "html": Format((".html", ".htm", ".xhtml"), "html_document", "HtmlDocument"),
    "markdown": Format((".md", ".markdown", ".mdx"), "markdown.markdown_document", "MarkdownDocument"),
    "json": Format((".json", ".arb"), "apps.json_file", "JsonFile"),
    "android": Format((".xml",), "apps.android_file", "AndroidFile"),
    "xcstrings": Format((".xcstrings",), "apps.xcode_file", "XcodeFile"),
    "strings": Format((".strings",), "apps.flat_files", "AppleFile"),
    "properties": Format((".properties",), "apps.flat_files", "JavaFile"),
    "qt": Format((".ts",), "apps.qt_file", "QtFile"),
    "yaml": Format((".yml", ".yaml"), "apps.yaml_file", "YamlFile"),
    "srt": Format((".srt",), "subtitles", "SrtDocument"),
    "vtt": Format((".vtt",), "subtitles", "VttDocument"),
    "docx": Format((".docx",), "word.docx_document", "DocxDocument"),
    LINES: Format((), "document", "LinesDocument"),
}
ENDINGS = [ending for known in FORMATS.values() for ending in known.endings]
PAGES = "markdown", "html"  # a folder that has some is a site
BILINGUAL = "po", "xliff"  # they keep the source beside its translation
SIDE_BY_SIDE = "xcstrings", "qt"  # so do these, which have no place for notes
KEYED = "json", "android", "strings", "properties", "yaml", *SIDE_BY_SIDE  # an app's strings
CATALOGUES = *BILINGUAL, *KEYED  # an existing one is filled in
# Most files with these endings are something else, so their first lines must show the format.
_RAILS = r"""\A(?:\s|---|#.*)*+["']?(?!on:)[a-z]{2}(?:[-_]\w++)*+["']?:[ \t]*+(?:[#&].*)?$"""
SIGNS = {
    ".xml": r"<resources\b",
    ".ts": r"\A\s*<(?s:.*)\bTS\b",
    ".arb": r"\A\s*\{",
    ".yml": _RAILS,
    ".yaml": _RAILS,
}

# Read as lines, these would come out destroyed. Endings that far more often name a corpus's language, such as
# .pl, .cs and .ml, are not among them.
UNSUPPORTED = """
    .toml .ini .cfg .stringsdict .plist .resx .resw .xaml
    .rc .wxl .ftl .dtd .mo .qm .json5 .jsonc .hjson .tmx .tbx .ttx .txlf .mxliff .sdlppx .sgm .sgml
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
SIGN_WITHIN = 20_000  # bytes
# A line of a catalogue, a page, subtitles or a program, and of no prose.
MARKUP = re.compile(
    r'\s*(msgid "|<\?xml|(?i:<!doctype|<html)|<TS\b|\{\s*"|[\d:,.]+ --> |export (default|const) |.*\{\s*$)'
)


def format_of(path: Path) -> str | None:
    """The name of its format. A file that is not there has only its ending to go by."""
    if (sign := SIGNS.get(_ending_of(path))) and path.is_file():
        with suppress(NmtError):  # which reading it will report
            block = next(read_blocks(path), b"")[:SIGN_WITHIN]
            start = (
                block.decode(marked_encoding(block) or "utf-8", "replace")
                .lstrip("\ufeff")
                .replace("\r", "\n")
            )
            if not re.search(sign, start, re.MULTILINE):
                return None
    return format_by_ending(path)


def format_by_ending(path: Path) -> str | None:
    ending = _ending_of(path)
    return next((name for name, known in FORMATS.items() if ending in known.endings), None)


def format_called(name: str) -> str:
    """The proper name of a format, which may also go by one of its endings."""
    if found := name.lower() if name.lower() in FORMATS else format_by_ending(Path(f"file.{name}")):
        return found
    raise NmtError(f"There is no format '{name}'. Choose from {', '.join(FORMATS)}.")


def format_to_read(path: Path) -> str:
    """That of its ending. Any name that says nothing else, such as `news.en` or `notes.txt`, means lines."""
    if found := format_of(path):
        return found
    if is_document(path) and (name := format_by_ending(path)):
        raise NmtError(
            f"{path} does not begin as an app's strings do, "
            f"and other {_ending_of(path)} files cannot be translated.",
            f"Add --format {name} if it holds only strings, or --format lines if it is plain text.",
        )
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
    reader = getattr(import_module(f"{__package__}.{known.module}"), known.reader)
    if format_name not in KEYED:
        return reader(original)
    from nmt.documents.apps.keyed_document import KeyedDocument

    return KeyedDocument(original, reader)


def _ending_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
