"""What every reader is asked, and what it gives back."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from nmt.formats.encodings import Encodings


class Pair(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class Request:
    source_lang: str
    target_lang: str
    columns: tuple[str, str] | None = None
    encoding: Encodings = None
    # Readers count here what they pass over, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
