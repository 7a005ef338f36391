"""What TMX, XLIFF and DOCX share: streaming the units of an XML file within limits."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nmt.base.encodings import Encodings, encoding_advice, encoding_of
from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH, read_blocks, read_text

MAX_DEPTH = 100


class XmlUnit(NamedTuple):
    line: int
    element: Element  # names have no namespace prefix: xml:lang is lang
    inherited: dict[str, str]  # the attributes of the elements around it; the nearest wins


def read_units(path: Path, root: str, tags: set[str], encodings: Encodings) -> Iterator[XmlUnit]:
    """Yield each element named in `tags`, and keep nothing else. The file's own encoding is the default."""
    encoding = encoding_of(path, encodings)
    collector = UnitCollector(path, root, tags, "utf-8" if encoding else None)
    blocks = (text.encode() for text in read_text(path, encoding) if text) if encoding else read_blocks(path)
    return collector.read(
        blocks,
        "Mend the markup there, unless the text is not in the encoding that it declares, or that one is "
        f"not supported. In that case: {encoding_advice(path, encoding)}",
    )


class UnitCollector:
    """Builds a tree for one unit at a time from Expat's events. Expat itself never opens a DTD."""

    def __init__(self, path: Path, root: str, tags: set[str], encoding: str | None) -> None:
        self.path, self.root, self.tags = path, root, tags
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.SkippedEntityHandler = self._refuse_entity
        self.bytes_fed = 0
        self.depth = 0
        self.inherited: list[dict[str, str]] = [{}]  # one for each open element outside a unit
        self.builder: TreeBuilder | None = None
        self.unit_line = 0
        self.unit_size = 0
        self.finished: list[XmlUnit] = []

    def read(self, blocks: Iterable[bytes], remedy: str) -> Iterator[XmlUnit]:
        """The units of a whole file. `remedy` is for one that is not XML."""
        try:
            for block in blocks:
                yield from self.feed(block)
            yield from self.feed(b"")
        except (expat.ExpatError, LookupError, ValueError) as error:
            cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
            raise self.refusal(f"cannot be read as XML: {cause}", remedy) from error

    def feed(self, block: bytes) -> list[XmlUnit]:
        """Parse a block, where an empty one ends the file, and return the units that it completes."""
        self.parser.Parse(block, not block)
        self.bytes_fed += len(block)
        # Expat holds back a tag or a comment until it ends. A character takes up to four bytes.
        if self.bytes_fed - self.parser.CurrentByteIndex > 4 * MAX_LINE_LENGTH:
            raise self._too_long()
        units, self.finished = self.finished, []
        return units

    def refusal(self, problem: str, remedy: str) -> NmtError:
        return NmtError(f"{self.path}, line {self.parser.CurrentLineNumber}: {problem}. {remedy}")

    def began(self, element: Element, name: str) -> None:
        """For a reader that needs places: the parser stands at this start tag. `name` has its prefix."""

    def ended(self) -> None:
        """Likewise at an end tag."""

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = _local(name)
        if self.depth == 0 and tag != self.root:
            raise self.refusal(f"expected <{self.root}>, not <{name}>", "Check the file and its extension.")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.refusal(f"nested deeper than the limit of {MAX_DEPTH} levels", "Flatten the markup.")
        attributes = {_local(key): value for key, value in attributes.items()}
        if self.builder is None and tag in self.tags:
            self.builder, self.unit_line, self.unit_size = TreeBuilder(), self.parser.CurrentLineNumber, 0
        if self.builder is None:
            self.inherited.append(self.inherited[-1] | attributes)
            self.began(Element(tag, attributes), name)
        else:
            self._grow(len(name) + sum(map(len, attributes.values())))
            self.began(self.builder.start(tag, attributes), name)

    def _end(self, name: str) -> None:
        self.ended()
        self.depth -= 1
        if self.builder is None:
            self.inherited.pop()
            return
        element = self.builder.end(_local(name))
        if self.depth < len(self.inherited):
            self.finished.append(XmlUnit(self.unit_line, element, self.inherited[-1]))
            self.builder = None

    def _text(self, text: str) -> None:
        if self.builder is not None:
            self._grow(len(text))
            self.builder.data(text)

    def _grow(self, characters: int) -> None:
        self.unit_size += characters
        if self.unit_size > MAX_LINE_LENGTH:
            raise self._too_long()

    def _too_long(self) -> NmtError:
        return self.refusal(
            f"a unit or a tag is longer than the limit of {MAX_LINE_LENGTH:,} characters",
            "Put one sentence in each unit.",
        )

    def _refuse_entity(self, name: str, *_details: object) -> None:
        raise self.refusal(
            f"the entity {name!r} is refused, since entities can expand without bound or read other files",
            "Write its text in its place, and remove its declaration.",
        )


def _local(name: str) -> str:
    return name.rpartition(":")[2]
