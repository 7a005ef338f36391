"""Links between the words of a sentence and the words of its translation."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from nmt.base.notebook import Shown
from nmt.base.pieces import Span

# The ways to choose links. The command line reads them before it imports NumPy.
Method = Literal["mean", "intersection", "union", "grow-diag-final-and"]
METHODS: tuple[Method, ...] = get_args(Method)


WordPair = tuple[int, int]  # (source word, target word), counted from 0


class Link(NamedTuple):
    source: int
    target: int
    confidence: float  # from 0 to 1


@dataclass(frozen=True)
class GoldLinks:
    """One pair's links, counted from 0. Every sure link is also a possible one."""

    sure: frozenset[WordPair]
    possible: frozenset[WordPair]


@dataclass(frozen=True)
class WordAlignment(Shown):
    """Word `i` of the source is `source[start:end]` for `source_spans[i]`, and likewise for the target.

    Links are sorted by source word and then by target word. A word may have several, or none.
    """

    source: str
    target: str
    source_spans: list[Span]
    target_spans: list[Span]
    links: list[Link]

    @property
    def source_words(self) -> list[str]:
        """The words that `Link.source` counts."""
        return [self.source[start:end] for start, end in self.source_spans]

    @property
    def target_words(self) -> list[str]:
        """The words that `Link.target` counts."""
        return [self.target[start:end] for start, end in self.target_spans]

    @property
    def word_pairs(self) -> set[WordPair]:
        """The links without their confidences."""
        return {(link.source, link.target) for link in self.links}

    def pharaoh(self) -> str:
        """The links as other aligners print them: `0-0 1-2 2-1`."""
        return " ".join(f"{link.source}-{link.target}" for link in self.links)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "source": self.source,
            "target": self.target,
            "source_words": _describe_words(self.source, self.source_spans),
            "target_words": _describe_words(self.target, self.target_spans),
            "links": [
                {"source": link.source, "target": link.target, "confidence": round(link.confidence, 4)}
                for link in self.links
            ],
        }


def _describe_words(text: str, spans: list[Span]) -> list[dict[str, Any]]:
    return [{"text": text[start:end], "start": start, "end": end} for start, end in spans]
