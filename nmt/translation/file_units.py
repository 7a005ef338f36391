"""Between a document and a translator: which units it needs, and what it keeps of their translations."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nmt.formats.documents.document import Document, FindIdentical
from nmt.formats.documents.notes import notes_on
from nmt.formats.documents.passage import Passage
from nmt.text.unit import Unit
from nmt.values.translation import Translation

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
