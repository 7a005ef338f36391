"""Stand-ins for a model that never learnt our placeholders, and the way back from them.

Such a model mostly copies a code such as X1. It translates better around a real number or term, so it
reads those at first. Each further attempt asks less of it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from nmt.text.casing import Casing, with_capital
from nmt.text.pairs import _target_case as target_case
from nmt.text.reader import Reader
from nmt.text.slots import _occurrences as occurrences
from nmt.text.source import Segment, Slot
from nmt.text.unit import Kind, replaced

ATTEMPTS = 3  # for a term: the source's word, the glossary's word, and a code
LETTERS = "XZQYWKJ"  # each attempt has its own, and none that the sentence has before a digit


class Restored(NamedTuple):
    text: str  # as one of our models would have written it
    faults: int  # slots that were left out, and codes that were made up or repeated


class StandIns:
    def __init__(self, segment: Segment, reader: Reader, attempt: int = 0) -> None:
        self.segment, self._reader = segment, reader
        free = [letter for letter in LETTERS if not re.search(rf"{letter} ?\d", segment.text)] or [LETTERS[0]]
        self._letter = free[attempt % len(free)]
        self._exchanged: list[tuple[str, Slot]] = []  # with what the model should write for each
        changes = []
        for number, slot in enumerate(segment.slots, start=1):
            plain = " ".join(slot.output.split())
            if slot.kind is Kind.TERM and attempt < 2 and reader.alphabet.knows(plain):
                changes += [(slot.span, plain)] * attempt
                continue
            is_real = slot.kind is Kind.NUMBER and not attempt and reader.alphabet.knows(plain)
            self._exchanged.append((plain if is_real else f"{self._letter}{number}", slot))
            changes.append((slot.span, self._exchanged[-1][0]))
        self.source = self._cased(replaced(segment.text, changes))

    def disguised(self, text: str) -> str:
        """One of our models' translations, as this model would have written it."""
        pairs = [(slot.expected, shown) for shown, slot in self._exchanged]
        return self._cased(_exchange(text, pairs, re.escape))

    def restored(self, text: str) -> Restored:
        pairs = [(shown, slot.expected) for shown, slot in self._exchanged]
        spare = 0
        if any(shown.startswith(self._letter) for shown, _ in pairs):
            text, spare = re.subn(rf" ?{self._letter}\d+", "", _exchange(text, pairs, _spellings))
        else:
            text = _exchange(text, pairs, _spellings)
        text = target_case(text.strip(), Casing(text, self.segment.capitalised), self._reader)
        if not any(map(str.isalpha, text)) and self.segment.has_words:
            return Restored(self.segment.text, len(self.segment.slots) + 1)
        slots = self.segment.slots
        wanted = [slot.expected for slot in slots]
        lost = sum(
            len(occurrences(slot, text)) <= wanted[:n].count(slot.expected) for n, slot in enumerate(slots)
        )
        return Restored(text, spare + lost)

    def _cased(self, text: str) -> str:
        """Our models read the first word in its usual case, and this one as people write it."""
        return with_capital(text, self._reader.language) if self.segment.capitalised else text


def _spellings(shown: str) -> str:
    """A model may space or group a number in its own way, as in 1 500 or 50 %."""
    parts = re.findall(r"\d+|[^\W\d]+|[^\s.,]", shown)
    before = r"(?<!\d)(?<!\d[.,])" * shown[0].isdigit()
    return before + r"[\s.,]?".join(map(re.escape, parts)) + r"(?!\d)" * shown[-1].isdigit()


def _exchange(text: str, pairs: Iterable[tuple[str, str]], pattern_of: Callable[[str], str]) -> str:
    """Each pair replaces one occurrence, and those of the same text do so in their order."""
    waiting = defaultdict(list)
    for old, new in pairs:
        waiting[old].append(new)
    if not (olds := sorted(waiting, key=len, reverse=True)):
        return text

    def exchanged(match: re.Match[str]) -> str:
        news = waiting[olds[(match.lastindex or 1) - 1]]
        return news.pop(0) if news else match[0]

    return re.sub("|".join(f"({pattern_of(old)})" for old in olds), exchanged, text)
