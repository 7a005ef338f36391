"""What a user can choose about the handling of text."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nmt.base.errors import NmtError

if TYPE_CHECKING:  # --help lists the classes, and need not wait for NumPy
    from nmt.text.glossary import Glossary

CLASSES = (
    "tags",
    "code",
    "urls",
    "emails",
    "placeholders",
    "identifiers",
    "names",
    "numbers",
    "emoji",
    "unknown",
)


@dataclass(frozen=True)
class TextOptions:
    split: bool = True  # into sentences
    glossary: "Glossary | None" = None
    protect: Collection[str] = ()  # regular expressions
    unprotect: Collection[str] = ()  # from CLASSES
    inflect: bool = False  # a glossary's term may take another ending

    def __post_init__(self) -> None:
        for name in ("protect", "unprotect"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        for name in self.unprotect:
            if name not in CLASSES:
                raise NmtError(f"There is no class '{name}' to unprotect. Choose from {', '.join(CLASSES)}.")
        for pattern in self.protect:
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise NmtError(
                    f"The pattern to protect, {pattern}, is no regular expression: {error}. "
                    "Put a backslash before each bracket, * + ? or \\ that stands for itself."
                ) from error
