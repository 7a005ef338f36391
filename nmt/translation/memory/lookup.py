"""Choosing among what several memories hold for a text."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from nmt.base.messages import warn
from nmt.base.pieces import Span
from nmt.base.translation import NEARLY_IDENTICAL, Match
from nmt.corpora.readers.corpus import Corpus
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader
from nmt.text.segments import find_segments
from nmt.text.source import Segment
from nmt.text.unit import Kind, Unit
from nmt.translation.memory.fingerprints import Words, as_compared, key_of, prose_of, protected_in, replaced
from nmt.translation.memory.memory_index import MemoryIndex, Record

RIVALS = 30  # translations of one source that are weighed, in each memory
CANDIDATES = 20  # sentences that are compared word by word, in each memory
LEAST_LIKENESS = 0.3
MOST_NEAR = 5


class Reuse(NamedTuple):
    text: str
    match: Match


class Near(NamedTuple):
    record: Record
    words: list[int]
    likeness: float

    @property
    def match(self) -> Match:
        return Match(self.record.source, self.record.target, min(self.likeness, NEARLY_IDENTICAL))


class Memory:
    """A later corpus beats an earlier one."""

    def __init__(self, corpora: Sequence[Corpus], reader: Reader, options: TextOptions) -> None:
        self.names, self.reader, self.options = [corpus.location for corpus in corpora], reader, options
        self._indexes = [MemoryIndex.of(corpus, reader, options) for corpus in corpora]
        for name, index in zip(self.names, self._indexes, strict=True):
            if not len(index):
                warn(f"The memory {name} holds no confirmed translation yet.")

    def identical(self, source: str, context: str) -> Match | None:
        found = self._ranked([key_of(source), key_of(source, context)], context)
        same = (one for one in found if as_compared(one.source) == as_compared(source))
        return next((Match(one.source, one.target, 1.0) for one in same), None)

    def reuse(self, line: str, span: Span, segments: Sequence[Segment], context: str) -> Reuse | None:
        """A person's translation of that part of the line, or of a text that differs in protected text."""
        if match := self.identical(line[slice(*span)], context):
            return Reuse(match.target, match)
        new = [slot.output for _, slot in protected_in(segments)]
        if not new or any(slot.kind is Kind.TERM for segment in segments for slot in segment.slots):
            return None
        for record in self._ranked([key_of(prose_of(line, span, segments))], context)[:MOST_NEAR]:
            if text := exchanged(record, new, self.reader, self.options):
                return Reuse(text, Match(record.source, record.target, NEARLY_IDENTICAL))
        return None

    def says_the_same(self, record: Record, segment: Segment) -> bool:
        """Whether only case, tags, spaces or protected text differ, all of which translating puts back."""
        if record.read_source != segment.text:
            return False
        new = [slot.output for _, slot in protected_in([segment])]
        return not new or exchanged(record, new, self.reader, self.options) is not None

    def nearest(self, words: Words) -> list[Near]:
        """The best first. A sentence that a later memory corrects is left out."""
        scored = [
            (likeness, number, row, theirs)
            for number, index in enumerate(self._indexes)
            for row in index.rows_like(words.codes, CANDIDATES)
            if (likeness := Levenshtein.normalized_similarity(words.codes, theirs := index.words(row)))
            >= LEAST_LIKENESS
        ]
        found: list[Near] = []
        latest: dict[tuple[int, ...], int] = {}
        for likeness, number, row, theirs in sorted(scored, reverse=True):
            if latest.setdefault(tuple(theirs), number) == number and len(found) < MOST_NEAR:
                found.append(Near(self._indexes[number].record(row), theirs, likeness))
        return found

    def _ranked(self, keys: list[int], context: str) -> list[Record]:
        """The best first: by memory, context, a whole entry, the commonest wording, and the last."""
        rows = {
            (number, row): index.record(row)
            for number, index in enumerate(self._indexes)
            for key in keys
            for row in index.rows_with(key, RIVALS)
        }
        if context and any(one.context == context for one in rows.values()):  # the others mean another thing
            rows = {place: one for place, one in rows.items() if one.context in (context, "")}
        votes = Counter((number, one.read_target or one.target) for (number, _), one in rows.items())

        def rank(place: tuple[int, int]) -> tuple[int, ...]:
            (number, row), one = place, rows[place]
            is_entry = self._indexes[number].is_entry(row)
            return number, one.context == context, is_entry, votes[number, one.read_target or one.target], row

        return [rows[place] for place in sorted(rows, key=rank, reverse=True)]


# A remembered translation, with the protected text of a source that differs in nothing else.


def exchanged(record: Record, new: Sequence[str], reader: Reader, options: TextOptions) -> str | None:
    """None if it is not certain where each of the `new` texts goes."""
    ours = protected_in(find_segments(Unit(record.source), reader, options))
    old = [slot.output for _, slot in ours]
    changes = dict(zip(old, new, strict=False))
    if [changes.get(text) for text in old] != list(new):  # as where one text would become two
        return None
    theirs = protected_in(pair.target for pair in read_pair(record.source, record.target, reader, options))
    copies = [(span, slot.output) for span, slot in theirs]
    source_prose = replaced(record.source, [(span, " ") for span, _ in ours])
    target_prose = replaced(record.target, [(span, " ") for span, _ in copies])
    for text in (text for text in old if changes[text] != text):
        # The translator may have reworded it, or repeated it, and that would stay behind.
        is_copied = sum(copy == text for _, copy in copies) == old.count(text)
        if not is_copied or target_prose.count(text) > source_prose.count(text):
            return None
    changed = [(span, changes[text]) for span, text in copies if changes.get(text, text) != text]
    return replaced(record.target, changed)
