"""The work of one direction for one request: texts and documents go to the batcher, and come back whole."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from nmt.base.translation import Translation
from nmt.documents.document import Document
from nmt.documents.known_formats import BILINGUAL
from nmt.search.search_options import SearchOptions
from nmt.server.batcher import Batcher
from nmt.server.protocol import TextWarning, WordLink
from nmt.server.transfers import Upload
from nmt.text.options import TextOptions
from nmt.text.unit import Unit
from nmt.translation.file_translation import DocumentBatch, Outcome, outcomes_of, warnings_in
from nmt.translation.translator import Translator

LINE_END = re.compile(r"(\r?\n|\r\Z)")


@dataclass
class Translated:
    text: str
    warnings: list[TextWarning] = field(default_factory=list)
    links: list[WordLink] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _LineTask:
    """Tasks are values, so that the batcher can tell which are equal."""

    translator: Translator
    search: SearchOptions
    text: TextOptions
    with_links: bool = False

    def __call__(self, lines: list[str]) -> list[Translated]:
        found = self.translator.search(lines, self.search, self.text)
        if self.with_links:
            self.translator.link([best for best, *_ in found])
        return [
            Translated(
                own[0].text,
                [TextWarning(kind=kind, message=message) for kind, message in own[0].warnings],
                _links_of(own[0]) if self.with_links else [],
                [one.text for one in own] if self.search.n_best > 1 else [],
            )
            for own in found
        ]


@dataclass(frozen=True)
class _UnitTask:
    translator: Translator
    search: SearchOptions
    text: TextOptions
    with_notes: bool

    def __call__(self, units: list[Unit]) -> list[Outcome]:
        found = self.translator.search(units, self.search, self.text)
        return outcomes_of(found, self.translator.judge if self.with_notes else None)


@dataclass(frozen=True)
class Desk:
    batcher: Batcher
    translator: Translator
    search: SearchOptions
    text: TextOptions

    async def translate_texts(self, texts: Sequence[str], alternatives: int, links: bool) -> list[Translated]:
        """Line by line, as the command does."""
        cut = [LINE_END.split(text) for text in texts]
        lines = [line for parts in cut for line in parts[::2]]
        task = _LineTask(self.translator, self.search, self.text, links)
        found = await self.batcher.run(task, lines, len)
        if alternatives:
            # A search of their own, since a wider one may find another best. Some will spell the same text.
            beam = max(self.search.beam, 2 * alternatives + 1)
            task = replace(task, search=replace(self.search, beam=beam, n_best=beam), with_links=False)
            for one, wider in zip(found, await self.batcher.run(task, lines, len), strict=True):
                others = [text for text in dict.fromkeys(wider.alternatives) if text != one.text]
                one.alternatives = others[:alternatives]
        remaining = iter(found)
        return [_joined(parts, list(islice(remaining, len(parts[::2])))) for parts in cut]

    async def translate_html(self, texts: Sequence[str]) -> list[Translated]:
        found = await self.translate_files([Upload("q", text.encode(), "html", "utf-8") for text in texts])
        return [Translated(data.decode(), warnings) for data, warnings in found]

    async def translate_files(self, uploads: Sequence[Upload]) -> list[tuple[bytes, list[TextWarning]]]:
        """All are of one format. Reading and writing take a while, so they are done beside the event loop."""
        languages = self.translator.source_lang, self.translator.target_lang
        find = self.translator.memory.identical if self.translator.memory else None
        batch = await asyncio.to_thread(
            lambda: DocumentBatch([one.read(*languages) for one in uploads], find)
        )
        task = _UnitTask(self.translator, self.search, self.text, uploads[0].format_name in BILINGUAL)
        outcomes = await self.batcher.run(task, batch.units, lambda one: len(one.text))
        return await asyncio.to_thread(lambda: list(map(_written, batch.filled(outcomes))))


def _written(document: Document) -> tuple[bytes, list[TextWarning]]:
    return document.to_bytes(), [TextWarning(kind="document", message=one) for one in warnings_in(document)]


def _links_of(translation: Translation) -> list[WordLink]:
    words = translation.alignment
    return [
        WordLink(
            source=words.source_spans[source], target=words.target_spans[target], confidence=round(value, 4)
        )
        for source, target, value in words.links
    ]


def _joined(parts: list[str], lines: list[Translated]) -> Translated:
    """`parts` are the source's lines, and the ends between them."""
    whole, ends, start = Translated(""), [*parts[1::2], ""], 0
    for source, line, end in zip(parts[::2], lines, ends, strict=True):
        whole.warnings += line.warnings
        whole.links += [_moved(link, start, len(whole.text)) for link in line.links]
        whole.text += line.text + end
        start += len(source + end)
    # The nth alternative takes the nth of each line, or its best where it has no more.
    for rank in range(max(len(line.alternatives) for line in lines)):
        chosen = (line.alternatives[rank] if rank < len(line.alternatives) else line.text for line in lines)
        whole.alternatives.append("".join(text + end for text, end in zip(chosen, ends, strict=True)))
    return whole


def _moved(link: WordLink, source: int, target: int) -> WordLink:
    return WordLink(
        source=(link.source[0] + source, link.source[1] + source),
        target=(link.target[0] + target, link.target[1] + target),
        confidence=link.confidence,
    )
