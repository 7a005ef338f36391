"""The way of a file: its passages are translated with those of other files, and spliced back into it."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nmt.base.encodings import STANDARD_INPUT, Encodings
from nmt.base.errors import NmtError, OtherLanguages
from nmt.base.files import text_output
from nmt.base.lines import read_blocks
from nmt.base.messages import progress, warn
from nmt.base.results import FileReport
from nmt.base.translation import Translation
from nmt.documents.document import MAX_FILE_SIZE, Document, FindIdentical, Original
from nmt.documents.known_formats import BILINGUAL, read_document
from nmt.documents.notes import notes_on
from nmt.documents.passage import Passage
from nmt.text.unit import Unit
from nmt.translation.file_jobs import FileJob, Plan

# Between a document and a translator: which units it needs, and what it keeps of their translations.

Judge = Callable[[Sequence[Translation]], None]  # works out their confidences


class Outcome(NamedTuple):
    """All that is kept of a translation, whose attention is large."""

    text: str
    warnings: list[str]
    notes: list[str]

    def give_to(self, passage: Passage) -> None:
        passage.notes = self.notes
        passage.accept(self.text, self.warnings)


def units_of(document: Document, find_identical: FindIdentical | None) -> list[tuple[Passage, Unit]]:
    """The passages that are left to translate, once a memory has given the document what it has."""
    if find_identical:
        document.remember(find_identical)
    passages = [member for one in document.passages if not one.is_remembered for member in one.family()]
    # Only to a memory are equal texts in two contexts different.
    return [(one, one.unit._replace(context=one.context) if find_identical else one.unit) for one in passages]


def outcomes_of(translations: Sequence[Translation], judge: Judge | None) -> list[Outcome]:
    """Without a `judge`, there are no notes."""
    if judge:
        judge(translations)
    return [
        Outcome(
            one.text,
            [flag.message for flag in one.warnings],
            notes_on(one.confidence, one.match) if judge else [],
        )
        for one in translations
    ]


def warnings_on(passage: Passage) -> list[str]:
    """Each begins with the passage's address."""
    problems = dict.fromkeys(problem for member in passage.family() for problem in member.problems)
    return [f"{passage.address}: {problem}." for problem in problems]


# Gives the translations of the units in their order, a chunk at a time.
TranslateUnits = Callable[[Sequence[Unit]], Iterable[Sequence[Translation]]]

BYTES_AT_ONCE = 30_000_000  # of the files that are open together


@dataclass
class FileTranslation:
    """One run over a file or a folder."""

    translate_units: TranslateUnits
    source_lang: str
    target_lang: str
    retranslate: bool = False
    encodings: Encodings = None
    judge: Judge | None = None  # without it, there are no notes
    find_identical: FindIdentical | None = None  # in a memory
    report: FileReport = field(default_factory=FileReport, init=False)
    _outcomes: dict[Unit, Outcome] = field(default_factory=dict, init=False)
    _for_other_languages: list[OtherLanguages] = field(default_factory=list, init=False)

    def run(self, plan: Plan) -> FileReport:
        self.report.left_out += plan.left_out
        waiting: dict[FileJob, Document] = {}
        size = 0
        for job in plan.jobs:
            with self._noting_failure(job, plan):
                waiting[job] = self._read(job)
                size += len(waiting[job].original.data)
            if size >= BYTES_AT_ONCE or job is plan.jobs[-1]:
                for ready, document in zip(waiting, self.translated(list(waiting.values())), strict=True):
                    with self._noting_failure(ready, plan):
                        self._write(ready, document)
                waiting, size = {}, 0
        if others := self._for_other_languages:
            if len(others) == len(plan.jobs):
                raise others[0]
            # One is named, because a header may be wrong.
            warn(f"Left out {len(others):,} for other languages. The first: {others[0]}")
        return self.report

    def translated(self, documents: Sequence[Document]) -> Iterator[Document]:
        """Each document, as soon as its passages have their translations. Equal units are translated once."""
        wanted = [units_of(document, self.find_identical) for document in documents]
        units = dict.fromkeys(unit for own in wanted for _, unit in own)
        new = [unit for unit in units if unit not in self._outcomes]
        with progress("Translating", "units", len(new)) as advance:
            waiting, chunks = iter(new), iter(self.translate_units(new))
            for document, own in zip(documents, wanted, strict=True):
                for passage, unit in own:
                    if unit not in self._outcomes:
                        outcomes = outcomes_of(next(chunks), self.judge)
                        self._outcomes.update(zip(islice(waiting, len(outcomes)), outcomes, strict=True))
                        advance(len(outcomes))
                    self._outcomes[unit].give_to(passage)
                yield document
            next(chunks, None)  # the translator may have a last word, about the glossary

    @contextmanager
    def _noting_failure(self, job: FileJob, plan: Plan) -> Iterator[None]:
        try:
            yield
        except NmtError as error:
            if not plan.is_folder:
                raise
            if isinstance(error, OtherLanguages):
                self.report.left_out.append(job.source)
                self._for_other_languages.append(error.with_traceback(None))
            else:
                self.report.failures.append(str(error))
                warn(f"nmt: {error}")

    def _read(self, job: FileJob) -> Document:
        original = Original(
            job.source,
            _bytes_of(job.source),
            self.source_lang,
            self.target_lang,
            self.retranslate,
            self.encodings,
            job.output,
        )
        document = read_document(original, job.format_name)
        if job.format_name in BILINGUAL and job.output.is_file():
            _refuse_to_lose_translations(document, job.output, job.format_name)
        return document

    def _write(self, job: FileJob, document: Document) -> None:
        data = document.to_bytes()
        with text_output(job.output) as output:
            output.buffer.write(data)
        report = self.report
        report.written.append(job.output)
        report.translated += len(document.passages)
        report.kept += document.kept
        for warning in document.warnings:
            warn(warning)
        for warnings in filter(None, map(warnings_on, document.passages)):
            report.flagged += 1
            report.warnings += warnings
            for warning in warnings:
                warn(warning)


def _bytes_of(path: Path) -> bytes:
    """Reading stops just past the limit on size."""
    data = bytearray()
    for block in read_blocks(sys.stdin.buffer if path == STANDARD_INPUT else path):
        data += block
        if len(data) > MAX_FILE_SIZE:
            break
    return bytes(data)


def _refuse_to_lose_translations(document: Document, output: Path, format_name: str) -> None:
    """A person may have gone through an earlier run's output since."""
    data = _bytes_of(output)
    try:
        earlier = read_document(replace(document.original, path=output, data=data), format_name)
        if not (lost := earlier.confirmed - document.confirmed):
            return
        reason = f"has {len(lost):,} confirmed by a person that {document.original.path} lacks"
    except OtherLanguages:
        reason = "is for other languages"
    except NmtError as error:
        if not re.search(rb"msgstr|target>", data):
            return
        reason = f"cannot be read ({error})"
    raise NmtError(
        f"{output} is not replaced, since translations would be lost: it {reason}. "
        "Translate that file itself, or name another output."
    )
