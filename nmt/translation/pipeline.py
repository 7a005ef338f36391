"""The way of a text: the one path that the commands, the server, validation and Python share."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH
from nmt.search.beam import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.text.options import TextOptions
from nmt.text.slots import has_every_slot
from nmt.text.source import Segment, plain_segment
from nmt.text.unit import Kind, Unit
from nmt.translation.sentence import Sentence, Source, constraints_of, decode, encode, with_links
from nmt.translation.translated_unit import TranslatedUnit, join

if TYPE_CHECKING:
    from nmt.alignment.aligner import Aligner
    from nmt.translation.memory.translation_memory import TranslationMemory

UNSEARCHED = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))


class Pipeline:
    def __init__(self, decoding: Decoding) -> None:
        self.decoding, self.model = decoding, decoding.model

    def translate(
        self,
        lines: Sequence[str | Unit],
        text: TextOptions,
        search: SearchOptions,
        memory: "TranslationMemory | None" = None,
    ) -> list[list[TranslatedUnit]]:
        """The best translations of each line, best first."""
        units = list(map(_checked, lines))
        work = partial(self._translate, text=text, search=search, memory=memory)
        return self.decoding.in_parts(work, units, [len(unit.text) for unit in units])

    def _translate(
        self, units: list[Unit], text: TextOptions, search: SearchOptions, memory: "TranslationMemory | None"
    ) -> list[list[TranslatedUnit]]:
        """Units, sentences, pieces, hypotheses, and back."""
        segments = [self._cut(unit, text) for unit in units]
        by_unit = [[encode(segment, self.model) for segment in own] for own in segments]
        if memory:
            by_unit = list(map(memory.recall, units, by_unit))
        sources = list(chain(*by_unit))
        hypotheses = self._search(sources, search)
        choices = [
            [decode(source, one, self.decoding) for one in own]
            for source, own in zip(sources, hypotheses, strict=True)
        ]
        remaining = iter(self._with_marks(choices))
        return [
            join(unit.text, list(islice(remaining, len(own))), self.model.target_lang)
            for unit, own in zip(units, by_unit, strict=True)
        ]

    def _cut(self, unit: Unit, options: TextOptions) -> list[Segment]:
        """The sentences of a line, without tags and with stand-ins for protected text."""
        if not unit.stretches and (segment := plain_segment(unit.text, self.model.reader, options)):
            return [segment]
        from nmt.text.segments import find_segments  # plain lines need not wait for its patterns

        return find_segments(unit, self.model.reader, options)

    def _search(self, sources: list[Source], options: SearchOptions) -> list[list[Hypothesis]]:
        """Steering is slow, so a model that was taught its stand-ins gets it only where it left one out."""
        tokenizer, found = self.model.tokenizer, self._remembered(sources)

        def run(numbers: list[int], is_steered: bool) -> None:
            for is_guided in False, True:  # apart, since a search with no guides is quicker
                if own := [n for n in numbers if bool(sources[n].guide) is is_guided]:
                    constraints = [constraints_of(sources[n], tokenizer) for n in own if is_steered]
                    guides = [guide for n in own if (guide := sources[n].guide)]
                    inputs = [sources[n].ids for n in own]
                    results = self.decoding.search_past_loops(inputs, options, constraints, guides)
                    found.update(zip(own, results, strict=True))

        def is_taught(n: int) -> bool:
            is_fixed = (slot.kind is Kind.TERM and not slot.may_inflect for slot in sources[n].segment.slots)
            return self.model.reader.is_taught and not any(is_fixed)

        def is_complete(n: int) -> bool:
            return has_every_slot(sources[n].segment, tokenizer.decode(found[n][0].pieces))

        waiting = [n for n in range(len(sources)) if n not in found]
        slotted = [n for n in waiting if sources[n].segment.slots and self.model.has_attention]
        untaught = {n for n in slotted if not is_taught(n)}
        run([n for n in waiting if n not in untaught], is_steered=False)
        run([n for n in slotted if n in untaught or not is_complete(n)], is_steered=True)
        return [found[number] for number in range(len(sources))]

    def _remembered(self, sources: list[Source]) -> dict[int, list[Hypothesis]]:
        """For the sources that need no search. Dictated pieces are read, since attention places the tags."""
        found = {n: [UNSEARCHED] for n, source in enumerate(sources) if source.reused}
        if dictated := {n: source.dictated for n, source in enumerate(sources) if source.dictated}:
            readings = self.decoding.read([sources[n].ids for n in dictated], list(dictated.values()))
            for (number, pieces), reading in zip(dictated.items(), readings, strict=True):
                if reading:
                    found[number] = [Hypothesis(pieces, 0.0, reading.attention)]
        return found

    def _with_marks(self, choices: list[list[Sentence]]) -> list[list[Sentence]]:
        """Tags and capitals go back along the links between words, so only then are those worked out."""
        marked = {n: own for n, own in enumerate(choices) if own[0].segment.needs_links}
        linked = iter(self._link(list(chain(*marked.values()))))
        return [list(islice(linked, len(own))) if n in marked else own for n, own in enumerate(choices)]

    def linked(self, translations: Sequence[TranslatedUnit]) -> list[TranslatedUnit]:
        """The same, with the words of all their sentences linked."""
        self.model.require_attention()
        new = iter(self._link([one for unit in translations for one in unit.sentences if not one.written]))
        return [
            unit._replace(sentences=[one if one.written else next(new) for one in unit.sentences])
            for unit in translations
        ]

    def _link(self, sentences: list[Sentence]) -> list[Sentence]:
        if not (sentences and self.model.has_attention):
            return [with_links(one, None, self.model) for one in sentences]
        # A person's text is not yet as the model reads it.
        pairs = [((one.segment.text, one.own_text), one.source.reused) for one in sentences]
        given = self._aligner.align_all(pair for pair, is_given in pairs if is_given)
        own = self._aligner.align_as_read(pair for pair, is_given in pairs if not is_given)
        return [with_links(one, next(given if one.source.reused else own), self.model) for one in sentences]

    @cached_property
    def _aligner(self) -> "Aligner":
        from nmt.alignment.aligner import Aligner  # plain text needs no links, and starts sooner

        return Aligner(self.decoding)


def _checked(line: str | Unit) -> Unit:
    # A file yields its lines with their endings.
    unit = Unit(line.removesuffix("\n").removesuffix("\r")) if isinstance(line, str) else line
    if len(unit.text) > MAX_LINE_LENGTH:
        raise NmtError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. Break it up.")
    return unit
