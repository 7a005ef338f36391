"""From lines or pairs to the entries that figures, reports and exports are made of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, tee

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
from nmt.text.tokenizer import normalize
from nmt.text.words import word_spans
from nmt.translation.inspection import inspect_given
from nmt.translation.translated_unit import TranslatedUnit, alignment_of
from nmt.translation.translator import Found, Translator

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
        units, ahead = tee(
            chain.from_iterable(self.translator.stream(chunks_of(lines, CHUNK), options, _linked))
        )
        # The aligner gets all lines as one stream, since its warnings count them.
        for number, (unit, alignment) in enumerate(zip(units, self._own_links(ahead), strict=True), start=1):
            yield self._of_unit(unit, alignment, number) if unit.source.strip() else None

    def of_pairs(
        self, pairs: Iterable[Pair], gold: GoldFile | None, own_pieces: Sequence[int] = ()
    ) -> Results:
        number = 0
        for number, (pair, alignment) in enumerate(self._with_links(pairs), start=1):
            reference = gold.links(number - 1, *self._word_counts(*pair)) if gold else None
            is_blank = not "".join(pair).strip()
            yield None if is_blank else self._of_pair(pair, alignment, reference, number, own_pieces)
        if gold:
            gold.check_used_up(number)

    def of_edit(self, pair: Pair, own: AnyEntry | NmtError | None) -> AnyEntry | NmtError | None:
        """An edit of the model's `own` translation. Its numbers differ only by what was changed."""
        if not isinstance(own, AttentionEntry):
            return next(self.of_pairs([pair], None))
        if normalize(pair[1]) == normalize(own.inspection.target.text):
            return own
        return next(self.of_pairs([pair], None, own.inspection.target.ids))

    def _of_unit(
        self, unit: TranslatedUnit, alignment: WordAlignment | None, number: int
    ) -> AttentionEntry | NmtError:
        try:
            entry = self._entry(self.translator.inspection(unit), alignment, None, number)
            if any(one.source.reused for one in unit.sentences):  # a person's, as a given translation is
                entry = self._whole_if_crossed(entry)
        except NmtError as error:
            return error
        confidence = self.translator.confidence(unit)
        return replace(entry, own_confidence=confidence, warnings=unit.warnings, match=unit.match)

    def _of_pair(
        self,
        pair: Pair,
        alignment: WordAlignment | None,
        gold: GoldLinks | None,
        number: int,
        own_pieces: Sequence[int],
    ) -> AttentionEntry | NmtError:
        try:
            entry = self._entry(self._inspect(pair, False, own_pieces), alignment, gold, number)
            return self._whole_if_crossed(entry, own_pieces)
        except NmtError as error:
            return error

    def _whole_if_crossed(self, entry: AttentionEntry, own_pieces: Sequence[int] = ()) -> AttentionEntry:
        """Sentences are paired by length. Links between two pairs show that the translator cut elsewhere."""
        pair, linked = (entry.inspection.source.text, entry.inspection.target.text), entry
        if entry.inspection.sentences and not entry.alignment:  # with or without links, the picture is one
            alignment = self._aligner.align(*pair, tokenized=self.tokenized)
            linked = self._entry(entry.inspection, alignment, entry.gold, entry.number)
        if not linked.links_cross_sentences:
            return entry
        return self._entry(self._inspect(pair, True, own_pieces), entry.alignment, entry.gold, entry.number)

    def _inspect(self, pair: Pair, whole: bool, own_pieces: Sequence[int]) -> Inspection:
        return inspect_given(*pair, self.translator.text, self.translator.decoding, whole, own_pieces)

    def _entry(
        self, inspection: Inspection, alignment: WordAlignment | None, gold: GoldLinks | None, number: int
    ) -> AttentionEntry:
        if alignment:  # the picture must have the words that the links count
            source = replace(inspection.source, words=alignment.source_spans)
            target = replace(inspection.target, words=alignment.target_spans)
            inspection = replace(inspection, source=source, target=target)
        return AttentionEntry(inspection, alignment, gold, self.tokenized, number)

    def _word_counts(self, source: str, target: str) -> list[int]:
        """Of the words that links count."""
        if not self.tokenized:
            source, target = (side.text for side in read_whole(source, target, self.translator.reader))
        return [len(word_spans(side, self.tokenized)) for side in (source, target)]

    def _own_links(self, translations: Iterable[TranslatedUnit]) -> Iterable[WordAlignment | None]:
        # A translation's own links know one direction, and take a term or a protected text for one word.
        if self.tokenized or self.reverse or not self.method:
            return (links for _, links in self._with_links((one.source, one.text) for one in translations))
        return map(alignment_of, translations)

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


def _linked(translator: Translator, found: Found) -> list[TranslatedUnit]:
    return translator.pipeline.linked([best for best, *_ in found])
