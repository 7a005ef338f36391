"""What Android's and Qt's files share: each node is an XML element."""

import re
from typing import Self
from xml.etree.ElementTree import Element

from nmt.documents.apps.keyed_file import KeyedFile, Node
from nmt.documents.xml_document import XmlDocument

TRAILING_COMMENT = re.compile(r"(?:[ \t]*+<!--[^\r\n]*?-->)?")


class KeyedXml(KeyedFile, XmlDocument):
    def to_bytes(self) -> bytes:
        return self.encoded("xmlcharrefreplace")

    def top(self, tag: str, units: set[str]) -> Element:
        self.places, self.elements = {}, dict[Node, Element]()
        list(self.units(tag, units, "Mend the markup there."))
        return next(iter(self.places))

    def node(self, name: str, element: Element, value: Element | None = None) -> Node:
        place, value = self.places[element], element if value is None else value
        comment = TRAILING_COMMENT.match(self.text, place.end)
        node = Node(
            name,
            place.start,
            comment.end() if comment else place.end,
            (self.places[value].content_start, self.places[value].content_end),
        )
        self.elements[node] = value
        return node

    def write(self, text: str, node: Node, source: Node) -> None:
        self.fill(self.elements[node], self.spelt(text, node, source), {})

    def begin_with(self, source: Self) -> None:
        newline = self.splicer.newline
        copies = (
            newline + source.margin_of(node) + source.text[node.start : node.end]
            for node in source.root.children.values()
        )
        self.append(self.elements[self.root], re.sub(r"\r?\n", newline, "".join(copies)))
