"""Scoring against reference links: a line for each pair, where `3-4` is sure and `3p4` or `3?4` possible."""

import re
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from nmt.base.errors import NmtError
from nmt.base.lines import read_lines
from nmt.base.links import GoldLinks, WordPair

_LINK = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")


class GoldFile:
    """A file of links whose words are counted from `base`, source first."""

    def __init__(self, path: Path, base: int = 1, encoding: str | None = None) -> None:
        self.path = path
        self.base = base
        lines = enumerate(read_lines(path, encoding), start=1)
        self._lines = [self._parse(line, number) for number, line in lines]

    def links(self, index: int, source_words: int, target_words: int) -> GoldLinks:
        """The links of pair `index`, counted from 0, which has that many words a side."""
        if index >= len(self._lines):
            raise NmtError(
                f"{self.path} has {len(self._lines)} lines, and there are more pairs than that. "
                "It needs one line for each pair, an empty one where a pair has no links."
            )
        gold = self._lines[index]
        for source, target in sorted(gold.possible):
            if not (0 <= source < source_words and 0 <= target < target_words):
                other = 1 - self.base
                raise NmtError(
                    f"{self.path}, line {index + 1}: the link {source + self.base}-{target + self.base} is "
                    f"outside its pair, which has {source_words} source and {target_words} target words. "
                    f"If the links are {other}-based, pass --gold-base {other}. Check also that the "
                    "source comes first, and pass --tokenized if they count the words between spaces."
                )
        return gold

    def check_used_up(self, pairs: int) -> None:
        """Links left over mean that the file belongs to another corpus. Empty lines at its end do not."""
        if any(gold.possible for gold in self._lines[pairs:]):
            raise NmtError(
                f"{self.path} has {len(self._lines)} lines for {pairs} pairs. It needs one for each pair."
            )

    def _parse(self, line: str, number: int) -> GoldLinks:
        sure, possible = set(), set()
        for item in line.split():
            match = _LINK.fullmatch(item)
            if match is None:
                raise NmtError(
                    f"{self.path}, line {number}: {item[:40]!r} is not a link. "
                    "Write 3-4 for a sure link and 3p4 for a possible one, with spaces between links."
                )
            link = (int(match[1]) - self.base, int(match[3]) - self.base)
            possible.add(link)
            if match[2] == "-":
                sure.add(link)
        return GoldLinks(frozenset(sure), frozenset(possible))


@dataclass
class AlignmentScore:
    """Precision, recall and the error rate (Och and Ney 2000) of a whole corpus, as percentages."""

    pairs: int = 0
    predicted: int = 0
    sure: int = 0
    sure_found: int = 0
    possible_found: int = 0

    def add(self, predicted: Set[WordPair], gold: GoldLinks) -> None:
        self.pairs += 1
        self.predicted += len(predicted)
        self.sure += len(gold.sure)
        self.sure_found += len(predicted & gold.sure)
        self.possible_found += len(predicted & gold.possible)

    @property
    def precision(self) -> float:
        """The share of predicted links that are at least possible."""
        return 100 * self.possible_found / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        """The share of sure links that were predicted."""
        return 100 * self.sure_found / max(self.sure, 1)

    @property
    def error_rate(self) -> float:
        total = self.predicted + self.sure
        return 100 * (total - self.sure_found - self.possible_found) / max(total, 1)
