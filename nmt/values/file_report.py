"""What came of translating a file or a folder."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class FileReport:
    """A unit is a paragraph, a message or a subtitle. Each warning and failure begins with its address."""

    translated: int = 0  # units
    kept: int = 0  # units that had a translation already, or must not get one
    flagged: int = 0  # translated units with a warning
    warnings: list[str] = field(default_factory=list, repr=False)
    written: list[Path] = field(default_factory=list, repr=False)
    left_out: list[Path] = field(default_factory=list, repr=False)  # of other kinds, or for other languages
    failures: list[str] = field(default_factory=list)  # one for each file of a folder that was not written
