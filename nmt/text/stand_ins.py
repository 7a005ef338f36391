"""Stand-ins for a model that never learnt our placeholders, and the way back from them.

Such a model mostly copies a code such as X1. It translates better around a real number or term, so it
reads those at first. Each further attempt asks less of it.
"""

import re
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from nmt.base.pieces import Span
from nmt.text.casing import Casing, with_capital
from nmt.text.counts import MANY
from nmt.text.pairs import target_case
from nmt.text.placeholders import is_count
from nmt.text.reader import Reader
from nmt.text.slots import occurrences
from nmt.text.source import Segment
from nmt.text.tokenizer import normalize
from nmt.text.unit import Kind, replaced

LETTERS = "XZQ"  # of the codes in each attempt
ATTEMPTS = len(LETTERS)  # a term is read as the source's word, as the glossary's word, and as a code


class Restored(NamedTuple):
    text: str  # as one of our models would have written it
    faults: int  # slots that were left out, and codes that were made up or repeated


class StandIns:
    def __init__(self, segment: Segment, reader: Reader, attempt: int = 0) -> None:
        self.segment, self._reader = segment, reader
        self._letter = LETTERS[attempt]
        texts = " ".join([segment.text, *(slot.output for slot in segment.slots)])
        codes = (
            str(number) for number in count(1) if not re.search(rf"{self._letter} ?{number}", segment.text)
        )
        counts = (str(number) for number in count(MANY) if str(number) not in texts)
        self._shown: list[str | None] = []  # for each slot; None where the model writes the slot's own text
        changes = []
        for slot in segment.slots:
            plain = " ".join(slot.output.split())
            is_readable = reader.alphabet.knows(plain)
            if slot.kind is Kind.TERM and is_readable and attempt < 2:
                self._shown.append(None)
                changes += [(slot.span, plain)] * attempt
                continue
            if slot.kind is Kind.NUMBER and not attempt and (is_readable or is_count(plain)):
                shown = next(counts) if is_count(plain) else plain  # so that its noun agrees with it
            else:
                shown = self._letter + next(codes)
            self._shown.append(shown)
            changes.append((slot.span, shown))
        self.source = self._cased(replaced(segment.text, changes))

    def disguised(self, text: str) -> str:
        """One of our models' translations, as this model would have written it."""
        places = zip(slot_places(self.segment, text), self._shown, strict=True)
        return self._cased(replaced(text, sorted((span, shown) for span, shown in places if span and shown)))

    def restored(self, text: str) -> Restored:
        """Each stand-in is put back once, and those that are alike in their order."""
        waiting = defaultdict(list)
        for shown, slot in zip(self._shown, self.segment.slots, strict=True):
            if shown:
                waiting[shown].append(slot.expected)
        sought, spare = sorted(waiting, key=len, reverse=True), list[str]()

        def put_back(match: re.Match[str]) -> str:
            if match.lastindex and (own := waiting[sought[match.lastindex - 1]]):
                return own.pop(0)
            if not re.match(rf"{self._letter} ?\d", match[0]) or match[0] in self.segment.text:
                return match[0]
            spare.append(match[0])
            return ""

        if sought:
            patterns = [*(f"({_spellings(one)})" for one in sought), rf"{self._letter}\d+"]
            text = normalize(re.sub("|".join(patterns), put_back, text))
        if self.segment.has_words and not any(map(str.isalpha, text)):
            return Restored(self.segment.text, len(self.segment.slots) + 1)
        text = target_case(text, Casing(text, self.segment.capitalised), self._reader)
        return Restored(text, len(spare) + slot_places(self.segment, text).count(None))

    def _cased(self, text: str) -> str:
        """Our models read the first word in its usual case, and this one as people write it."""
        return with_capital(text, self._reader.language) if self.segment.capitalised else text


def slot_places(segment: Segment, text: str) -> list[Span | None]:
    """Where a translation has what each slot expects. Slots that are alike keep their order."""
    found = {slot.expected: iter(occurrences(slot, text)) for slot in segment.slots}
    return [next(found[slot.expected], None) for slot in segment.slots]


def _spellings(shown: str) -> str:
    """A model may space or group a number in its own way, as in 1 500 or 50 %."""
    parts = re.findall(r"\d+|[^\W\d]+|[^\s.,]", shown)
    before = r"(?<!\d)(?<!\d[.,])" * shown[0].isdigit()
    return before + r"[\s.,]?".join(map(re.escape, parts)) + r"(?!\d)" * shown[-1].isdigit()
