"""The way of a text with a memory: each sentence is reused, guided by its near matches, or left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nmt.base.translation import Match, Translation
from nmt.search.guided import Guide
from nmt.search.history import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.text.options import TextOptions
from nmt.text.source import Segment
from nmt.text.unit import Unit
from nmt.translation.details import LineDetails
from nmt.translation.memory.fingerprints import words_of
from nmt.translation.memory.guides import guide_for
from nmt.translation.memory.lookup import Memory, Reuse
from nmt.translation.memory.reused_details import ReusedDetails
from nmt.translation.pipeline import Pipeline, checked
from nmt.translation.reordering import with_placeholders_in_order
from nmt.translation.sentence import Sentence, Source, decode, encode

WORTH_SHOWING = 0.5  # a match that is less alike still guides a little, but would not help a reviewer
UNSEARCHED = Hypothesis([], 0.0, np.zeros((0, 0), np.float32), log_probability=0.0)


def translate_with(
    memory: Memory, pipeline: Pipeline, lines: Sequence[str | Unit], text: TextOptions, search: SearchOptions
) -> list[list[Translation]]:
    """As `Pipeline.translate`."""
    units = list(map(checked, lines))
    parts = [_reused_parts(unit, pipeline.cut(unit, text), memory) for unit in units]
    new = [encode(part, pipeline.model) for own in parts for part in own if isinstance(part, Segment)]
    written = iter(_written(new, memory, pipeline, text, search))
    results = []
    for unit, own in zip(units, parts, strict=True):
        choices = [[part] if isinstance(part, Sentence) else next(written) for part in own]
        found = pipeline.join(unit.text, choices)
        results.append([with_placeholders_in_order(_with_match(one, text)) for one in found])
    return results


def _reused_parts(unit: Unit, segments: list[Segment], memory: Memory) -> Sequence[Sentence | Segment]:
    """A finished sentence for what the memory has, which may be the whole unit."""
    line = unit.text
    start = len(line) - len(line.lstrip())
    whole = start, start + len(line.strip())
    if found := memory.reuse(line, whole, segments, unit.context):
        return [_as_sentence(found, Segment(whole, line.strip()), line)]
    return [
        _as_sentence(found, segment, line)
        if segment.span != whole and (found := memory.reuse(line, segment.span, [segment], unit.context))
        else segment
        for segment in segments
    ]


def _as_sentence(found: Reuse, segment: Segment, line: str) -> Sentence:
    text = found.text if "\n" in line else " ".join(found.text.splitlines())  # one line answers one line
    return Sentence(segment, [], UNSEARCHED, text, text, [], match=found.match, is_reused=True)


def _written(
    sources: list[Source], memory: Memory, pipeline: Pipeline, text: TextOptions, search: SearchOptions
) -> list[list[Sentence]]:
    decoding, tokenizer = pipeline.decoding, pipeline.model.tokenizer
    matches, guides, dictated = dict[int, Match](), dict[int, Guide](), dict[int, list[int]]()
    for number, source in enumerate(sources):
        words = words_of(source.segment)
        if not (near := memory.nearest(words)):
            continue
        best = near[0].record
        if near[0].likeness >= WORTH_SHOWING:
            matches[number] = near[0].match
        if memory.says_the_same(best, source.segment):
            [dictated[number]] = tokenizer.encode([best.read_target])
        elif pipeline.model.has_attention:
            guides[number] = guide_for(source, words, near, tokenizer)

    readings = decoding.read([sources[number].ids for number in dictated], list(dictated.values()))
    found = {
        number: [Hypothesis(pieces, 0.0, reading.attention, log_probability=0.0)]
        for (number, pieces), reading in zip(dictated.items(), readings, strict=True)
        if reading
    }
    free = [number for number in range(len(sources)) if number not in found and number not in guides]
    for numbers, own in (free, []), (list(guides), list(guides.values())):
        searched = pipeline.search([sources[number] for number in numbers], search, text.inflect, own)
        found.update(zip(numbers, searched, strict=True))
    choices = [
        [replace(decode(source, one, decoding, text.inflect), match=matches.get(n)) for one in found[n]]
        for n, source in enumerate(sources)
    ]
    pipeline.linker.link([one for own in choices for one in own if one.segment.needs_links])
    return choices


def _with_match(translation: Translation, text: TextOptions) -> Translation:
    """A line's match is those of its sentences in a row. One that has none counts as not alike at all."""
    line = translation.details
    assert isinstance(line, LineDetails)
    if not (matches := [one.match for one in line.runs if one.match]):
        return translation
    likeness = np.average(
        [one.match.likeness if one.match else 0 for one in line.runs], weights=[one.size for one in line.runs]
    )
    match = Match(
        " ".join(one.source for one in matches),
        " ".join(one.target for one in matches),
        round(float(likeness), 4),
    )
    details = ReusedDetails(line, text) if any(one.is_reused for one in line.runs) else line
    return replace(translation, match=match, details=details)
