"""What each route does, from checked fields to an answer."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.plots.report import PageData
from nmt.search.search_options import SearchOptions
from nmt.server import limits, protocol
from nmt.server.batcher import Batcher
from nmt.server.file_workers import FileWorkers, OpenUploads
from nmt.server.jobs import DrawingTask, Job, Translated, replicas_of
from nmt.server.protocol import AUTO, Detection, Directed, TextWarning
from nmt.server.served_models import ServedModels
from nmt.server.transfers import Downloads, Upload
from nmt.text.glossary import Glossary
from nmt.text.markup import TAG
from nmt.translation.translator import Translator

WEBLATE_TEST = ["test"], "en", "de"  # it refuses a service that fails this, whatever its languages


class Service:
    def __init__(self, translators: Sequence[Translator], search: SearchOptions, threads: int) -> None:
        self.models, self.downloads = ServedModels(translators), Downloads()
        self._search, self._batcher = search, Batcher(threads)
        self._replicas, self._file_workers = replicas_of(translators, search, threads), FileWorkers()
        self._drawing_tasks = {way: DrawingTask(one, search) for way, one in self.models.translators.items()}
        self._characters = limits.Quota(limits.QUEUED_CHARACTERS)
        self._file_bytes = limits.Quota(limits.QUEUED_FILE_BYTES)

    def warm_up(self) -> None:
        """Load every loop and table now, or the first requests would wait for them."""
        for direction, translator in self.models.translators.items():
            word = self.models.commonest_words[translator.source_lang]
            translator.search([word], self._search)
            with suppress(NmtError):
                self._drawing_tasks[direction]([(word, None), (word, word)])

    async def detect(self, request: protocol.DetectRequest) -> list[Detection]:
        """As in LibreTranslate, a list is judged as a whole."""
        texts = [request.q] if isinstance(request.q, str) else request.q
        checked_size(texts)
        return await asyncio.to_thread(self.models.detect, texts)

    async def translate(self, request: protocol.TranslateRequest) -> protocol.TranslateAnswer:
        texts = [request.q] if isinstance(request.q, str) else request.q
        if request.links and request.format == "html":
            raise NmtError("Links are for the format text. Leave out links or format.")
        if (texts, request.source, request.target) == WEBLATE_TEST:
            try:
                self.models.directions(request.source, request.target)
            except NmtError as error:
                warning = TextWarning(kind="direction", message=str(error))
                warnings = [warning] if isinstance(request.q, str) else [[warning]]
                return protocol.TranslateAnswer(translated_text=request.q, warnings=warnings)
        with self._characters.taken(checked_size(texts)):
            directions, detections = await self._directions_of(request, texts)
            numbers = defaultdict(list)
            for number, direction in enumerate(directions):
                numbers[direction].append(number)
            found = list(map(Translated, texts))  # a text that is in the target language stays
            for direction in numbers.keys() & self.models.translators.keys():
                job = self._job(direction, request, request.links)
                own = [texts[number] for number in numbers[direction]]
                results = await (
                    job.translate_html(own)
                    if request.format == "html"
                    else job.translate_texts(own, request.alternatives, request.links)
                )
                for number, result in zip(numbers[direction], results, strict=True):
                    found[number] = result

        def shaped(values: list[Any], is_wanted: object = True) -> Any:
            return (values[0] if isinstance(request.q, str) else values) if is_wanted else None

        return protocol.TranslateAnswer(
            translated_text=shaped([one.text for one in found]),
            alternatives=shaped([one.alternatives for one in found], request.alternatives),
            detected_language=shaped(detections, request.source.lower() == AUTO),
            warnings=shaped([one.warnings for one in found], any(one.warnings for one in found)),
            links=shaped([one.links for one in found], request.links),
        )

    async def translate_file(self, request: protocol.FileRequest) -> tuple[str, list[TextWarning]]:
        """Gives the token of the download."""
        if (size := request.file.size or 0) > limits.MOST_FILE_BYTES:
            raise limits.too_large("The file", limits.MOST_FILE_BYTES // 10**6, "MB")
        direction, *others = self.models.directions(request.source, request.target)
        self.downloads.require_room()
        with self._file_bytes.taken(size):
            upload = Upload.named(request.file.filename or "", await request.file.read())
            async with self._file_workers.lent(size) as run:
                if others:
                    sample = await run(
                        partial(OpenUploads.sample, upload=upload, directions=[direction, *others])
                    )
                    [direction], _ = await self._directions_of(request, [sample])
                if direction not in self.models.translators:
                    raise NmtError(
                        f"{upload.name} is in the target language already. Check source and target."
                    )
                [(data, warnings)] = await self._job(direction, request).translate_files([upload], run)
        return self.downloads.keep(upload.name_in(direction.target), data), warnings

    async def draw(self, request: protocol.DrawingRequest) -> PageData:
        # A translation may well be longer than its source.
        size = max(len(request.q), len(request.translation or "") // 2)
        if size > limits.MOST_DRAWN_CHARACTERS:
            raise NmtError(f"A text of over {limits.MOST_DRAWN_CHARACTERS:,} characters is not drawn.")
        [direction], _ = await self._directions_of(request, [request.q])
        if direction not in self._drawing_tasks:
            raise NmtError("The text is in the target language already, so there is nothing to draw.")
        pair = request.q, request.translation
        [drawing] = await self._batcher.run(self._drawing_tasks[direction], [pair], lambda _: size)
        return drawing

    async def _directions_of(
        self, request: Directed, texts: list[str]
    ) -> tuple[list[Direction], list[Detection]]:
        """For each text. There are detections only for `auto`."""
        directions = self.models.directions(request.source, request.target)
        if request.source.lower() != AUTO:
            return directions * len(texts), []
        chosen = await asyncio.to_thread(
            lambda: [self.models.choose(directions, TAG.sub(" ", text)) for text in texts]
        )
        return [direction for direction, _ in chosen], [detection for _, detection in chosen]

    def _job(self, direction: Direction, request: Directed, links: bool = False) -> Job:
        translator = self.models.translators[direction]
        text = translator.text
        if request.glossary:
            if len(request.glossary) > limits.MOST_TEXTS:
                raise limits.too_large("The glossary", limits.MOST_TEXTS, "terms")
            text = replace(text, glossary=Glossary(request.glossary.items()))
        if request.glossary and not translator.model.places_slots:
            raise NmtError("This model has no attention, which a glossary needs. Leave it out.")
        if links and not translator.model.has_attention:
            raise NmtError("This model has no attention of the kind that links need. Leave them out.")
        return Job(self._batcher, self._replicas, translator, self._search, text)


def checked_size(texts: list[str]) -> int:
    if len(texts) > limits.MOST_TEXTS:
        raise limits.too_large("The list", limits.MOST_TEXTS, "texts")
    if (size := sum(map(len, texts))) > limits.MOST_CHARACTERS:
        raise limits.too_large("The text", limits.MOST_CHARACTERS, "characters")
    return size
