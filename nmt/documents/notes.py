"""What a catalogue says of a translation that nmt wrote: to its reviewer, and to a later run."""

from collections.abc import Iterable
from zlib import crc32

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
    members = (member for passage in passages for member in passage.family())
    return min((list(member.notes) for member in members if member.notes), default=[])


def checksum(part: str, translation: str) -> str:
    """By this a later run knows that nobody has changed a form of a plural, or a segment of a unit."""
    return f"{crc32(f'{part} {translation}'.encode(errors='replace')):08x}"


def checksum_note(checksums: Iterable[str]) -> str:
    return " ".join(["checksum", *sorted(checksums)])


def checksums_in(notes: Iterable[str]) -> set[str]:
    return {one for note in notes for one in note.partition("checksum ")[2].split()}
