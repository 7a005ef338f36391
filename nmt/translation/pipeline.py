"""The way of a text: the one path that the command line, `evaluate` and Python share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH
from nmt.base.translation import Translation
from nmt.search.constraints import Constraint
from nmt.search.history import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.text.options import TextOptions
from nmt.text.punctuation import gap_between
from nmt.text.slots import has_every_slot
from nmt.text.source import Segment, Slot, plain_segment
from nmt.text.unit import Kind, Unit
from nmt.translation.details import LineDetails
from nmt.translation.linker import Linker
from nmt.translation.reordering import with_placeholders_in_order
from nmt.translation.sentence import Sentence, Source, constraints_of, decode, encode

if TYPE_CHECKING:
    from nmt.search.guided import Guide


class Pipeline:
    def __init__(self, decoding: Decoding) -> None:
        model = decoding.model
        self.decoding, self.model, self.linker = decoding, model, Linker(decoding)
        self.reader = self.linker.reader

    def translate(
        self, lines: Sequence[str | Unit], text: TextOptions, search: SearchOptions
    ) -> list[list[Translation]]:
        """The best translations of each line, best first."""
        units = list(map(checked, lines))
        work = partial(self._translate, text=text, search=search)
        return self.decoding.in_parts(work, units, [len(unit.text) for unit in units])

    def _translate(
        self, units: list[Unit], text: TextOptions, search: SearchOptions
    ) -> list[list[Translation]]:
        segments = [self.cut(unit, text) for unit in units]
        sources = [encode(segment, self.model) for own in segments for segment in own]
        found = self.search(sources, search, text.inflect)
        choices = [
            [decode(source, one, self.decoding, text.inflect) for one in own]
            for source, own in zip(sources, found, strict=True)
        ]
        self.linker.link([one for own in choices for one in own if one.segment.needs_links])
        remaining = iter(choices)
        return [
            list(map(with_placeholders_in_order, self.join(unit.text, list(islice(remaining, len(own))))))
            for unit, own in zip(units, segments, strict=True)
        ]

    def cut(self, unit: Unit, options: TextOptions) -> list[Segment]:
        """The sentences of a line, without tags and with stand-ins for protected text."""
        if not unit.stretches and (segment := plain_segment(unit.text, self.reader, options)):
            return [segment]
        from nmt.text.segments import find_segments  # plain lines need not wait for its patterns

        return find_segments(unit, self.reader, options)

    def search(
        self, sources: list[Source], options: SearchOptions, inflect: bool, guides: Sequence["Guide"] = ()
    ) -> list[list[Hypothesis]]:
        """Steering is slow, so a model that was taught its stand-ins gets it only where it left one out."""
        tokenizer, found = self.model.tokenizer, dict[int, list[Hypothesis]]()
        slotted = [n for n, source in enumerate(sources) if source.segment.slots and self.model.has_attention]

        def is_taught(slot: Slot) -> bool:
            return tokenizer.conventions is not None and (inflect or slot.kind is not Kind.TERM)

        def run(numbers: list[int], constraints: Sequence[list[Constraint]] = ()) -> None:
            inputs, own = [sources[n].ids for n in numbers], [guides[n] for n in numbers if guides]
            results = self.decoding.search_past_loops(inputs, options, constraints, own)
            found.update(zip(numbers, results, strict=True))

        untaught = {n for n in slotted if not all(map(is_taught, sources[n].segment.slots))}
        run([n for n in range(len(sources)) if n not in untaught])
        steered = [
            n
            for n in slotted
            if n in untaught
            or not has_every_slot(sources[n].segment, tokenizer.decode(found[n][0].pieces), inflect)
        ]
        if steered:
            run(steered, [constraints_of(sources[n], tokenizer) for n in steered])
        return [found[number] for number in range(len(sources))]

    def join(self, line: str, choices: list[list[Sentence]]) -> list[Translation]:
        """The nth translation of a line is made of the nth of each sentence, and of what stood between."""
        translations = []
        for rank in range(max(map(len, choices), default=1)):
            text, placed, score = "", list[Sentence](), 0.0
            start = end = 0
            for sentence in (own[min(rank, len(own) - 1)] for own in choices):
                gap = line[end : sentence.segment.span[0]]
                text += (
                    gap_between(gap, line[start:end], placed[-1].text, self.model.target_lang)
                    if placed
                    else gap
                )
                placed.append(replace(sentence, offset=len(text)) if text else sentence)
                text, (start, end) = text + sentence.text, sentence.segment.span
                score += sentence.hypothesis.score / len(choices)
            text += line[end:]
            flags = list(dict.fromkeys(flag for sentence in placed for flag in sentence.flags))
            translations.append(
                Translation(line, text, score, flags, LineDetails(line, text, placed, self.linker))
            )
        return translations


def checked(line: str | Unit) -> Unit:
    # A file yields its lines with their endings.
    unit = Unit(line.removesuffix("\n").removesuffix("\r")) if isinstance(line, str) else line
    if len(unit.text) > MAX_LINE_LENGTH:
        raise NmtError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. Break it up.")
    return unit
