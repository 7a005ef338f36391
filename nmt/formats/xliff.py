"""XLIFF 1.2 (`trans-unit`) and XLIFF 2 (`segment`)."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from nmt.errors import NmtError
from nmt.formats.direction import Direction, direction_of
from nmt.formats.request import Pair, Request
from nmt.formats.xml_units import plain_text, read_units

UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
FINISHED_STATES = {"translated", "reviewed", "signed-off", "final"}
SUGGESTIONS = {"fuzzy-match", "mt-suggestion", "tm-suggestion"}


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    others: set[str] = set()
    matched = False
    for _, unit, inherited in read_units(path, "xliff", {"trans-unit", "segment"}, request.encoding):
        original = inherited.get("source-language") or inherited.get("srcLang")
        translation = inherited.get("target-language") or inherited.get("trgLang")
        direction = direction_of(original, translation, request.source_lang, request.target_lang)
        if direction is Direction.OTHER_LANGUAGES:
            others.add(f"{original or '?'} to {translation or '?'}")
            request.skipped["other languages"] += 1
            continue
        matched = True
        if reason := _reason_to_skip(unit, inherited):
            request.skipped[reason] += 1
            continue
        for source, target in _sentences(unit):
            if not source.strip() or not target.strip():
                request.skipped["untranslated"] += 1
            else:
                yield Pair(source, target) if direction is Direction.SAME else Pair(target, source)
    if others and not matched:
        raise NmtError(
            f"{path} translates {', '.join(sorted(others))}, not {request.source_lang} to "
            f"{request.target_lang}. Name its languages with -s and -t."
        )


def _reason_to_skip(unit: Element, inherited: dict[str, str]) -> str | None:
    if unit.get("translate", inherited.get("translate")) == "no":
        return "not for translation"
    target = unit.find("target")
    if target is None:
        return "untranslated"
    state = target.get("state") or unit.get("state", "")  # where versions 1.2 and 2 keep it
    if state in UNTRANSLATED_STATES or not plain_text(target).strip():
        return "untranslated"
    if state.startswith("needs-"):
        return "fuzzy"
    if target.get("state-qualifier") in SUGGESTIONS and state not in FINISHED_STATES:
        return "fuzzy"
    return None


def _sentences(unit: Element) -> list[Pair]:
    """The unit's text, cut into sentences where a version 1.2 tool has marked them on both sides."""
    sources, targets = (
        {mark.get("mid"): plain_text(mark) for mark in unit.iterfind(f"{side}//mrk[@mtype='seg']")}
        for side in ("seg-source", "target")
    )
    if sources and targets:
        return [Pair(source, targets.get(key, "")) for key, source in sources.items()]
    return [Pair(plain_text(unit.find("source")), plain_text(unit.find("target")))]
