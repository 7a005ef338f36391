"""XLIFF and PO files have a direction of their own, which need not be the one asked for."""

from enum import Enum, auto
from functools import lru_cache

from nmt.base.errors import NmtError
from nmt.text.languages import best_matches


class OtherLanguages(NmtError):
    """A whole file is for another pair of languages. In a folder, that is no mistake."""


class Direction(Enum):
    SAME = auto()
    REVERSED = auto()
    OTHER_LANGUAGES = auto()


@lru_cache(maxsize=1024)
def direction_of(original: str | None, translation: str | None, source: str, target: str) -> Direction:
    """Compare a file's languages with those asked for. One that the file leaves unsaid suits any."""
    if _suits(source, original) and _suits(target, translation):
        return Direction.SAME
    if _suits(target, original) and _suits(source, translation):
        return Direction.REVERSED
    return Direction.OTHER_LANGUAGES


def _suits(wanted: str, declared: str | None) -> bool:
    return not declared or bool(best_matches(wanted, [declared]))
