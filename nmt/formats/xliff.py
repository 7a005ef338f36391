"""The pairs of an XLIFF file."""

from collections.abc import Iterator
from pathlib import Path

from nmt.formats.direction import Direction, OtherLanguages, direction_of
from nmt.formats.inline_codes import plain_text
from nmt.formats.request import Pair, Request, in_context
from nmt.formats.xliff_parser import TAGS, xliff_units
from nmt.formats.xml_units import read_units


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    others: set[str] = set()
    matched = False
    for unit in xliff_units(read_units(path, "xliff", TAGS, request.encoding)):
        direction = direction_of(unit.source_lang, unit.target_lang, request.source_lang, request.target_lang)
        if direction is Direction.OTHER_LANGUAGES:
            others.add(f"{unit.source_lang or '?'} to {unit.target_lang or '?'}")
            request.skipped["other languages"] += 1
            continue
        matched = True
        if reason := unit.doubt() if unit.is_for_translation else "not for translation":
            request.skipped[reason] += 1
            continue
        for segment in unit.segments():
            source, target = (plain_text(side, unit.originals) for side in (segment.source, segment.target))
            if not source.strip() or not target.strip():
                request.skipped["untranslated"] += 1
            elif reason := unit.doubt_about(segment):
                request.skipped[reason] += 1
            else:
                pair = Pair(source, target) if direction is Direction.SAME else Pair(target, source)
                request.on_line(unit.line)
                yield in_context(pair, unit.context)
    if others and not matched:
        raise OtherLanguages(
            f"{path} translates {', '.join(sorted(others))}, not {request.source_lang} to "
            f"{request.target_lang}. Name its languages with -s and -t."
        )
