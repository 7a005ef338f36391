"""An HTML page: its encoding, its language and its direction."""

import codecs
import re

from babel import Locale, UnknownLocaleError

from nmt.formats.documents.document import Original, TextDocument, ascii_based
from nmt.formats.documents.html_fragment import HtmlFragment
from nmt.formats.documents.html_syntax import OpenElements
from nmt.formats.documents.tag_attributes import attributes_of
from nmt.text.languages import primary_language

CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)
HEAD_SIZE = 1 << 14  # bytes, in which the encoding is declared


class HtmlDocument(TextDocument):
    def __init__(self, original: Original) -> None:
        declared = ascii_based(next(filter(None, CHARSET.findall(original.data[:HEAD_SIZE])), b""))
        if declared and codecs.lookup(declared).name in ("ascii", "iso8859-1"):
            declared = "cp1252"  # as browsers read it
        super().__init__(original, declared)
        self._page = HtmlFragment(self.splicer, OpenElements(original.source_lang), self.address)
        self.passages, self.kept = self._page.passages, self._page.kept
        # A browser would have to guess the encoding of a page that declares none, and so far needed none.
        if (
            not declared
            and original.data.isascii()
            and re.search(rb"(?i)<(?:html|!doctype)\b", original.data)
        ):
            self.encoding = "ascii"

    def to_bytes(self) -> bytes:
        if any(passage.is_changed for passage in self.passages):
            self._declare_language()
            self._page.splice()
        return self.encoded("xmlcharrefreplace")

    def _declare_language(self) -> None:
        language = self.original.target_lang
        try:
            direction = Locale.parse(language.replace("-", "_")).text_direction
        except (UnknownLocaleError, ValueError):
            direction = "ltr"
        # HTML wants the shortest code: de for deu.
        code = "-".join([primary_language(language), *re.split("[-_]", language)[1:]])
        for tag in self._page.language_tags:
            attributes = attributes_of(tag.text)
            if re.search(r"[{<]", attributes.get("lang", "")):  # a template fills it in
                continue
            values = {"lang": code} | ({"xml:lang": code} if "xml:lang" in attributes else {})
            if attributes.get("dir", "ltr").lower() not in (direction, "auto"):
                values["dir"] = direction
            self._page.set_attributes(tag, values)
