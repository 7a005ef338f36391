"""From lines or pairs to the entries that figures, reports and exports are made of."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, repeat
from typing import TYPE_CHECKING

from nmt.alignment.gold import GoldFile
from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.links import Method, WordAlignment
from nmt.base.results import Inspection
from nmt.base.workers import chunks_of
from nmt.plots.entry import Entry
from nmt.search.search_options import SearchOptions
from nmt.store.folder import StoredModel
from nmt.text.pairs import read_whole
from nmt.text.words import word_spans
from nmt.translation.translated_unit import TranslatedUnit
from nmt.translation.translator import Translator

if TYPE_CHECKING:
    from nmt.alignment.aligner import Aligner

CHUNK = 256  # lines that are translated and linked together

# One for each input: its entry, the reason why it has none, or None if it is blank.
Results = Iterator[Entry | NmtError | None]


@dataclass(frozen=True)
class Linking:
    reverse: StoredModel | None
    method: Method


class EntryMaker:
    def __init__(self, translator: Translator, linking: Linking | None, tokenized: bool) -> None:
        """Without `linking`, the entries have no links and do not pay for them."""
        self.translator, self.linking, self.tokenized = translator, linking, tokenized

    def of_lines(self, lines: Iterable[str], options: SearchOptions) -> Results:
        """The model's own translations, as `nmt translate` gives them."""
        numbers = count(1)
        for found in self.translator.stream(chunks_of(lines, CHUNK), options):
            translations = self.translator.pipeline.linked([best for best, *_ in found])
            for translation, alignment in zip(translations, self._own_links(translations), strict=False):
                number = next(numbers)
                if not translation.source.strip():
                    yield None
                    continue
                try:
                    inspection = self.translator.inspection(translation)
                except NmtError as error:
                    yield error
                    continue
                inspection = _with_words_of(alignment, inspection)
                confidence = self.translator.confidence(translation)
                yield Entry(inspection, alignment, None, self.tokenized, number, confidence)

    def of_pairs(self, pairs: Iterable[tuple[str, str]], gold: GoldFile | None) -> Results:
        number = 0
        for chunk in chunks_of(pairs, CHUNK):
            for (source, target), alignment in zip(chunk, self._links(chunk), strict=False):
                number += 1
                reference = gold.links(number - 1, *self._word_counts(source, target)) if gold else None
                if not (source.strip() or target.strip()):
                    yield None
                    continue
                try:
                    inspection = self.translator.inspect(source, target)
                except NmtError as error:
                    yield error
                    continue
                yield Entry(
                    _with_words_of(alignment, inspection), alignment, reference, self.tokenized, number
                )
        if gold:
            gold.check_used_up(number)

    def _word_counts(self, source: str, target: str) -> list[int]:
        """Of the words that links count."""
        if not self.tokenized:
            source, target = (side.text for side in read_whole(source, target, self.translator.reader))
        return [len(word_spans(side, self.tokenized)) for side in (source, target)]

    def _own_links(self, translations: list[TranslatedUnit]) -> Iterable[WordAlignment | None]:
        # A translation's own links know one direction, and take a term or a protected text for one word.
        if self.tokenized or not self.linking or self.linking.reverse:
            return self._links([(one.source, one.text) for one in translations])
        return self.translator.alignments(translations)

    def _links(self, pairs: list[tuple[str, str]]) -> Iterable[WordAlignment | None]:
        if not self.linking:
            return repeat(None)
        return self._aligner.align_all(pairs, tokenized=self.tokenized, method=self.linking.method)

    @cached_property
    def _aligner(self) -> "Aligner":
        from nmt.alignment.aligner import Aligner

        assert self.linking
        forward, reverse = self.translator.decoding, self.linking.reverse
        return Aligner(forward, Decoding(reverse, forward.device, forward.threads) if reverse else None)


def _with_words_of(alignment: WordAlignment | None, inspection: Inspection) -> Inspection:
    """A picture with links must have the words that the links count."""
    if alignment is None:
        return inspection
    source = replace(inspection.source, words=alignment.source_spans)
    return replace(inspection, source=source, target=replace(inspection.target, words=alignment.target_spans))
