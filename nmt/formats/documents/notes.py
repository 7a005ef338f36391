"""What a bilingual file tells its reviewer about a translation."""

import json

from nmt.formats.documents.passage import UNPRINTABLE, Passage
from nmt.values.translation import Match

AUTHOR = "nmt"


def notes_on(confidence: float, match: Match | None) -> list[str]:
    """Each is one line, whatever the memory holds."""
    notes = [f"confidence {confidence:.2f}"]
    if match:
        source, target = (json.dumps(text, ensure_ascii=False) for text in (match.source, match.target))
        percent = int(round(100 * match.likeness, 2))  # downwards, since 100 says identical
        notes.append(UNPRINTABLE.sub(" ", f"match {percent}%: {source} = {target}"))
    return notes


def notes_of(passages: list[Passage]) -> list[str]:
    """With those of the passages inside them, such as the branches of a plural."""
    return list(dict.fromkeys(note for one in passages for member in one.family() for note in member.notes))
