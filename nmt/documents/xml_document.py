"""An XML file in which each element knows its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from nmt.base.lines import BLOCK_SIZE
from nmt.documents.document import Original, TextDocument, ascii_based
from nmt.documents.html_syntax import TAG, with_attributes
from nmt.documents.passage import Code, Piece
from nmt.documents.xml_units import UnitCollector, XmlUnit
from nmt.text.unit import Kind

DECLARATION = re.compile(rb"""(?:<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+))?""")
ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


@dataclass(slots=True)
class Place:
    name: str  # with its prefix
    start: int
    content_start: int
    parent: Element | None
    children: list[Element] = field(default_factory=list)
    content_end: int = 0
    end: int = 0

    @property
    def prefix(self) -> str:
        return self.name[: self.name.find(":") + 1]


class XmlDocument(TextDocument):
    def __init__(self, original: Original) -> None:
        declaration = DECLARATION.match(original.data)
        super().__init__(original, ascii_based(declaration[1]) if declaration and declaration[1] else None)
        self.places: dict[Element, Place] = {}

    def units(self, root: str, tags: set[str], remedy: str) -> Iterator[XmlUnit]:
        """The elements named in `tags`. Those inside and around them get their places too."""
        collector = _PlaceCollector(self, root, tags)
        blocks = (collector.data[at : at + BLOCK_SIZE] for at in range(0, len(collector.data), BLOCK_SIZE))
        return collector.read(blocks, remedy)

    def code(self, kind: Kind, start: int, end: int, name: str = "") -> Code:
        return Code(kind, self.text[start:end], name, start)

    def whole(self, element: Element, kind: Kind, name: str = "") -> Code:
        return self.code(kind, self.places[element].start, self.places[element].end, name)

    def start_tag(self, element: Element) -> str:
        return self.text[self.places[element].start : self.places[element].content_start]

    def content(self, element: Element) -> str:
        return self.text[self.places[element].content_start : self.places[element].content_end]

    def children(self, element: Element, *tags: str) -> list[Element]:
        """Also of an element around the units, which does not hold its own."""
        return [child for child in self.places[element].children if child.tag in tags]

    def margin(self, element: Element) -> str:
        """The line end and the indentation before it, if it begins a line."""
        start = self.places[element].start
        found = re.search(r"(?:\r\n?|\n)[ \t]*\Z", self.text[max(0, start - 200) : start])
        return found[0] if found else ""

    def written(self, piece: Piece) -> str:
        """Text is escaped, and a code has the edits that were made inside it."""
        if isinstance(piece, str):
            return piece.translate(ESCAPES).replace("\n", self.splicer.newline)
        if piece.start is None:
            return piece.markup
        return self.splicer.between(piece.start, piece.start + len(piece.markup))

    def set_attributes(self, element: Element, values: dict[str, str]) -> None:
        place = self.places[element]
        self.splicer.replace(
            place.start, place.content_start, with_attributes(self.start_tag(element), values)
        )

    def fill(self, element: Element, content: str, attributes: dict[str, str]) -> None:
        """Give an element other content, even if it was written as an empty tag."""
        place = self.places[element]
        tag = re.sub(r"/>\Z", ">", with_attributes(self.start_tag(element), attributes))
        end_tag = self.text[place.content_end : place.end] or f"</{place.name}>"
        self.splicer.replace(place.start, place.end, tag + content + end_tag)

    def append(self, element: Element, markup: str) -> None:
        """After its content, and before the indentation of its end tag."""
        content = self.splicer.between(self.places[element].content_start, self.places[element].content_end)
        self.fill(element, content.rstrip() + markup + content[len(content.rstrip()) :], {})

    def remove(self, element: Element) -> None:
        place = self.places[element]
        self.splicer.replace(place.start - len(self.margin(element)), place.end, "")


class _PlaceCollector(UnitCollector):
    def __init__(self, document: XmlDocument, root: str, tags: set[str]) -> None:
        super().__init__(document.original.path, root, tags, "utf-8")
        self.text, self.places, self.data = (
            document.text,
            document.places,
            document.text.encode(errors="replace"),
        )
        self._open: list[Element] = []
        self._bytes = self._characters = 0  # Expat counts the first, and a splicer the second

    def began(self, element: Element, name: str) -> None:
        start = self._offset()
        tag = TAG.match(self.text, start)
        assert tag
        parent = self._open[-1] if self._open else None
        self.places[element] = Place(name, start, tag.end(), parent)
        if parent is not None:
            self.places[parent].children.append(element)
        self._open.append(element)

    def ended(self) -> None:
        place = self.places[self._open.pop()]
        if self.text[place.content_start - 2] == "/":
            place.content_end = place.end = place.content_start
        else:
            place.content_end = self._offset()
            place.end = self.text.index(">", place.content_end) + 1

    def _offset(self) -> int:
        index = self.parser.CurrentByteIndex
        self._characters += len(self.data[self._bytes : index].decode())
        self._bytes = index
        return self._characters
