"""The work of one direction: texts, documents and drawings go to the batcher, and come back whole."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from nmt.base.errors import NmtError
from nmt.base.links import WordAlignment
from nmt.base.replicas import Replicas
from nmt.base.translation import Flag
from nmt.documents.known_formats import BILINGUAL
from nmt.plots.entry import AttentionEntry
from nmt.plots.entry_maker import EntryMaker
from nmt.plots.report import PageData, describe_entry
from nmt.search.search_options import SearchOptions
from nmt.server.batcher import Batcher
from nmt.server.file_workers import OpenUploads, Run
from nmt.server.protocol import TextWarning, WordLink
from nmt.server.transfers import Upload
from nmt.text.options import TextOptions
from nmt.translation.translator import Found, Translator

LINE_END = re.compile(r"(\r?\n|\r\Z)")
WORTH_A_PROCESS = 30_000  # characters that found none idle; a server lives long enough to repay its start


@dataclass
class Translated:
    text: str
    warnings: list[TextWarning] = field(default_factory=list)
    links: list[WordLink] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)


class _Line(NamedTuple):
    texts: list[str]  # best first
    warnings: list[Flag]
    alignment: WordAlignment | None


@dataclass(frozen=True)
class Job:
    batcher: Batcher
    replicas: Replicas[Translator]
    translator: Translator
    search: SearchOptions
    text: TextOptions

    async def translate_texts(self, texts: Sequence[str], alternatives: int, links: bool) -> list[Translated]:
        """Line by line, as the command does."""
        cut = [LINE_END.split(text) for text in texts]
        lines = [line for parts in cut for line in parts[::2]]
        found = await self.batcher.run(_Task(self, _as_lines, links), lines, len)
        if alternatives:
            # A search of their own, since a wider one may find another best. Some will spell the same text.
            beam = max(self.search.beam, 2 * alternatives + 1)
            task = _Task(replace(self, search=replace(self.search, beam=beam, n_best=beam)), _as_lines, False)
            for one, wider in zip(found, await self.batcher.run(task, lines, len), strict=True):
                one.texts[:] = islice(dict.fromkeys(one.texts + wider.texts), 1 + alternatives)
        remaining = iter(found)
        return [_joined(parts, list(islice(remaining, len(parts[::2])))) for parts in cut]

    async def translate_html(self, texts: Sequence[str]) -> list[Translated]:
        """A request's texts are small enough for a thread."""
        uploads = [Upload("q", text.encode(), "html", "utf-8") for text in texts]
        here = OpenUploads()
        found = await self.translate_files(uploads, lambda step: asyncio.to_thread(step, here))
        return [Translated(data.decode(), warnings) for data, warnings in found]

    async def translate_files(
        self, uploads: Sequence[Upload], run: Run
    ) -> list[tuple[bytes, list[TextWarning]]]:
        """All are of one format."""
        await run(partial(OpenUploads.read, uploads=uploads, direction=self.translator.directions[0]))
        matches = None
        if memory := self.translator.memory:
            asked = await run(OpenUploads.questions)
            matches = await asyncio.to_thread(lambda: {one: memory.identical(*one) for one in asked})
        units = await run(partial(OpenUploads.units, matches=matches))
        task = _Task(self, Translator.outcomes, uploads[0].format_name in BILINGUAL)
        outcomes = await self.batcher.run(task, units, lambda one: len(one.text))
        return [
            (data, [TextWarning(kind="document", message=one) for one in warnings])
            for data, warnings in await run(partial(OpenUploads.written, outcomes=outcomes))
        ]


@dataclass(frozen=True)
class _Task:
    """Tasks are values, so that the batcher can tell which are equal."""

    job: Job
    digest: Callable[[Translator, Found, bool], list[Any]]
    in_full: bool  # with links, or with notes

    def __call__(self, lines: list[Any]) -> list[Any]:
        job, text = self.job, None if self.job.text is self.job.translator.text else self.job.text
        work = partial(_digested, lines, job.search, text, self.digest, self.in_full)
        if len(lines) == 1:  # a lone line has its answer soonest from here
            return work(job.translator)
        size = sum(len(line if isinstance(line, str) else line.text) for line in lines)
        return job.replicas.run(job.translator, work, size)


