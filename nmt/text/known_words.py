"""The words that a model has seen, and the one that an unseen word most likely stands for."""

import re
from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize

STEM, ENDING = 4, 3  # letters: the least, and the most
COMMON = 0.4  # a slip is mended only to this share of the known words, commonest first,
FEWEST_COMMON = 1000  # or to this many
ACCENT = re.compile("[\u0300-\u036f]")
# An invisible accent, which keeps a line's offsets where a word gets shorter. The model never reads it.
PADDING = "\u034f"


class KnownWords:
    def __init__(self, forms: Iterable[str], is_complete: bool = True) -> None:
        """`forms` come commonest first. A model of format 1 knows only the words that are pieces."""
        self._listed = list(forms)
        self.forms, self.is_complete = frozenset(self._listed), is_complete
        self._usual = {_folded(form): form for form in reversed(self._listed)}

    def lists(self, word: str) -> bool:
        """Whether the corpus has the word in this very case."""
        return normalize("NFC", word) in self.forms

    def usual(self, word: str) -> str | None:
        """How the word is most often written, padded to as many characters."""
        form = self._usual.get(_folded(word))
        if not form and len(word) > 1 and word.isupper():
            form = self._by_capitals.get(_bare(word))
        return form.ljust(len(word), PADDING) if form and len(form) <= len(word) else None

    def has_stem(self, word: str) -> bool:
        folded = _folded(word)
        return any(folded[:end] in self._usual for end in range(max(STEM, len(folded) - ENDING), len(folded)))

    def mended(self, word: str) -> str | None:
        """The commonest word that is one slip of the finger away from this unseen one, if there is any.

        The first and the last letter must be right, since prefixes and endings make true words.
        """
        if not (self.is_complete and word.islower() and STEM <= len(word) <= 30):
            return None
        if _folded(word) in self._usual or (len(word) > STEM and _folded(word[:-1]) in self._usual):
            return None
        return next(
            (form for form in self._by_edges.get(word[0] + word[-1], ()) if _is_slip(word, form)), None
        )

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """Capitals spell ß as SS, and often go without their accents."""
        forms = (form for form in reversed(self._listed) if not form.isascii())
        return {_bare(form.upper()): form for form in forms}

    @cached_property
    def _by_edges(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for form in self._listed[: max(FEWEST_COMMON, int(COMMON * len(self._listed)))]:
            if len(form) >= STEM:
                groups.setdefault(form[0] + form[-1], []).append(form)
        return groups


def _is_slip(typed: str, meant: str) -> bool:
    """One letter is missing, added, replaced, or swapped with the next."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    same = next(
        (n for n, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), min(len(typed), len(meant))
    )
    typed, meant = typed[same:], meant[same:]
    return typed[1:] in (meant, meant[1:]) or meant in (typed[1:2] + typed[:1] + typed[2:], meant[:1] + typed)


def lower(word: str) -> str:
    """With as many letters, which `str.lower` does not promise."""
    return word.replace("İ", "i").lower()


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else lower(normalize("NFC", word.rstrip(PADDING))).replace("ı", "i")


def _bare(word: str) -> str:
    return ACCENT.sub("", normalize("NFD", word))
