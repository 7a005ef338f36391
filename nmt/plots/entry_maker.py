"""From lines or pairs to the entries that figures, reports and exports are made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import count

from nmt.alignment.aligner import Aligner
from nmt.alignment.gold import GoldFile
from nmt.alignment.symmetrize import choose_all_links
from nmt.alignment.word_model.bulk_links import link_pairs
from nmt.alignment.word_model.hmm import WordHmm
from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.links import GoldLinks, Method, WordAlignment
from nmt.base.results import Inspection
from nmt.base.workers import chunks_of
from nmt.plots.entry import AnyEntry, AttentionEntry, LinkEntry
from nmt.search.search_options import SearchOptions
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.store.folder import StoredModel
from nmt.text.pairs import read_whole
from nmt.text.words import word_spans
from nmt.translation.translated_unit import TranslatedUnit
from nmt.translation.translator import Translator

CHUNK = 256  # lines that are translated and linked together

Pair = tuple[str, str]
# One for each input: its entry, the reason why it has none, or None if it is blank.
Results = Iterator[AnyEntry | NmtError | None]


class EntryMaker:
    def __init__(
        self,
        translator: Translator,
        method: Method | None = "mean",
        reverse: StoredModel | None = None,
        tokenized: bool = False,
    ) -> None:
        """With no `method`, the entries have no links."""
        self.translator, self.method, self.reverse, self.tokenized = translator, method, reverse, tokenized

    def of_lines(self, lines: Iterable[str], options: SearchOptions) -> Results:
        """The model's own translations, as `nmt translate` gives them."""
        translator, numbers = self.translator, count(1)
        for found in translator.stream(chunks_of(lines, CHUNK), options):
            units = translator.pipeline.linked([best for best, *_ in found])
            for unit, alignment, number in zip(units, self._own_links(units), numbers, strict=False):
                inspect, confidence = partial(translator.inspection, unit), translator.confidence(unit)
                is_blank = not unit.source.strip()
                yield None if is_blank else self._entry(inspect, alignment, None, number, confidence)

    def of_pairs(self, pairs: Iterable[Pair], gold: GoldFile | None) -> Results:
        number = 0
        for number, (pair, alignment) in enumerate(self._with_links(pairs), start=1):
            reference = gold.links(number - 1, *self._word_counts(*pair)) if gold else None
            inspect = partial(self.translator.inspect, *pair)
            yield self._entry(inspect, alignment, reference, number) if "".join(pair).strip() else None
        if gold:
            gold.check_used_up(number)

    def _entry(
        self,
        inspect: Callable[[], Inspection],
        alignment: WordAlignment | None,
        gold: GoldLinks | None,
        number: int,
        confidence: float | None = None,
    ) -> AttentionEntry | NmtError:
        try:
            inspection = inspect()
        except NmtError as error:
            return error
        if alignment:  # the picture must have the words that the links count
            source = replace(inspection.source, words=alignment.source_spans)
            target = replace(inspection.target, words=alignment.target_spans)
            inspection = replace(inspection, source=source, target=target)
        return AttentionEntry(inspection, alignment, gold, self.tokenized, number, confidence)

    def _word_counts(self, source: str, target: str) -> list[int]:
        """Of the words that links count."""
        if not self.tokenized:
            source, target = (side.text for side in read_whole(source, target, self.translator.reader))
        return [len(word_spans(side, self.tokenized)) for side in (source, target)]

    def _own_links(self, translations: list[TranslatedUnit]) -> Iterable[WordAlignment | None]:
        # A translation's own links know one direction, and take a term or a protected text for one word.
        if self.tokenized or self.reverse or not self.method:
            return [links for _, links in self._with_links((one.source, one.text) for one in translations)]
        return self.translator.alignments(translations)

    def _with_links(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, WordAlignment | None]]:
        if not self.method:
            return ((pair, None) for pair in pairs)
        alignments = self._aligner.align_all(pairs, tokenized=self.tokenized, method=self.method)
        return (((one.source, one.target), one) for one in alignments)

    @cached_property
    def _aligner(self) -> Aligner:
        forward, reverse = self.translator.decoding, self.reverse
        return Aligner(forward, Decoding(reverse, forward.device, forward.threads) if reverse else None)


def link_entries(
    hmm: WordHmm, pairs: Iterable[Pair], tokenized: bool, method: Method, gold: GoldFile | None
) -> Results:
    """The same from a word model."""
    number = 0
    for chunk in chunks_of(pairs, CHUNK):
        linked = link_pairs(hmm, chunk, tokenized=tokenized)
        found = zip(
            linked.source.as_lists(), linked.target.as_lists(), choose_all_links(linked, method), strict=True
        )
        for n, (source_words, target_words, links) in enumerate(found):
            number += 1
            reference = gold.links(number - 1, len(source_words), len(target_words)) if gold else None
            if linked.cells[n] < linked.cells[n + 1]:
                forward, backward = linked.matrices(n)
                alignment = WordAlignment(*chunk[n], source_words, target_words, links)
                yield LinkEntry(alignment, ((forward + backward) / 2).clip(max=1).T, reference, number)
            elif linked.too_long[n]:
                yield NmtError(f"A side has over {LONGEST_SENTENCE} words. Split it into sentences.")
            else:
                yield NmtError("A side has no words.") if source_words or target_words else None
    if gold:
        gold.check_used_up(number)
