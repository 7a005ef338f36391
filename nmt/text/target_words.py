"""The words that a model may write: those of its corpus, and those that the corpus makes plausible."""

import re
from functools import cached_property

from nmt.text.tokenizer import Tokenizer

ENDING, SHORT_ENDING = 5, 2  # letters: the most that an inflection adds, and where new ones are rare
INFLECTING = 0.044  # the share of unseen words from which new inflections are usual
COMMONEST = 50  # words, among which the short ones are function words
PART = 4  # letters: the fewest in each part of a compound


class TargetWords:
    """A word is a run of the corpus's letters, in folded case. A script without spaces has none."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._conventions = conventions = tokenizer.conventions
        # The words whose case was learnt do for an older model, in the scripts that have case.
        self.listed = conventions.target_list or "\n".join(conventions.target).casefold()
        self.unseen, self._alphabet = conventions.unseen, set(self.listed) - {"\n"}
        pieces = (name for name in tokenizer.names if len(name) == 1)
        self.letters = self._alphabet.intersection("".join(pieces).casefold())  # that the search can follow
        self.commonest = self.listed.split("\n", COMMONEST)[:COMMONEST]
        # An inflection begins as a listed word does, and ends in as many letters of one as `tail` says.
        # The more the list lacks, the less it can rule out.
        self.tail = max(1, int(0.5 / max(self.unseen, 0.1)))
        self.stem = min(3, self.tail)

    def words_in(self, text: str) -> list[str]:
        return self._pattern.findall(text.casefold())

    def unlisted_in(self, text: str) -> set[str]:
        return set(self.words_in(text)) - self._words

    def is_plausible(self, word: str, own: list[str]) -> bool:
        """Whether it is a compound, or an inflection of a listed word or of one of a sentence's `own`."""
        stem = word[: max(self.stem, len(word) - (ENDING if self.unseen > INFLECTING else SHORT_ENDING))]
        has_stem = f"\n{stem}" in self.listed or any(one.startswith(stem) for one in own)
        if has_stem and len(word) >= self.tail and f"{word[-self.tail :]}\n" in self.listed:
            return True
        return any(self._is_compound(word[:cut], word[cut:]) for cut in range(PART, len(word) - PART + 1))

    def _is_compound(self, first: str, last: str) -> bool:
        """The last part is a word, and the first, with any joint, stands before other words too."""
        if last not in self._words:
            return False
        others = re.findall(rf"\n{first}(.{{{PART},}})", self.listed)
        return len(self._words.intersection(others)) > 1

    @cached_property
    def of_sources(self) -> set[str]:
        """The words that the model has read, even outside the sample from which their case was learnt."""
        return set(self._conventions.source_list.split())

    @cached_property
    def _words(self) -> set[str]:
        return set(self.listed.split())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(f"[{re.escape(''.join(sorted(self._alphabet)))}]+")