def replicas_of(
    translators: Sequence[Translator], search: SearchOptions, threads: int
) -> Replicas[Translator]:
    """Under load, each thread gets a process, which leaves this one's interpreter to the connections."""
    rehearsal = partial(_digested, ["a"], search, None, _as_lines, False)
    return Replicas(
        {one: one.recipe for one in translators}, rehearsal, threads * (threads > 1), WORTH_A_PROCESS
    )


def _digested(
    lines: list[Any],
    search: SearchOptions,
    text: TextOptions | None,
    digest: Callable,
    in_full: bool,
    translator: Translator,
) -> list[Any]:
    return digest(translator, translator.search(lines, search, text), in_full)


def _as_lines(translator: Translator, found: Found, with_links: bool) -> list[_Line]:
    alignments = iter(translator.alignments([own[0] for own in found]) if with_links else ())
    return [_Line([one.text for one in own], own[0].warnings, next(alignments, None)) for own in found]


def _joined(parts: list[str], lines: list[_Line]) -> Translated:
    """`parts` are the source's lines, and the ends between them."""
    whole, ends, start = Translated(""), [*parts[1::2], ""], 0
    for source, line, end in zip(parts[::2], lines, ends, strict=True):
        whole.warnings += (TextWarning(kind=kind, message=message) for kind, message in line.warnings)
        whole.links += _links_of(line.alignment, start, len(whole.text)) if line.alignment else []
        whole.text += line.texts[0] + end
        start += len(source + end)
    # The nth alternative takes the nth of each line, or its best where it has no more.
    for rank in range(1, max(len(line.texts) for line in lines)):
        chosen = (line.texts[rank if rank < len(line.texts) else 0] for line in lines)
        whole.alternatives.append("".join(text + end for text, end in zip(chosen, ends, strict=True)))
    return whole


def _links_of(words: WordAlignment, source_start: int, target_start: int) -> Iterator[WordLink]:
    """With offsets in the whole texts, in which the line begins at these."""
    sources = [(source_start + start, source_start + end) for start, end in words.source_spans]
    targets = [(target_start + start, target_start + end) for start, end in words.target_spans]
    for source, target, confidence in words.links:
        yield WordLink(source=sources[source], target=targets[target], confidence=round(confidence, 4))


class DrawingTask:
    """For the live page. It draws a text's lines as one, with the given translation or the model's own."""

    def __init__(self, translator: Translator, search: SearchOptions) -> None:
        self._maker, self._search = EntryMaker(translator), search

    def __call__(self, pairs: list[tuple[str, str | None]]) -> list[PageData]:
        if not self._maker.translator.model.has_attention:
            raise NmtError(
                "This model has no attention to draw. The page gives its translations, "
                "but no drawings, links or probabilities."
            )
        return [self._drawing(*pair) for pair in pairs]

    def _drawing(self, source: str, edit: str | None) -> PageData:
        pairs = _paired(_lines_of(source), _lines_of(source if edit is None else edit))
        own = list(self._maker.of_lines([line for line, _ in pairs], self._search))
        results = own if edit is None else list(map(self._maker.of_edit, pairs, own))
        if not (entries := [one for one in results if isinstance(one, AttentionEntry)]):
            raise next((one for one in results if isinstance(one, NmtError)), NmtError("The text is blank."))
        return _drawing_of(entries, [one for one in own if isinstance(one, AttentionEntry)])


def _lines_of(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _paired(sources: list[str], targets: list[str]) -> list[tuple[str, str]]:
    if len(sources) == len(targets):
        return list(zip(sources, targets, strict=True))
    return [(" ".join(sources), " ".join(targets))]


def _drawing_of(entries: list[AttentionEntry], own: list[AttentionEntry]) -> PageData:
    """`own` are the model's translations, with which an edit is compared."""
    lines = list(map(describe_entry, entries))
    memories = {line["memory"] for line in lines}
    return {
        "note": lines[0]["note"],
        "memory": memories.pop() if len(memories) == 1 else "Partly from the memory",
        "sentences": [sentence for line in lines for sentence in line["sentences"]],
        "uncovered": fmean(line["uncovered"] for line in lines),
        "confidence": fmean(entry.confidence for entry in entries),
        "probability": _mean_probability(entries),
        "ownProbability": _mean_probability(own) if own else None,
    }


def _mean_probability(entries: list[AttentionEntry]) -> float:
    probabilities = np.concatenate([entry.inspection.probabilities for entry in entries])
    return float(np.exp(np.log(probabilities.clip(min=1e-30)).mean()))
