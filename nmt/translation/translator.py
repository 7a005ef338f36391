"""Text in, translations out."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.backends.choice import Precision
from nmt.backends.decoding import Decoding
from nmt.base.results import FileReport, Inspection, PairScore
from nmt.base.translation import Translation
from nmt.base.workers import chunks_of
from nmt.search.search_options import SearchOptions
from nmt.store.ensembles import Folder, load_ensemble
from nmt.text.glossary import DirectionCheck, Glossary
from nmt.text.options import TextOptions
from nmt.text.unit import Unit
from nmt.translation.details import LineDetails
from nmt.translation.pipeline import Pipeline

if TYPE_CHECKING:
    from nmt.corpora.readers.corpus import Corpus
    from nmt.translation.file_jobs import Plan
    from nmt.translation.memory.lookup import Memory

Terms = str | os.PathLike[str] | Mapping[str, str]
Names = Collection[str]
Memories = str | os.PathLike[str] | Sequence["str | os.PathLike[str] | Corpus"]

CHUNK_LINES = 2048  # read ahead and sorted by length


class Translator:
    """A translation model, ready for work. Make one with `load`.

    Where a method takes `glossary`, `protect`, `unprotect` or `memory`, they replace those of `load` for
    that call.
    """

    def __init__(self, decoding: Decoding, text: TextOptions | None = None) -> None:
        self.decoding, self.model, self.text = decoding, decoding.model, text or TextOptions()
        self.source_lang, self.target_lang = self.model.source_lang, self.model.target_lang
        self.directions = self.model.directions
        self._pipeline = Pipeline(decoding)
        self.reader = self._pipeline.reader
        self.memory: Memory | None = None
        if self.text.glossary:
            self.model.require_attention()

    @classmethod
    def load(
        cls,
        folder: Folder | Sequence[Folder],
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
        glossary: Terms | None = None,
        split: bool = True,
        protect: Names = (),
        unprotect: Names = (),
        inflect: bool = False,
        memory: Memories | None = None,
    ) -> "Translator":
        """Open a model folder, or several as an ensemble. The arguments are the flags of `nmt translate`."""
        model = load_ensemble(folder, source_lang, target_lang)
        translator = cls(Decoding(model, device, threads, precision), TextOptions(split, inflect=inflect))
        translator.text = translator._text_with(glossary, protect, unprotect)
        return translator.remembering(memory)

    def remembering(self, memory: Memories | None) -> "Translator":
        """The same model with this memory in the place of its own. None changes nothing."""
        if memory is None:
            return self
        from nmt.corpora.readers.corpus import Corpus
        from nmt.translation.memory.lookup import Memory

        given = [memory] if isinstance(memory, str | os.PathLike) else memory
        corpora = [one if isinstance(one, Corpus) else Corpus(os.fspath(one)) for one in given]
        translator = copy(self)
        translator.memory = Memory(corpora, self.reader, self.text) if corpora else None
        return translator

    def translate(
        self,
        text: str,
        *,
        beam: int = 5,
        length_penalty: float | None = None,
        glossary: Terms | None = None,
        protect: Names | None = None,
        unprotect: Names | None = None,
        memory: Memories | None = None,
    ) -> Translation:
        """The best translation of a sentence or a paragraph."""
        options = self._text_with(glossary, protect, unprotect)
        return self.remembering(memory).search([text], SearchOptions(beam, 1, length_penalty), options)[0][0]

    def translate_all(
        self,
        lines: Iterable[str],
        *,
        beam: int = 5,
        length_penalty: float | None = None,
        glossary: Terms | None = None,
        protect: Names | None = None,
        unprotect: Names | None = None,
        memory: Memories | None = None,
    ) -> Iterator[Translation]:
        """One translation for each line, in order and in constant memory."""
        if isinstance(lines, str):
            raise TypeError("translate_all takes lines. For one text, call translate.")
        search, text = SearchOptions(beam, 1, length_penalty), self._text_with(glossary, protect, unprotect)
        chunks = self.remembering(memory).stream(chunks_of(lines, CHUNK_LINES), search, text)
        return (best for found in chunks for best, *_ in found)

    def translate_file(
        self,
        source: str | os.PathLike[str],
        output: str | os.PathLike[str],
        *,
        format: str | None = None,
        retranslate: bool = False,
        overwrite: bool = False,
        encoding: str | Sequence[str] | None = None,
        beam: int = 5,
        length_penalty: float | None = None,
        glossary: Terms | None = None,
        protect: Names | None = None,
        unprotect: Names | None = None,
        memory: Memories | None = None,
    ) -> FileReport:
        """Translate a file or a folder, and change only its text. The source's ending says the format."""
        from nmt.translation.file_jobs import plan_for

        search, text = SearchOptions(beam, 1, length_penalty), self._text_with(glossary, protect, unprotect)
        plan = plan_for(Path(source), Path(output), format, overwrite, retranslate, encoding)
        return self.remembering(memory).translate_planned(plan, search, text)

    def translate_planned(
        self, plan: "Plan", search: SearchOptions, text: TextOptions | None = None
    ) -> FileReport:
        from nmt.documents.known_formats import BILINGUAL  # lines need not wait for these
        from nmt.translation.file_translation import FileTranslation, Outcome, outcomes_of

        judge = self.judge if any(job.format_name in BILINGUAL for job in plan.jobs) else None

        def translate_units(units: Sequence[Unit]) -> Iterator[list[Outcome]]:
            chunks = self.stream(chunks_of(units, CHUNK_LINES), search, text)
            return (outcomes_of(found, judge) for found in chunks)

        find = self.memory.identical if self.memory else None
        return FileTranslation(plan, translate_units, find, self.source_lang, self.target_lang).run()

    def n_best(
        self,
        text: str,
        n: int,
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        glossary: Terms | None = None,
        protect: Names | None = None,
        unprotect: Names | None = None,
        memory: Memories | None = None,
    ) -> list[Translation]:
        """Up to `n` translations, best first."""
        options = self._text_with(glossary, protect, unprotect)
        return self.remembering(memory).search(
            [text], SearchOptions(beam or max(n, 5), n, length_penalty), options
        )[0]

    def inspect(
        self,
        source: str,
        target: str | None = None,
        *,
        beam: int = 5,
        length_penalty: float | None = None,
        glossary: Terms | None = None,
        protect: Names | None = None,
        unprotect: Names | None = None,
        memory: Memories | None = None,
    ) -> Inspection:
        """The attention for the given target, or else for what `translate` gives."""
        self.model.require_attention()
        options = self._text_with(glossary, protect, unprotect)
        if target is None:
            [[best]] = self.remembering(memory).search(
                [source], SearchOptions(beam, 1, length_penalty), options
            )
            if best.match or best.sentences:
                return best.details.inspection()
            target = best.text  # the source is copied as it stands
        from nmt.translation.inspection import inspect_given  # only a picture needs it

        return inspect_given(source, target, self.reader, options, self.decoding)

    def score(self, source: str, target: str) -> PairScore:
        """How probable the model finds `target` as the translation of `source`."""
        return next(self.score_all([(source, target)]))

    def score_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[PairScore]:
        """One score for each pair, in order. A pair that is too long for the model scores minus infinity."""
        from nmt.text.pairs import read_pair  # translating does without it

        encode = self.model.tokenizer.encode
        for chunk in chunks_of(pairs, CHUNK_LINES):
            read = [read_pair(*pair, self.reader, self.text) for pair in chunk]
            sources, targets = (encode([pair[side].text for own in read for pair in own]) for side in (0, 1))
            totals = (
                float(one.log_probabilities.sum()) if one else -math.inf
                for one in self.decoding.read(sources, targets)
            )
            lengths = map(len, targets)
            for own in read:
                yield PairScore(sum(islice(totals, len(own))), sum(islice(lengths, len(own))))

    def search(
        self, lines: Sequence[str | Unit], search: SearchOptions, text: TextOptions | None = None
    ) -> list[list[Translation]]:
        """The best translations of each line, best first."""
        if not self.memory:
            return self._pipeline.translate(lines, text or self.text, search)
        from nmt.translation.memory.recall import translate_with

        return translate_with(self.memory, self._pipeline, lines, text or self.text, search)

    def stream(
        self, chunks: Iterable[Sequence[str | Unit]], search: SearchOptions, text: TextOptions | None = None
    ) -> Iterator[list[list[Translation]]]:
        """`search` for each chunk of one long text."""
        direction = DirectionCheck((text or self.text).glossary)
        for lines in chunks:
            direction.read([line if isinstance(line, str) else line.text for line in lines])
            yield self.search(lines, search, text)
        direction.warn()

    def link(self, translations: Sequence[Translation]) -> None:
        """Work out the `alignment` of many translations at once, which is faster than one by one."""
        self.model.require_attention()
        lines = [one.details for one in translations if isinstance(one.details, LineDetails)]
        self._pipeline.linker.link([sentence for line in lines for sentence in line.runs])

    def judge(self, translations: Sequence[Translation]) -> None:
        """The same for their `confidence`."""
        from nmt.translation.confidence import weigh

        lines = [one.details for one in translations if isinstance(one.details, LineDetails)]
        weigh([sentence for line in lines for sentence in line.runs], self._pipeline.linker)

    def _text_with(
        self, glossary: Terms | None, protect: Names | None, unprotect: Names | None
    ) -> TextOptions:
        options = self.text
        if glossary is not None:
            self.model.require_attention()
            options = replace(options, glossary=self._glossary_of(glossary))
        if protect is not None:
            options = replace(options, protect=protect)
        return options if unprotect is None else replace(options, unprotect=unprotect)

    def _glossary_of(self, terms: Terms) -> Glossary:
        if isinstance(terms, Mapping):
            return Glossary(terms.items())
        from nmt.corpora.readers.glossary_file import read_glossary  # Babel takes a moment to import

        return read_glossary(Path(terms), self.source_lang, self.target_lang)
