"""What a catalogue says of a translation that nmt wrote: to its reviewer, and to a later run."""

from nmt.base.translation import Match
from nmt.documents.passage import Passage

AUTHOR = "nmt"


def notes_on(confidence: float, match: Match | None) -> list[str]:
    """A match's text is left out, since the memory may be another client's."""
    notes = [f"confidence {confidence:.2f}"]
    if match:
        notes.append(f"match {int(round(100 * match.likeness, 2))}%")  # downwards, since 100 says identical
    return notes


def notes_of(passages: list[Passage]) -> list[str]:
    """Those of the least sure part of an entry, such as one form of a plural."""
    return list(
        min((member.notes for one in passages for member in one.family() if member.notes), default=[])
    )
