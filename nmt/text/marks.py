"""Putting tags back around the words that their own words are linked to.

Tags form a tree. Each element takes the run of target words that suits it best among those that its
parent holds and no sibling has taken, so the nesting is valid whatever the links say.

Boundary n lies before word n. S and T count source and target words, and weights are [T, S].
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.pieces import Span
from nmt.text.markup import pair_tags
from nmt.text.source import Mark
from nmt.text.unit import Kind, Stretch

LINKED = 0.2  # a smaller weight is a hint, and no link
OUTSIDE = 0.5  # the cost of a link to a word outside the element; a compound has links to both
UNLINKED = 0.02  # the cost of any word


class Placed(NamedTuple):
    boundary: int
    mark: Mark
    leans_right: bool  # it touches the next word, and not the one before


class Placement(NamedTuple):
    marks: list[Placed]  # in the order of writing
    guessed: list[Mark]  # opening tags whose words have no link


@dataclass
class _Element:
    """A point has only an opening. A tag whose partner is in another sentence lacks that partner."""

    opening: Mark | None
    closing: Mark | None = None
    is_point: bool = False
    children: list["_Element"] = field(default_factory=list)
    first: int = 0  # target boundaries
    last: int = 0
    leans_right: bool = False


def place_marks(marks: Sequence[Mark], source_words: Sequence[Span], weights: Floats) -> Placement:
    placer, root = _Placer(source_words, weights), _tree(marks)
    root.last = len(weights)
    placed: list[Placed] = []
    waiting: list[_Element | Placed] = [root]  # no recursion: tags may nest to any depth
    while waiting:
        if isinstance(element := waiting.pop(), Placed):
            placed.append(element)
            continue
        is_empty = element.first == element.last
        if element.opening:
            placed.append(Placed(element.first, element.opening, element.leans_right or not is_empty))
        if element.closing:
            waiting.append(Placed(element.last, element.closing, element.leans_right and is_empty))
        waiting += reversed(placer.arrange(element))
    return Placement(placed, placer.guessed)


def _tree(marks: Sequence[Mark]) -> _Element:
    tags = [Stretch(0, 0, mark.kind, mark.name) for mark in marks]
    partners = pair_tags(tags)
    lone = [tag for index, tag in enumerate(tags) if index not in partners][::-1]
    before = [tag._replace(kind=Kind.OPENING) for tag in lone if tag.kind is Kind.CLOSING]
    after = [tag._replace(kind=Kind.CLOSING) for tag in lone if tag.kind is Kind.OPENING]
    partners = pair_tags(before + tags + after)

    path = [_Element(None)]
    for index, mark in enumerate([*[None] * len(before), *marks, *[None] * len(after)]):
        if index not in partners:
            if mark:
                path[-1].children.append(_Element(mark, is_point=True))
        elif partners[index] > index:
            path.append(_Element(mark))
            path[-2].children.append(path[-1])
        else:
            path.pop().closing = mark
    return path[0]


class _Placer:
    def __init__(self, source_words: Sequence[Span], weights: Floats) -> None:
        self.starts, self.ends = [start for start, _ in source_words], [end for _, end in source_words]
        self.weights, self.totals = weights, weights.sum(axis=1)
        self.guessed: list[Mark] = []

    def arrange(self, parent: _Element) -> list[_Element]:
        """Give each child its boundaries, and return them in the order of writing."""
        first, last, children = parent.first, parent.last, list(parent.children)
        head, tail = [], []
        # What began before the sentence still begins there, and likewise at the end.
        if children and not children[0].opening:
            head = [children.pop(0)]
            gains = np.append(0, self._gains(head[0])[first:last].cumsum())
            head[0].first, head[0].last = first, first + int(gains.argmax())
            first = head[0].last
        if children and not children[-1].closing and not children[-1].is_point:
            tail = [children.pop()]
            gains = np.append(0, self._gains(tail[0])[first:last][::-1].cumsum())
            tail[0].first, tail[0].last, tail[0].leans_right = last - int(gains.argmax()), last, True
            last = tail[0].first

        owners: list[_Element | None] = [None] * len(self.weights)
        with_words = [child for child in children if self._words(child)]
        for child in sorted(with_words, key=lambda child: -self._gains(child).max(initial=0)):
            self._take_run(child, first, last, owners)
        for child in children:
            if child.first == child.last:
                self._take_boundary(child, first, last, owners)
        return head + sorted(children, key=lambda child: (child.first, child.last)) + tail

    def _words(self, element: _Element) -> range:
        start = element.opening.place if element.opening else 0
        if element.is_point or (element.closing and element.closing.place == start):
            return range(0)
        end = bisect_left(self.starts, element.closing.place) if element.closing else len(self.starts)
        return range(bisect_right(self.ends, start), end)

    def _gains(self, element: _Element) -> Floats:
        """[T]: what each target word adds to the element."""
        words = self._words(element)
        if len(words) == len(self.starts):
            return np.ones_like(self.totals)
        inside = self.weights[:, words.start : words.stop].sum(axis=1)
        outside = np.where(inside >= LINKED, np.minimum(self.totals - inside, inside), self.totals - inside)
        return (inside - OUTSIDE * outside - UNLINKED).astype(np.float32)

    def _take_run(self, element: _Element, first: int, last: int, owners: list[_Element | None]) -> None:
        gains, words = self._gains(element).tolist(), self._words(element)
        best, total, start = 0.0, 0.0, first
        for word in range(first, last):
            if owners[word] or (total := total + gains[word]) <= 0:
                total, start = 0.0, word + 1
            elif total > best:
                best, element.first, element.last = total, start, word + 1
        hints = self.weights[:, words.start : words.stop].sum(axis=1)
        if not best and (free := [word for word in range(first, last) if not owners[word]]):
            element.first = max(free, key=hints.__getitem__)
            element.last = element.first + 1
        is_linked = len(words) == len(self.starts) or hints[element.first : element.last].sum() >= LINKED
        if element.opening and (not is_linked or element.first == element.last):
            self.guessed.append(element.opening)
        owners[element.first : element.last] = [element] * (element.last - element.first)

    def _take_boundary(self, element: _Element, first: int, last: int, owners: list[_Element | None]) -> None:
        """Beside the word that it touched, or else after the one that it followed."""
        mark = element.opening
        assert mark
        following = bisect_left(self.starts, mark.place)
        touches_next = mark.space_before and not (element.closing or mark).space_after
        element.leans_right = following == 0 or (touches_next and following < len(self.starts))
        if following in (0, len(self.starts)) or first == last:
            boundary = last if following else first
        else:
            column = self.weights[first:last, following if element.leans_right else following - 1]
            linked = np.flatnonzero(column >= column.max() / 2)
            boundary = first + int(linked[0] if element.leans_right else linked[-1] + 1)
        if first < boundary < last and (owner := owners[boundary]) and owner is owners[boundary - 1]:
            boundary = owner.first if element.leans_right else owner.last
        element.first = element.last = boundary
