"""XLIFF 1.2 (`trans-unit`) and XLIFF 2 (`segment`)."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from nmt.formats.direction import Direction, OtherLanguages, direction_of
from nmt.formats.inline_codes import plain_text
from nmt.formats.request import Pair, Request
from nmt.formats.xml_units import read_units

UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
FINISHED_STATES = {"translated", "reviewed", "signed-off", "final"}
SUGGESTIONS = {"fuzzy-match", "mt-suggestion", "tm-suggestion"}
# Why to skip a segment with this `conf` in Trados Studio's files, or this `status` in memoQ's.
UNCONFIRMED = {
    "NotStarted": "untranslated",
    **dict.fromkeys(["Draft", "PreTranslated", "PartiallyEdited"], "fuzzy"),
    **dict.fromkeys(["MachineTranslated", "AssembledFromFragments"], "fuzzy"),
    **dict.fromkeys(["Rejected", "RejectedTranslation", "RejectedSignOff"], "rejected"),
}
TAGS = {"trans-unit", "segment", "originalData", "tag-defs"}


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    others: set[str] = set()
    matched = False
    originals: dict[str, str] = {}
    for _, unit, inherited in read_units(path, "xliff", TAGS, request.encoding):
        if unit.tag in ("originalData", "tag-defs"):  # the markup behind the codes, in version 2 and SDLXLIFF
            originals = {
                data.get("id", ""): plain_text(data.find("ph") if data.tag == "tag" else data)
                for data in unit
            }
            continue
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
        # Trados Studio gives each sentence a status, and escapes the space in the id of one that was split.
        statuses = {
            seg.get("id", "").replace(" ", "_x0020_"): seg.get("conf", "")
            for seg in unit.iterfind("seg-defs/seg")
        }
        for key, (source, target) in _sentences(unit, originals).items():
            if not source.strip() or not target.strip():
                request.skipped["untranslated"] += 1
            elif reason := UNCONFIRMED.get(statuses.get(key) or unit.get("status", "")):
                request.skipped[reason] += 1
            else:
                yield Pair(source, target) if direction is Direction.SAME else Pair(target, source)
    if others and not matched:
        raise OtherLanguages(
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
    if target.get("state-qualifier", "").startswith("rejected-"):
        return "rejected"
    if state.startswith("needs-"):
        return "fuzzy"
    if target.get("state-qualifier") in SUGGESTIONS and state not in FINISHED_STATES:
        return "fuzzy"
    return None


def _sentences(unit: Element, originals: dict[str, str]) -> dict[str, Pair]:
    """The unit's text by segment id, cut where a version 1.2 tool has marked sentences on both sides."""
    sources, targets = (
        {
            mark.get("mid", ""): plain_text(mark, originals)
            for mark in unit.iterfind(f"{side}//mrk[@mtype='seg']")
        }
        for side in ("seg-source", "target")
    )
    if sources and targets:
        return {key: Pair(source, targets.get(key, "")) for key, source in sources.items()}
    whole = Pair(plain_text(unit.find("source"), originals), plain_text(unit.find("target"), originals))
    return {next(iter(sources or targets), "1"): whole}
