"""Links to headings. A builder makes a heading's anchor of its words, so a translation would change it.

A heading that is linked to is therefore given its old anchor outright. Unlike rewritten links, that still
holds after a person has corrected the heading, and needs no knowledge of how a site makes its addresses.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from nmt.base.encodings import marked_encoding
from nmt.documents.document import MAX_FILE_SIZE, Site
from nmt.documents.known_formats import PAGES, format_of

FRAGMENT = re.compile(
    r"""(?:\]\(|\]:\s*+|=|ref\s++)<?["']?(?:[^\s"'#:{]|\{[{%][^{}]*+\}\}?){0,300}+#([^\s"'()<>]++)"""
)
CODE = re.compile(r"(?ms)^[ \t]*+(`{3,}+|~{3,}+).*?^[ \t]*+\1|`[^`\n]++`")
EMOJI = re.compile(r":[\w+-]++:")
OWN_ID = re.compile(r"\{(?::|/\*)?[^{}]*#[^{}]++\}\Z|\]\]\Z")
ATTRIBUTES = re.compile(r" *+\{:? *+(\.[^{}]+?|[\w-]++=[^{}]+?) *\}\Z")
# A shortcode of Hugo, or a list of attributes. Their builders all read `{#id}` after a heading.
READS_IDS = re.compile(r"(?m)^\{\{[<%] *+\w|^#.*\{:? *+#[\w-].*\}\r?$|[)\]]\{:? *+\.[\w-]")
# The settings of such builders, with what they must hold, and the folders beside them that have the pages.
SETTINGS = {
    "hugo.*": "",
    "config.*": "baseURL",
    "config/_default/*": "baseURL",
    "docusaurus.config.*": "",
    "mkdocs.y*ml": "attr_list",
}
PAGE_FOLDERS = "content", "docs", "blog", "versioned_docs"


def survey(source: Path, files: Iterable[Path]) -> Site:
    """Of the `files` in a folder, and of the whole site, if the source is only a part of one."""
    fragments, folders, pages = set[str](), set[Path](), [file.resolve() for file in files]
    for folder in (source.resolve(), *source.resolve().parents, *(source / name for name in PAGE_FOLDERS)):
        if folder.name in PAGE_FOLDERS and (settings := list(_settings_in(folder.parent))):
            pages += folder.resolve().rglob("*.md*")
            folders |= {folder.resolve()} if any(settings) else set()
    for page in {page for page in pages if format_of(page) in PAGES}:
        fragments |= _fragments_in(text := _text_of(page))
        if page.name == "_index.md" or READS_IDS.search(CODE.sub("", text)):
            folders.add(page.parent)
    return Site(frozenset(fragments), frozenset(folders))


def _fragments_in(text: str) -> set[str]:
    return set(map(unquote, FRAGMENT.findall(text)))


def _settings_in(folder: Path) -> Iterator[bool]:
    """For each file of settings, whether its builder reads ids."""
    for pattern, sign in SETTINGS.items():
        yield from (sign in _text_of(file) for file in folder.glob(pattern))


def _text_of(file: Path) -> str:
    with suppress(OSError):  # its translation will say so
        if file.is_file() and file.stat().st_size <= MAX_FILE_SIZE:
            data = file.read_bytes()
            return data.decode(marked_encoding(data) or "utf-8", "replace")
    return ""


class Anchors:
    """Those of one page. Ask about each heading and tab in the page's order."""

    def __init__(self, site: Site, path: Path, text: str) -> None:
        self._wanted = site.fragments | _fragments_in(text)
        is_below = bool(site.folders_with_ids.intersection(path.resolve().parents))
        self._reads_ids = is_below or bool(READS_IDS.search(CODE.sub("", text)))
        self._counts, self._section = Counter[str](), ""

    def linked(self, words: str, is_heading: bool) -> list[str]:
        """The anchors that a builder may make of these words, and that some link ends in."""
        slugs = [slug for one in (EMOJI.sub("", words).strip(), words.strip(), words) for slug in _slugs(one)]
        if not is_heading:  # MkDocs may name a tab by its label, and by the heading above it
            return sorted(self._wanted & {slugs[0], f"{self._section}-{slugs[0]}"})
        self._section, count = slugs[0], self._counts[slugs[0]]
        self._counts[slugs[0]] += 1
        numbered = [f"{slug}{mark}{count}" for slug in slugs for mark in "-_"]
        return sorted(self._wanted.intersection(numbered if count else slugs))

    def pinned(self, content: str, anchors: list[str], is_heading: bool) -> str:
        """Other builders would show `{#id}` as text, but they let HTML through, which Hugo does not."""
        first = anchors[:1] if self._reads_ids and is_heading else []
        tags = "".join(f'<a id="{anchor}"></a>' for anchor in anchors[len(first) :])
        start = found.start() if (found := ATTRIBUTES.search(content)) else len(content)
        attributes = [f"#{anchor}" for anchor in first] + ([found[1]] if found else [])
        return content[:start] + tags + (f" {{{' '.join(attributes)}}}" if attributes else "")


def _slugs(words: str) -> tuple[str, str, str]:
    """As GitHub, Hugo, Jekyll and Docusaurus make it, and as MkDocs does, without accents or with them."""
    kept = "".join(one for one in words.lower() if one in " -_" or unicodedata.category(one)[0] in "LMN")
    plain = unicodedata.normalize("NFKD", kept).encode("ascii", "ignore").decode()
    return kept.replace(" ", "-"), re.sub("[- ]+", "-", plain.strip()), re.sub("[- ]+", "-", kept.strip())
